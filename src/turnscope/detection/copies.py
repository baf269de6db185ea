"""Finding tracks that are nobody's microphone: copies of another track, and mixes of several."""

import numpy as np
from numpy.typing import NDArray

from turnscope.acoustics.decibels import from_db
from turnscope.acoustics.spectrum import Signal

Cross = NDArray[np.complex128]

_COPY, _MIX = from_db(-17.0), from_db(-12.0)  # the share of a track's power that the others may leave unexplained
_IN_PHASE = 0.9
_NOISIER = 5.0  # dB; a microphone that only hears bleed has far more noise beside it than a copy or a mix has


def derived(cross: Cross, clearance: Signal) -> dict[int, list[int]]:
    """Each such track, with the one it copies or the several it mixes.

    `clearance` is each track's level over its noise. Frequencies are fitted one by one, so tone and a small delay
    do not matter.
    """
    size = np.sqrt(np.einsum("fii->fi", cross).real)
    coherence = cross / (size[:, :, None] * size[:, None, :] + 1e-30)
    kept: list[int] = []
    found = {}
    for track in np.flatnonzero(size.min(axis=0) > 1e-6).tolist():
        alike = np.median(1 - np.abs(coherence[:, track, kept]) ** 2, axis=0) < _COPY
        if (alike := alike & (np.abs(clearance[kept] - clearance[track]) < _NOISIER)).any():
            found[track] = [kept[alike.argmax()]]
        else:
            kept.append(track)
    while len(kept) > 2:
        agreement, mix = max((_mixture(coherence, clearance, track, kept), track) for track in kept)
        if agreement < _IN_PHASE:
            break
        kept.remove(mix)
        found[mix] = kept
    return found


def _mixture(coherence: Cross, clearance: Signal, track: int, among: list[int]) -> float:
    """Zero unless the others add up to this track, and else how well their weights agree in phase.

    Any part of a mix is also the mix less the other parts, but then the weights have opposite signs.
    """
    others = [other for other in among if other != track]
    target = coherence[:, others, track]
    weights = np.linalg.solve(coherence[:, others][:, :, others] + 1e-3 * np.eye(len(others)), target[..., None])[
        ..., 0
    ]
    unexplained = 1 - (target.conj() * weights).sum(axis=1).real
    shares = np.median(np.abs(weights), axis=0)
    noisiest = clearance[others][shares > shares.max() / 4].min() - 10 * np.log10(len(others))
    if np.median(unexplained) > _MIX or np.sort(shares)[-2] < 0.05 or clearance[track] < noisiest - _NOISIER:
        return 0.0
    return float(np.median(np.abs(weights.sum(axis=1)) / np.abs(weights).sum(axis=1)))
