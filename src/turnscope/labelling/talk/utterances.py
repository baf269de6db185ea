"""What describes an utterance when its valence is sought (Laskowski 2011, sections 15.4.4 to 15.4.6)."""

from collections.abc import Sequence

import numpy as np

from turnscope.core.conversation import Conversation
from turnscope.core.spans import Spans
from turnscope.core.time import TICKS_PER_SECOND
from turnscope.labelling.example import tracks_of
from turnscope.labelling.labeller import Array
from turnscope.labelling.sequences import Rows, Sequences

Places = Sequence[tuple[int, float, float]]
"""Each utterance's participant, start and end."""

_PAUSE = 0.5  # seconds that part two utterances
_VICINITY, _HOUR = 5.0, 3600.0
_MEL_BANDS = 40


def utterances(talk: Conversation) -> list[Spans]:
    """Each participant's speech and laughter, with short pauses closed."""
    return [(spans | (talk.laughter or {}).get(name, Spans())).bridge(_PAUSE) for name, spans in talk.speech.items()]


def interaction(talk: Conversation, places: Places) -> Array:
    """[utterances, 14]: the features of 15.4.4 but for laughter, each as a logarithm."""
    rows, starts, ends = _columns(places)
    everyone = Sequences(utterances(talk))
    # For each participant in turn: how much of them lies around each utterance.
    separations, counts, reaches, silences = (
        np.zeros((2, len(rows))),
        np.zeros((7, len(rows))),
        np.zeros((2, len(rows))),
        np.full((2, len(rows)), _HOUR),
    )
    for row, spans in enumerate(everyone.sets):
        on, off = (
            np.concatenate([[-2 * _HOUR], edges / TICKS_PER_SECOND, [1e9]]) for edges in (spans.starts, spans.ends)
        )
        first, beyond = off.searchsorted(starts, "right"), on.searchsorted(ends)
        apart, own = np.minimum([starts - off[first - 1], on[beyond] - ends], _HOUR), rows == row
        through = np.array([on[first] < starts, off[beyond - 1] > ends])
        separations[:, own] = np.where(through, 0, apart)[:, own]
        silences = np.minimum(silences, np.where(through, 0, apart))
        inside = everyone.own(np.full(len(rows), row), np.array([starts, ends]))[0]
        counts += np.array([beyond > first, beyond - first, inside, *through, *(apart < _VICINITY)]) * ~own
        reaches = np.maximum(reaches, np.array([off[first] - starts, ends - on[beyond - 1]]) * through * ~own)
    return np.asarray(np.log1p(np.maximum(np.vstack([ends - starts, separations, silences, counts, reaches]), 0)).T)


def laughter(talk: Conversation, places: Places) -> Array:
    """[utterances, 6]: own laughter in it (any, and its share), before and after; the others' in it and after."""
    rows, starts, ends = _columns(places)
    lanes = Sequences((talk.laughter or {}).get(name, Spans()) for name in talk.speech)
    edges = np.array([starts - 2, starts, ends, ends + 2])
    own = lanes.own(rows, edges)
    others = lanes.everyone(edges) - own
    return np.array(
        [own[1] > 0.05, own[1] / np.maximum(ends - starts, 0.05), *own[::2], *np.log1p(others[1:].clip(0))]
    ).T


def spectrum(talk: Conversation, places: Places) -> Array:
    """[utterances, 240]: six moments of the level in each of 40 mel bands, every 10 ms (15.4.5)."""
    from turnscope.acoustics.framing import framed
    from turnscope.acoustics.spectrum import RATE, mel_bands

    (tracks, order), size = tracks_of(talk), RATE // 40
    bands, taper = mel_bands(np.fft.rfftfreq(size, 1 / RATE), _MEL_BANDS), np.hamming(size).astype(np.float32)
    blocks = framed(tracks.blocks(RATE, RATE), size, RATE // 100)
    levels = [np.log(np.square(np.abs(np.fft.rfft(one * taper, norm="ortho"))) @ bands + 1e-12) for one in blocks]
    return np.array([_moments(part) for part in _cut(np.hstack(levels), 0.01, order, places)])


def prosody(talk: Conversation, places: Places) -> Array:
    """[utterances, 156]: moments, quartiles and trends of the frame-level prosodic features (after 15.4.6)."""
    from turnscope.acoustics.ffv import STEP
    from turnscope.prosodics.features import prosody_of

    tracks, order = tracks_of(talk)
    sound, found = prosody_of(tracks, "all"), []
    for part in _cut(np.dstack([sound.features, sound.f0_slope]), STEP, order, places):
        third = max(1, len(part) // 3)
        trends = [_trend(some) for some in (part, part[:third], part[-third:])]
        found.append(np.concatenate([_moments(part), *np.quantile(part, [0.25, 0.5, 0.75], axis=0), *trends]))
    return np.array(found)


CUES = {"interaction": interaction, "laughter": laughter, "spectrum": spectrum, "prosody": prosody}


def _columns(places: Places) -> tuple[Rows, Array, Array]:
    rows, starts, ends = np.reshape(places, (-1, 3)).T
    return rows.astype(np.int64), starts, ends


def _cut(frames: Array, step: float, order: list[int], places: Places) -> list[Array]:
    firsts = [min(round(start / step), frames.shape[1] - 1) for _, start, _ in places]
    return [
        frames[order[row], at : max(round(end / step), at + 1)]
        for at, (row, _, end) in zip(firsts, places, strict=True)
    ]


def _moments(part: Array) -> Array:
    mean, spread = part.mean(axis=0), part.std(axis=0)
    scaled = (part - mean) / (spread + 1e-3)
    squares = np.square(scaled)
    return np.concatenate(
        [
            mean,
            np.ptp(part, axis=0),
            spread**2,
            spread,
            (squares * scaled).mean(axis=0),
            np.square(squares).mean(axis=0),
        ]
    )


def _trend(part: Array) -> Array:
    """From its start to its end, along the straight line that fits best."""
    clock = np.linspace(-0.5, 0.5, len(part))
    return np.asarray(clock @ (part - part.mean(axis=0)) / (clock @ clock))
