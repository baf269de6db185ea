"""Whatever is done to a file, its reader gives a conversation or a one-line refusal.

For a longer run with other seeds: TURNSCOPE_FUZZ=2000 pytest tests/io/test_fuzz.py
"""

import os
import random
import re
from pathlib import Path

import pytest
from helpers import RTTM

import turnscope as ts
from turnscope.io.formats.nist import uem
from turnscope.io.tables.labelfile import read_labels
from turnscope.io.tables.metadata import Metadata

ROUNDS = int(os.environ.get("TURNSCOPE_FUZZ", "25"))
CASES = Path(__file__).parent / "cases"
SAMPLES = {path.name: path.read_bytes() for path in sorted(CASES.rglob("*.*")) if path.name != "expected.json"}
SAMPLES |= {
    "a.rttm": RTTM.encode(),
    "a.stm": b"meet 1 A 0.5 2 <o,f0,male> so it is\nmeet 1 B 2 3 [laughter]\n",
    "a.ctm": b"meet 1 0.5 0.3 so 0.9 lex A\nmeet 2 1.0 0.4 yes 0.8 lex B\n",
    "audacity.txt": b"0.5\t2\tAnn\n\\\t100\t200\n2\t3\tBob-laughter\n",
    "stored.json": (Path(__file__).parents[1] / "stored/analysis-1.json").read_bytes(),
    "a.uem": b"meet 1 0 9\nmeet 1 12.5 20\n",
    "labels.csv": b"recording,participant,label,start,end,ending\nmeet,A,s,0,1.5,completed\nmeet,B,q,2,3,\n",
    "metadata.csv": b"recording;participant;site\nmeet;A;Oslo\nmeet;;Oslo\n",
}
READERS = {"a.uem": uem.read, "labels.csv": read_labels, "metadata.csv": Metadata.read}

TOKENS = [
    *(
        b"",
        b"0",
        b"-1",
        b"-0.0",
        b"1e400",
        b"1e-400",
        b"nan",
        b"inf",
        b"9" * 30,
        b"9" * 5000,
        b"1,5",
        b"1:61",
        b"99:99:99",
    ),
    *(b"null", b"true", b"[]", b"{}", b"[[]]", b'""', b'"x"', b"[1]", b'"\\ud800"', b"\\ud800", b'"', b"\\", b"'"),
    *(b"<", b">", b"&", b"[", b"]", b"(", b":", b"-->", b"\t", b"\n", b",", b" ", b"\x15", b"\x00", b"\x1b", b"\xff"),
    *(text.encode() for text in ("²", "٣", "\u2028", "İ", "x" * 300)),
]
PIECES = re.compile(rb'"[^"\n]*"|[\d.]+|\w+|\W')


def mutated(data, rng):
    """With a few tokens or lines replaced, swapped or repeated, or with its end cut off."""
    for _ in range(rng.randint(1, 3)):
        pieces = data.splitlines(keepends=True) if rng.random() < 0.3 else PIECES.findall(data)
        filled = [index for index, piece in enumerate(pieces) if piece != b" "]
        if not filled:
            break
        here, there = rng.choice(filled), rng.choice(filled)
        match rng.randrange(8):
            case 0:
                del pieces[here:]
            case 1:
                pieces[here], pieces[there] = pieces[there], pieces[here]
            case 2:
                pieces.insert(here, pieces[there])
            case 3:
                del pieces[here]
            case _:
                pieces[here] = rng.choice(TOKENS)
        data = b"".join(pieces)
    return data


@pytest.mark.parametrize("name", SAMPLES)
def test_a_damaged_file_is_read_or_refused_in_one_line(tmp_path, name):
    rng = random.Random(f"{name} {ROUNDS}")
    path = tmp_path / name
    for _ in range(ROUNDS):
        data = mutated(SAMPLES[name], rng)
        path.write_bytes(data)
        try:
            result = READERS.get(name, ts.load_all)(path)
        except ts.InputError as error:
            # A crash that was only kept from ending a batch is still a fault.
            assert not error.cause.startswith("could not be read"), data
            assert str(error).isprintable() and name in str(error), data
        else:
            if name not in READERS:
                assert all(ts.stats(talk).to_json() for talk in result), data
