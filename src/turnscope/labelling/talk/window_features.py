"""The features of a window in the search for hot spots (Laskowski 2011, sections 15.5.5 and 15.5.10)."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.labeller import Array
from turnscope.labelling.talk.windows import Windows
from turnscope.turntaking.markov.ising import Ising

KINDS = ("shares", "overlap", "temperature", "own-temperature", "proximity")
"""The families of features:

- `shares`: the share of the window for which each participant is active, from the most active down.
- `overlap`: the share of the window for which at least one, two, three... participants are active.
- `temperature`: each participant's temperature in the window under an Ising model of the recording, highest first.
- `own-temperature`: the same, under a model that has parameters for each pair of participants.
- `proximity`: the shares of laughter, split by how far it is from the laugher's own speech, and on which side.
"""

_LAYERS: dict[str, Callable[[Spans, Spans], Spans]] = {
    "speech": lambda speech, laughter: speech,
    "laughter": lambda speech, laughter: laughter,
    "either": lambda speech, laughter: speech | laughter,
    "both": lambda speech, laughter: speech & laughter,
}
LAYERS = tuple(_LAYERS)
"""What can count as being active."""

_RANKS = 9
_PROXIMITY_RANKS = 3  # more people hardly ever laugh in one band
_PROXIMITY_SECONDS = range(1, 11)
_PROXIMITY_SIDES = ("before", "after", "between")


def family(talk: Conversation, windows: Windows, kind: str, layer: str) -> Array:
    """[windows, features] of one of `KINDS`, for one of `LAYERS`. Proximity is the same for every layer."""
    laughter = talk.laughter or dict.fromkeys(talk.speech, Spans())
    if kind == "proximity":
        by_participant = [_proximity_bands(speech, laughter[name]) for name, speech in talk.speech.items()]
        by_band = zip(*by_participant, strict=True)
        return np.hstack([_ranked_shares(band, windows)[:, :_PROXIMITY_RANKS] for band in by_band])
    active = {name: _LAYERS[layer](speech, laughter[name]) for name, speech in talk.speech.items()}
    if kind == "shares":
        return _ranked_shares(active.values(), windows)
    if kind == "overlap":
        return np.transpose([windows.share(Spans.union(active.values(), count)) for count in range(1, _RANKS + 1)])
    model = Ising(bridge=0, tying="shared" if kind == "temperature" else "pair")
    frames = model.frames(Conversation(active, observed=talk.observed))
    if not frames.scorable:
        return np.zeros((len(windows), _RANKS))
    return _ranked(model.fit_frames([frames]).personal_temperatures(frames, *windows.seconds))


def family_names(kind: str, layer: str) -> list[str]:
    """The name of each column that `family` gives."""
    if kind == "proximity":
        bands = [f"{side}_speech[{far - 1},{far}]" for far in _PROXIMITY_SECONDS for side in _PROXIMITY_SIDES]
        return [f"proximity.{band}.rank_{rank}" for band in bands for rank in range(1, _PROXIMITY_RANKS + 1)]
    order = "at_least" if kind == "overlap" else "rank"
    return [f"{kind}.{layer}.{order}_{number}" for number in range(1, _RANKS + 1)]


def _proximity_bands(speech: Spans, laughter: Spans) -> Iterator[Spans]:
    """One participant's laughter, by the whole seconds to their nearest speech and then by `_PROXIMITY_SIDES`."""
    for distance in _PROXIMITY_SECONDS:
        not_nearer = laughter - speech.pad(distance - 1)
        before = not_nearer & speech.pad(distance, 0)
        after = not_nearer & speech.pad(0, distance)
        yield before - after
        yield after - before
        yield before & after


def _ranked_shares(participants: Iterable[Spans], windows: Windows) -> Array:
    return _ranked(np.transpose([windows.share(spans) for spans in participants]))


def _ranked(values: Array) -> Array:
    """Sort each window's values by participant from the highest down, and cut or pad them to a fixed number."""
    descending = -np.sort(-values, axis=1)
    return np.pad(descending, ((0, 0), (0, _RANKS)))[:, :_RANKS]
