"""`score` against pyannote.metrics on the AMI meetings: python -m benchmarks.scoring"""

from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import numpy as np
from pyannote.core import Timeline
from pyannote.database.util import load_rttm, load_uem
from pyannote.metrics.diarization import DiarizationErrorRate

import turnscope as ts
from training.corpora import data_folder

JITTER_SECONDS = 0.3
MIN_DURATION_SECONDS = 0.01
CONFUSION_PROBABILITY = 0.1

VOCAL_SOUNDS = "words and vocal sounds"
SIMULATED = "simulated diariser"


class Condition(NamedTuple):
    """One row of the table. The reference is always the words alone."""

    hypothesis: str
    use_uem: bool
    collar: float
    skip_overlap: bool


CONDITIONS = [
    Condition(VOCAL_SOUNDS, use_uem=True, collar=0, skip_overlap=False),
    Condition(VOCAL_SOUNDS, use_uem=True, collar=0.25, skip_overlap=False),
    Condition(SIMULATED, use_uem=False, collar=0, skip_overlap=False),
    Condition(SIMULATED, use_uem=True, collar=0.25, skip_overlap=True),
]


def simulate_diariser(reference: Path, folder: Path) -> Path:
    """Write a system's output for `reference`: other names, jittered edges, and one speaker in ten wrong."""
    rng = np.random.default_rng(0)

    def jitter(seconds: str) -> float:
        return abs(float(seconds) + rng.uniform(-JITTER_SECONDS, JITTER_SECONDS))

    lines = []
    for line in reference.read_text().splitlines():
        _, recording, _, true_start, true_duration, _, _, true_speaker, *_ = line.split()
        start = jitter(true_start)
        duration = jitter(true_duration) + MIN_DURATION_SECONDS
        speaker = true_speaker[::-1] if rng.random() > CONFUSION_PROBABILITY else f"spk{rng.integers(2)}"
        lines.append(f"SPEAKER {recording} 1 {start:.3f} {duration:.3f} <NA> <NA> {speaker} <NA> <NA>\n")
    target = folder / f"{reference.stem}.hyp.rttm"
    target.write_text("".join(lines))
    return target


def pyannote_der(reference: Path, hypothesis: Path, uem: Path | None, collar: float, skip_overlap: bool) -> float:
    """Return pyannote's diarisation error rate under turnscope's conventions.

    pyannote's collar is the whole width. It counts a speaker who overlaps themself twice, so it is given the union
    of each speaker's segments.
    """
    (reference_turns,) = load_rttm(reference).values()
    (hypothesis_turns,) = load_rttm(hypothesis).values()
    if uem:
        regions = load_uem(uem)[reference_turns.uri]
    else:
        regions = Timeline([(reference_turns.get_timeline() | hypothesis_turns.get_timeline()).extent()])
    metric = DiarizationErrorRate(collar=2 * collar, skip_overlap=skip_overlap)
    return metric(reference_turns, hypothesis_turns.support(), uem=regions)


def der_difference(reference: Path, hypothesis: Path, uem: Path | None, collar: float, skip_overlap: bool) -> float:
    """Return how far turnscope's diarisation error rate is from pyannote's, in percentage points."""
    score = ts.score(ts.load(reference, uem=uem), ts.load(hypothesis), collar=collar, skip_overlap=skip_overlap)
    return 100 * abs(score.der - pyannote_der(reference, hypothesis, uem, collar, skip_overlap))


def der_differences(corpus: Path, condition: Condition, scratch: Path) -> list[float]:
    """Return the difference for each meeting."""
    differences = []
    for reference in sorted(corpus.glob("only_words/rttms/*/*.rttm")):
        split = reference.parent.name
        if condition.hypothesis == SIMULATED:
            hypothesis = simulate_diariser(reference, scratch)
        else:
            hypothesis = corpus / "word_and_vocalsounds/rttms" / split / reference.name
        uem = corpus / "uems" / split / f"{reference.stem}.uem" if condition.use_uem else None
        differences.append(der_difference(reference, hypothesis, uem, condition.collar, condition.skip_overlap))
    return differences


def main() -> None:
    print("| hypothesis | UEM | collar, s | overlap scored | meetings | largest difference, points |")
    print("|---|---|---|---|---|---|")
    with TemporaryDirectory() as scratch:
        for condition in CONDITIONS:
            differences = der_differences(data_folder() / "corpora/ami-rttm", condition, Path(scratch))
            uem = "yes" if condition.use_uem else "no"
            overlap_scored = "no" if condition.skip_overlap else "yes"
            settings = f"{condition.hypothesis} | {uem} | {condition.collar} | {overlap_scored}"
            print(f"| {settings} | {len(differences)} | {max(differences):.5f} |", flush=True)


if __name__ == "__main__":
    main()
