"""Loading several inputs that are not parts of one recording: a training set, or the two sides of a comparison."""

from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from turnscope.core.conversation import Conversation
from turnscope.core.errors import InputError, listed, quoted
from turnscope.core.spans import Spans
from turnscope.detecting import detect, open_tracks
from turnscope.io.containers import AUDIO
from turnscope.io.files import naming
from turnscope.io.inputs import Inputs, find_corpus
from turnscope.io.names import natural_order, recording_key
from turnscope.io.readers import READERS
from turnscope.io.timingfile import TierChoice
from turnscope.loading import load_chosen

Pairs = list[tuple[Conversation, Conversation | None]]


def load_each(
    inputs: Sequence[Path], tiers: Sequence[str], laughter_tiers: Sequence[str], split: str | None, **selection: Any
) -> list[list[Conversation]]:
    """Each input's recordings. The choice of tiers and of split holds for the inputs that have such things."""
    choice = TierChoice(tuple(tiers), tuple(laughter_tiers), optional=True)
    corpora = [path.is_dir() and bool(find_corpus(path)) for path in inputs]
    splits = [split if corpus or not any(corpora) else None for corpus in corpora]
    found = [_load_set(path, choice, split=own, **selection) for path, own in zip(inputs, splits, strict=True)]
    choice.check_all_matched()
    return found


def _load_set(path: Path, choice: TierChoice, **selection: Any) -> list[Conversation]:
    """Here a folder may also hold a subfolder for each recording, or a multi-channel file for each, as calls come."""
    with naming(path):
        entries = sorted(entry for entry in path.iterdir() if entry.name[0] != ".") if path.is_dir() else []
    if entries and all(entry.is_dir() for entry in entries) and not find_corpus(path):
        return [talk for entry in entries for talk in load_chosen(entry, choice, **selection)]
    files = Inputs.of(path)
    if files.audio and len(files.paths) > 1 and _holds_several_people(files.paths[0]):
        return [talk for file in files.paths for talk in load_chosen(file, choice, **selection)]
    return load_chosen(path, choice, **selection)


def _holds_several_people(audio: Path) -> bool:
    """One person's track gives one participant, even in stereo."""
    return len(open_tracks(audio).names) > 1 and sum(map(bool, detect(audio).speech.values())) > 1


def load_recordings(inputs: Sequence[Path], **selection: Any) -> list[Conversation]:
    """Each input is a recording or a set of them, except that timing files of one person each are put together."""
    found = dict(zip(inputs, load_each(inputs, **selection), strict=True))
    alone = [path for path, talks in found.items() if len(talks) == len(talks[0].participants) == 1]
    sides = [path for path in alone if path.is_file() and not Inputs.of(path).audio]
    if len(sides) < 2:
        return [talk for talks in found.values() for talk in talks]
    choice = TierChoice(tuple(selection["tiers"]), tuple(selection["laughter_tiers"]), optional=True)
    joined = load_chosen(sides, choice, selection["uem"])
    return [*joined, *(talk for path, talks in found.items() if path not in sides for talk in talks)]


def load_labelled(
    inputs: Sequence[Path], labels: Path | None, tiers: Sequence[str], laughter_tiers: Sequence[str], **selection: Any
) -> list[tuple[list[Path], Conversation]]:
    """Each recording's audio files with its timings: those of its name in `labels`, or else those beside the audio."""
    choice = TierChoice(tuple(tiers), tuple(laughter_tiers), optional=True)
    given = load_chosen(labels, choice, **selection) if labels else []
    recordings, found = [paths for path in inputs for paths in audio_sets(path)], []
    for paths in recordings:
        tracks = open_tracks(paths)
        beside = [file for file in sorted(paths[0].parent.iterdir()) if file.suffix.lower() in {*READERS, ".csv"}]
        beside = [file for file in beside if len(paths) > 1 or file.stem == paths[0].stem]
        known = given or (load_chosen(beside, choice, **selection) if beside else [])
        named = [talk for talk in known if recording_key(talk.name) == recording_key(tracks.recording)]
        if not named and (len(known) != 1 or (labels and len(recordings) > 1)):
            cause = f"there are no labels for recording {quoted(tracks.recording)}"
            raise InputError(f"{cause}; put a timing file of that name beside it, or give --labels", paths[0])
        talk = (named or known)[0]
        # A file of laughs alone ends with its last laugh, but the audio after it was heard too.
        if not selection["uem"] and not any(talk.speech.values()):
            talk = replace(talk, observed=Spans([(0, tracks.seconds)]))
        found.append((paths, talk))
    choice.check_all_matched()
    return found


def audio_sets(path: Path) -> list[list[Path]]:
    """A file is a recording. So is a folder's audio, unless its files each hold several people."""
    if not path.is_dir():
        return [[path]]
    entries = sorted((entry for entry in path.iterdir() if entry.name[0] != "."), key=lambda e: natural_order(e.name))
    if not (audio := [entry for entry in entries if entry.suffix.lower() in AUDIO]):
        if sets := [paths for entry in entries if entry.is_dir() for paths in audio_sets(entry)]:
            return sets
        raise InputError("the folder holds no audio", path)
    return [[file] for file in audio] if len(audio) > 1 and _holds_several_people(audio[0]) else [audio]


def load_pairs(
    reference: Path, hypothesis: Path, tiers: Sequence[str], laughter_tiers: Sequence[str], **selection: Any
) -> tuple[Pairs, list[str]]:
    """`selection` narrows the reference. The choice of tiers holds for whichever side has tiers that match it."""
    choice = TierChoice(tuple(tiers), tuple(laughter_tiers), optional=True)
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
