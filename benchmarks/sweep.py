"""Every command and its Python call, on short and long input: python -m benchmarks.sweep [timings] [audio] [peers]

A cell is CPU seconds on one thread: the command, and in brackets the call in a warm process. The first run is on the
smallest input, with nothing compiled yet. Conversations are sampled, and nothing was tuned on them.
"""

from benchmarks.timing import HEADER, cpu_seconds, process, row

# isort: split
import contextlib
import io
import os
import sys
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import turnscope as ts
from benchmarks.speed import write_looped
from training import sounds as stock
from training.corpora import data_folder
from training.labelled_talk import meeting
from turnscope.cli.main import main

SIZES = ((2, 1), (16, 1), (2, 240), (16, 240))
PYANNOTE = """
import sys
from pyannote.database.util import load_rttm
from pyannote.metrics.diarization import DiarizationErrorRate
for annotation in load_rttm(sys.argv[1]).values():
    print(DiarizationErrorRate()(annotation, annotation))
"""


def sampled(people: int, minutes: int, seed: int = 7) -> ts.Conversation:
    """Up to ten minutes, repeated."""
    part = ts.simulate(people, 60 * min(minutes, 10), seed=seed)
    shifts = np.arange(max(1, minutes // 10))[:, None, None] * part.duration
    speech, laughter = (
        {name: (np.reshape(list(spans), (-1, 2)) + shifts).reshape(-1, 2).round(3) for name, spans in layer.items()}
        for layer in (part.speech, part.laughter)
    )
    return ts.Conversation(speech, f"talk{seed}", laughter=laughter)


def in_process(*arguments: object) -> None:
    with contextlib.redirect_stdout(io.TextIOWrapper(io.BytesIO())), contextlib.redirect_stderr(io.StringIO()):
        assert not main(list(map(str, arguments))), arguments


def table(sizes, commands) -> None:
    """`commands` gives each one's arguments for a size."""
    print(
        "\n| command | first run",
        *(f"{k} people, {m} min" for k, m in sizes),
        "\n" + "|---" * (len(sizes) + 2) + "|",
        sep=" | ",
    )
    by_size = [commands(*size) for size in sizes]
    for name in by_size[0]:
        with TemporaryDirectory() as os.environ["NUMBA_CACHE_DIR"]:
            cells = [f"{cpu_seconds(process('-m', 'turnscope', *by_size[0][name]), 1):.2f}"]
            for (_, minutes), own in zip(sizes, by_size, strict=True):
                runs = 1 if minutes > 1 else 3
                command, call = process("-m", "turnscope", *own[name]), partial(in_process, *own[name])
                cells.append(f"{cpu_seconds(command, runs):.2f} ({cpu_seconds(call, runs):.2f})")
        print(f"| `{name}` | {' | '.join(cells)} |", flush=True)


def timings(folder: Path) -> None:
    def commands(people: int, minutes: int) -> dict:
        own = folder / f"{people}-{minutes}"
        talks = [sampled(people, minutes, seed) for seed in range(7, 11)]
        for talk in talks:
            ts.save(talk, own / "in" / f"{talk.name}.rttm")
        rows = [f"{talk.name},{name},{name}" for talk in talks for name in talk.participants]
        (own / "labels.csv").write_text("\n".join(["recording,participant,label", *rows]))
        one, other = (own / "in" / f"{talk.name}.rttm" for talk in talks[:2])
        return {
            "stats": ["stats", one],
            "perplexity": ["perplexity", one],
            "analyze": ["analyze", one, "-o", own / "out"],
            "compare": ["compare", one, other],
            "predict": ["predict", one],
            "convert": ["convert", one, "-o", own / "talk.eaf"],
            "score": ["score", one, other],
            "simulate": [
                "simulate",
                "--participants",
                people,
                "--duration",
                60 * minutes,
                "--seed",
                1,
                "-o",
                own / "s.rttm",
            ],
            "train turn-taking": ["train", "turn-taking", one, "-o", own / "turns.npz"],
            "train identity, 4 recordings": [
                "train",
                "identity",
                own / "in",
                "--labels",
                own / "labels.csv",
                "-o",
                own / "who.npz",
            ],
            "classify": ["classify", one, "--model", own / "who.npz"],
        }

    table(SIZES, commands)


def audio(folder: Path) -> None:
    def commands(people: int, minutes: int) -> dict:
        (own := folder / f"audio-{people}-{minutes}").mkdir()
        paths = write_looped(own, ts.render(sampled(people, 1), stock.voices("development"), seed=0).tracks, minutes)
        return {
            "detect": ["detect", *paths, "-o", own / "out.rttm"],
            "analyze": ["analyze", *paths, "-o", own / "out"],
            "prosody --features ffv": ["prosody", *paths, "--features", "ffv", "-o", own / "out.npz"],
        }

    table(SIZES[:3], commands)


def peers(folder: Path) -> None:
    print(f"\n{HEADER}")
    for name in ("ES2004a", "EN2002c"):
        (path,) = (data_folder() / "corpora/ami-rttm/only_words/rttms").glob(f"*/{name}.rttm")
        ours = process("-m", "turnscope", "analyze", path, "-o", folder / name)
        row(
            f"`turnscope analyze`, RTTM of {ts.load(path).duration / 60:.0f} min",
            ours,
            "pyannote",
            process("-c", PYANNOTE, path),
        )
    scene = ts.render(sampled(4, 10), stock.voices("development"), laughs=stock.laughers("development"), seed=0)
    paths = write_looped(folder, scene.tracks, 60)
    ours = process("-m", "turnscope", "analyze", *paths, "-o", folder / "hour")
    row(
        "`turnscope analyze`, 4 tracks of 60 min",
        ours,
        "Silero VAD",
        process("-m", "benchmarks.silero", *paths),
        runs=1,
    )

    talks = [ts.Conversation(ts.simulate(10, 300, seed=n, model="edo").speech, f"r{n}") for n in range(30)]
    labels = [ts.Label(t.name, name, f"{n % 10} {name}") for n, t in enumerate(talks) for name in t.participants]
    ts.train("identity", talks, labels).save(folder / "hundred.npz")
    ts.save(meeting("Bmr019"), path := folder / "nine.rttm")
    ours = process("-m", "turnscope", "classify", path, "--model", folder / "hundred.npz")
    row(
        "`turnscope classify`, 9 people among 100", ours, "`turnscope stats`", process("-m", "turnscope", "stats", path)
    )
    talk, model = ts.load(path), ts.labeller(folder / "hundred.npz")
    row("`ts.classify`, the same", partial(ts.classify, talk, model), "`ts.load`", partial(ts.load, path))


if __name__ == "__main__":
    with TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or ("timings", "audio", "peers"):
            {"timings": timings, "audio": audio, "peers": peers}[part](Path(scratch))
