"""`score --convention md-eval` against NIST's own script: python -m benchmarks.scoring_mdeval PATH/md-eval.pl

The script is part of SCTK, which Debian packages as `sctk`.
"""

import re
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np

import turnscope as ts
from training.corpora import data_folder

RANDOM_RECORDINGS = 200
RANDOM_SECONDS = 60
REAL_RECORDINGS = 12
TOLERANCE_SECONDS = 0.0051
"""md-eval prints hundredths."""
SETTINGS = [(False, 0.0, False), (True, 0.0, False), (False, 0.25, False), (True, 0.25, True)]
"""Whether there is a UEM, the collar in seconds, and whether overlap is left out."""

_FIGURES = re.compile(
    r"Diarization for f=(\S+) .*?SCORED SPEAKER TIME = *(\S+).*?MISSED SPEAKER TIME = *(\S+)"
    r".*?FALARM SPEAKER TIME = *(\S+).*?SPEAKER ERROR TIME = *(\S+)",
    re.DOTALL,
)


class Material(NamedTuple):
    """The lines of the three files of a set of recordings."""

    reference: list[str]
    hypothesis: list[str]
    uem: list[str]


def record(kind: str, recording: str, start: float, duration: float, speaker: str, subtype: str = "<NA>") -> str:
    word = "so" if kind == "LEXEME" else "<NA>"
    return f"{kind} {recording} 1 {start:.3f} {duration:.3f} {word} {subtype} {speaker} <NA> <NA>\n"


def random_spans(rng: np.random.Generator, mean_gap: float) -> Iterator[tuple[float, float]]:
    """Yield starts and durations. One span in four touches the one before."""
    end = round(rng.exponential(mean_gap), 3) + 1
    while end < RANDOM_SECONDS:
        duration = round(rng.exponential(1.5), 3) + 0.05
        yield end, duration
        end += duration + (0 if rng.random() < 0.25 else round(rng.exponential(mean_gap), 3))


def random_material(with_other_records: bool) -> Material:
    """Three speakers against four unrelated ones, so that the best pairing is easily changed."""
    rng = np.random.default_rng(0)
    material = Material([], [], [])
    for number in range(RANDOM_RECORDINGS):
        name = f"r{number}"
        for lines, speakers in ((material.reference, "ABC"), (material.hypothesis, "wxyz")):
            lines += [record("SPEAKER", name, *span, who) for who in speakers for span in random_spans(rng, 5)]
        material.uem.extend([f"{name} 1 0.5 25\n", f"{name} 1 27 {RANDOM_SECONDS + 9}\n"])
        if not with_other_records:
            continue
        for kind, subtype, mean_gap in (("NON-LEX", "laugh", 20), ("NON-LEX", "breath", 20), ("NOSCORE", "<NA>", 60)):
            material.reference.extend(record(kind, name, *span, "A", subtype) for span in random_spans(rng, mean_gap))
        material.reference.extend(record("LEXEME", name, *span, "A", "lex") for span in random_spans(rng, 9))
    return material


def ami_material(scratch: Path) -> Material:
    """AMI's meetings with their laughs, against the speech that its RTTMs give, late and under other names."""
    material = Material([], [], [])
    corpora = data_folder() / "corpora"
    for path in sorted(corpora.glob("ami-rttm/word_and_vocalsounds/rttms/test/*.rttm"))[:REAL_RECORDINGS]:
        name = path.stem
        ts.save(ts.load(corpora / "ami", recording=name), scratch / f"{name}.rttm")
        material.reference.extend((scratch / f"{name}.rttm").read_text().splitlines(keepends=True))
        for who, spans in ts.load(path).speech.items():
            material.hypothesis.extend(
                record("SPEAKER", name, start + 0.3, end - start, who[::-1]) for start, end in spans
            )
        material.uem.append((corpora / f"ami-rttm/uems/test/{name}.uem").read_text().strip() + "\n")
    return material


def differences(script: Path, scratch: Path, use_uem: bool, collar: float, skip_overlap: bool) -> dict[str, float]:
    """Return for each recording the largest difference in seconds among its speech and its three errors."""
    reference, hypothesis, uem = (scratch / name for name in ("ref.rttm", "hyp.rttm", "all.uem"))
    command = ["perl", str(script), "-af", "-r", str(reference), "-s", str(hypothesis), "-c", str(collar)]
    command += ["-u", str(uem)] * use_uem + ["-1"] * skip_overlap
    printed = subprocess.run(command, capture_output=True, text=True, check=True).stdout
    theirs = {name: np.array(figures, float) for name, *figures in _FIGURES.findall(printed)}
    hypotheses = {talk.name: talk for talk in ts.load_all(hypothesis)}
    largest = {}
    for talk in ts.load_all(reference, uem=uem if use_uem else None):
        score = ts.score(talk, hypotheses[talk.name], collar=collar, skip_overlap=skip_overlap, convention="md-eval")
        ours = [score.seconds.speech, score.seconds.miss, score.seconds.false_alarm, score.seconds.confusion]
        largest[talk.name] = float(np.abs(ours - theirs[talk.name]).max())
    return largest


def main() -> None:
    script = Path(sys.argv[1])
    print("| reference | UEM | collar, s | overlap scored | recordings | the same | largest difference, s |")
    print("|---|---|---|---|---|---|---|")
    with TemporaryDirectory() as folder:
        scratch = Path(folder)
        materials = {
            "random speakers": random_material(with_other_records=False),
            "also NON-LEX, LEXEME and NOSCORE": random_material(with_other_records=True),
            "AMI with laughs": ami_material(scratch),
        }
        for title, material in materials.items():
            for name, lines in zip(("ref.rttm", "hyp.rttm", "all.uem"), material, strict=True):
                (scratch / name).write_text("".join(lines))
            for use_uem, collar, skip_overlap in SETTINGS:
                found = differences(script, scratch, use_uem, collar, skip_overlap).values()
                same = sum(difference < TOLERANCE_SECONDS for difference in found)
                settings = f"{'yes' if use_uem else 'no'} | {collar} | {'no' if skip_overlap else 'yes'}"
                print(f"| {title} | {settings} | {len(found)} | {same} | {max(found):.3f} |", flush=True)


if __name__ == "__main__":
    main()
