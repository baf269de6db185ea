"""What describes a window in the search for hot spots (Laskowski 2011, sections 15.5.5 and 15.5.10)."""

from collections.abc import Callable, Iterable, Iterator

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.labelling.sequences import Seconds
from turnscope.labelling.talk.windows import Windows
from turnscope.turntaking.ising import Ising

RANKS = 9
KINDS = ("shares", "overlap", "temperature", "own-temperature", "proximity")
_LAYERS: dict[str, Callable[[Spans, Spans], Spans]] = {
    "speech": lambda speech, laughter: speech,
    "laughter": lambda speech, laughter: laughter,
    "either": Spans.__or__,
    "both": Spans.__and__,
}
LAYERS = tuple(_LAYERS)
_LAUGHERS = 3  # more hardly ever laugh in one slice
_FURTHEST = 10  # seconds from the laugher's own speech


def family(talk: Conversation, windows: Windows, kind: str, layer: str) -> Seconds:
    """[windows, features] of one of `KINDS`, for one of `LAYERS`. Proximity is always that of laughter to speech."""
    laughter = talk.laughter or dict.fromkeys(talk.speech, Spans())
    if kind == "proximity":
        slices = zip(*(_slices(spans, laughter[name]) for name, spans in talk.speech.items()), strict=True)
        return np.hstack([_shares(everyone, windows)[:, :_LAUGHERS] for everyone in slices])
    active = {name: _LAYERS[layer](spans, laughter[name]) for name, spans in talk.speech.items()}
    if kind == "shares":
        return _shares(active.values(), windows)
    if kind == "overlap":
        return np.transpose([windows.share(Spans.union(active.values(), count + 1)) for count in range(RANKS)])
    model = Ising(bridge=0, tying="shared" if kind == "temperature" else "pair")
    if not (frames := model.frames(Conversation(active, observed=talk.observed))).scorable:
        return np.zeros((len(windows), RANKS))
    return _ranked(model.fit_frames([frames]).own_temperatures(frames, *windows.seconds))


def _slices(speech: Spans, laughter: Spans) -> Iterator[Spans]:
    """Laughter by the whole seconds to the laugher's nearest speech, and by which side that is on."""
    for distance in range(1, _FURTHEST + 1):
        further = laughter - speech.pad(distance - 1)
        before, after = further & speech.pad(distance, 0), further & speech.pad(0, distance)
        yield from (before - after, after - before, before & after)


def _shares(sets: Iterable[Spans], windows: Windows) -> Seconds:
    return _ranked(np.transpose([windows.share(spans) for spans in sets]))


def _ranked(values: Seconds) -> Seconds:
    return np.pad(-np.sort(-values, axis=1), ((0, 0), (0, RANKS)))[:, :RANKS]
