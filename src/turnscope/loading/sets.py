"""Loading several inputs that are not parts of one recording: a training set, or the two sides of a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.detection.api import open_tracks
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.discovery.inputs import Inputs, files_in, find_corpus, is_audio
from turnscope.io.names import recording_key
from turnscope.io.readers import READERS
from turnscope.io.regions import Regions
from turnscope.loading.api import load_chosen
from turnscope.loading.search import Search

if TYPE_CHECKING:
    from turnscope.io.audio.tracks import Tracks
    from turnscope.io.discovery.audiosets import AudioSet

Pairs = list[tuple[Conversation, Conversation | None]]


def load_each(
    inputs: Sequence[Path],
    tiers: Sequence[str],
    laughter_tiers: Sequence[str],
    split: str | None,
    detector: str,
    uem: Path | None = None,
    labels: Path | None = None,
) -> list[list[Conversation]]:
    """Each input's recordings. The choice of tiers and of split holds for the inputs that have such things.

    A folder is searched as `batch` does it, but no further down than its first recordings. `labels` is no recording.
    """
    choice = TierChoice.of(tiers, laughter_tiers, optional=True)
    if split is not None and not any(path.is_dir() and find_corpus(path) for path in inputs):
        raise InputError("has no splits; they are for the folder of the ICSI, AMI or Map Task corpus", inputs[0])
    found = []
    for path in inputs:
        if not path.is_dir():
            found.append(load_chosen(path, choice, uem, detector=detector))
            continue
        search = Search(choice, Regions(uem, None, None), split, {labels.resolve()} if labels else set())
        if not (recordings := search.under(path, everywhere=False)):
            raise InputError("the folder holds no audio or timing files", path)
        first, *rest = (one.load(detector) for one in recordings)
        unread = [f"Not read, though in the same folder: {listed([file.name for file in search.skipped])}."]
        found.append([replace(first, notes=(*first.notes, *unread * bool(search.skipped))), *rest])
    choice.check_all_matched()
    return found


def load_recordings(inputs: Sequence[Path], **selection: Any) -> list[Conversation]:
    """Each input is a recording or a set of them, except that timing files of one person each are put together."""
    inputs = [path for path in inputs if not (labels := selection.get("labels")) or path.resolve() != labels.resolve()]
    found = dict(zip(inputs, load_each(inputs, **selection), strict=True))
    alone = [path for path, talks in found.items() if len(talks) == len(talks[0].participants) == 1]
    sides = [path for path in alone if path.is_file() and not Inputs.of(path).audio]
    if len(sides) < 2:
        return [talk for talks in found.values() for talk in talks]
    choice = TierChoice.of(selection["tiers"], selection["laughter_tiers"], optional=True)
    joined = load_chosen(sides, choice, selection["uem"])
    return [*joined, *(talk for path, talks in found.items() if path not in sides for talk in talks)]


def load_labelled(
    inputs: Sequence[Path], labels: Path | None, tiers: Sequence[str], laughter_tiers: Sequence[str], **selection: Any
) -> list[tuple[Tracks, Conversation]]:
    """Each recording's tracks with its timings: those of its name in `labels`, or else those beside the audio."""
    choice = TierChoice.of(tiers, laughter_tiers, optional=True)
    given = load_chosen(labels, choice, **selection) if labels else []

    @cache  # recordings that share a folder share its timing files
    def timings_in(*files: Path) -> list[Conversation]:
        return load_chosen(files, choice, **selection) if files else []

    recordings, found = [one for path in inputs for one in audio_under(path)], []
    for name, paths, names in recordings:
        tracks = open_tracks(paths, names=names)
        beside = [file for file in sorted(paths[0].parent.iterdir()) if file.suffix.lower() in {*READERS, ".csv"}]
        beside = [file for file in beside if len(paths) > 1 or file.stem == paths[0].stem]
        known = given or timings_in(*beside)
        named = [talk for talk in known if recording_key(talk.name) == recording_key(name)]
        if not named and (len(known) != 1 or ((labels or names) and len(recordings) > 1)):
            cause = f"there are no labels for recording {quoted(name)}"
            raise InputError(f"{cause}; put a timing file of that name beside it, or give --labels", paths[0])
        talk = (named or known)[0]
        # A file of laughs alone ends with its last laugh, but the audio after it was heard too.
        if not selection["uem"] and not any(talk.speech.values()):
            talk = replace(talk, observed=Spans([(0, tracks.seconds)]))
        found.append((tracks, talk))
    choice.check_all_matched()
    return found


def audio_under(path: Path) -> list[AudioSet]:
    """A file is a recording. A folder without audio of its own has recordings in its subfolders."""
    from turnscope.io.discovery.audiosets import audio_sets

    if not path.is_dir():
        return audio_sets([path])
    entries = files_in(path)
    if audio := [entry for entry in entries if is_audio(entry)]:
        return audio_sets(audio)
    if sets := [one for entry in entries if entry.is_dir() for one in audio_under(entry)]:
        return sets
    raise InputError("the folder holds no audio", path)


def load_pairs(
    reference: Path, hypothesis: Path, tiers: Sequence[str], laughter_tiers: Sequence[str], **selection: Any
) -> tuple[Pairs, list[str]]:
    """`selection` narrows the reference. The choice of tiers holds for whichever side has tiers that match it."""
    choice = TierChoice.of(tiers, laughter_tiers, optional=True)
    references = load_chosen(reference, choice, **selection)
    hypotheses = load_chosen(hypothesis, choice, detector=selection["detector"])
    choice.check_all_matched()
    pairs, notes = _paired(references, hypotheses)
    sides = (("reference", [talk for talk, _ in pairs]), ("hypothesis", [talk for _, talk in pairs if talk]))
    return pairs, [*(f"{side} {t.name}: {note}" for side, talks in sides for t in talks for note in t.notes), *notes]


def _paired(references: Sequence[Conversation], hypotheses: Sequence[Conversation]) -> tuple[Pairs, list[str]]:
    """Each reference with the hypothesis of the same name, and notes on those that have no partner.

    A lone reference and a lone hypothesis pair up whatever they are called.
    """
    by_name = {recording_key(talk.name): talk for talk in hypotheses}
    pairs = [(talk, by_name.pop(recording_key(talk.name), None)) for talk in references]
    unmatched = [talk.name for talk in by_name.values()]
    if len(unmatched) == len(hypotheses):
        if len(references) == len(hypotheses) == 1:
            return [(references[0], hypotheses[0])], [f"Scored {quoted(unmatched[0])} as {quoted(references[0].name)}."]
        names = listed([talk.name for talk in references])
        raise InputError(f"no recording is in both: the reference has {names}, and the hypothesis {listed(unmatched)}")
    notes = [f"Not scored, for lack of a reference: {listed(unmatched)}."] * bool(unmatched)
    if missing := [talk.name for talk, partner in pairs if partner is None]:
        notes.append(f"Counted as all missed, for lack of a hypothesis: {listed(missing)}.")
    return pairs, notes
