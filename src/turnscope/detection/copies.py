"""Finding tracks that are nobody's microphone: copies of another track, and mixes of several."""

import numpy as np

from turnscope.acoustics.decibels import from_db
from turnscope.acoustics.framing import Signal
from turnscope.acoustics.spectrum import Spectra
from turnscope.detection.cleanup.stereo import is_one_sound_field
from turnscope.detection.measuring import CrossSpectra, Measurements

# The fraction of a track's power that the other tracks may leave unexplained.
_COPY_RESIDUAL = from_db(-17.0)
_MIX_RESIDUAL = from_db(-12.0)
_SNR_TOLERANCE_DB = 5.0
"""A microphone that only picks up bleed has far more noise beside it than a copy or a mix has."""
_LEAST_PHASE_AGREEMENT = 0.9
_LEAST_SECOND_WEIGHT = 0.05
"""A mix has at least two parts, so its second largest weight must reach this."""
_MAJOR_WEIGHT_FRACTION = 0.25
"""The parts whose weight is over this fraction of the largest set the noise to expect in a mix."""
_RIDGE = 1e-3
_SILENT_MAGNITUDE = 1e-6
_EPSILON = 1e-30


def find_derived_tracks(measurements: Measurements, snr: Signal) -> dict[int, list[int]]:
    """For each track that is a copy or a mix, the track that it copies or the tracks that it mixes.

    Frequencies are fitted one by one, so equalisation and a small delay do not matter.

    Args:
        measurements: Those of all tracks.
        snr: Each track's peak level over its noise, in dB.
    """
    cross_spectra = measurements.cross_spectra
    magnitudes = np.sqrt(np.einsum("fii->fi", cross_spectra).real)
    coherence = cross_spectra / (magnitudes[:, :, None] * magnitudes[:, None, :] + _EPSILON)
    audible = np.flatnonzero(magnitudes.min(axis=0) > _SILENT_MAGNITUDE).tolist()
    copies = _find_copies(coherence, snr, audible)
    mixes = _find_mixes(coherence, snr, [track for track in audible if track not in copies])
    derived = copies | mixes

    # The two sides of a stereo mix may be all that is left, if it came as two files or beside empty channels.
    remaining = [track for track in audible if track not in derived]
    if len(remaining) == 2 and is_one_sound_field(measurements, remaining):
        derived[remaining[1]] = remaining[:1]
    return derived


def keep_tracks(spectra: Spectra, kept: list[int]) -> Spectra:
    """`spectra[kept]` for rising indices. It overwrites `spectra`, since a copy could double the memory."""
    for row, track in enumerate(kept):
        spectra[row] = spectra[track]
    return spectra[: len(kept)]


def _find_copies(coherence: CrossSpectra, snr: Signal, tracks: list[int]) -> dict[int, list[int]]:
    """Each track that an earlier one explains alone, with that one."""
    originals: list[int] = []
    copies = {}
    for track in tracks:
        residuals = np.median(1 - np.abs(coherence[:, track, originals]) ** 2, axis=0)
        matches = (residuals < _COPY_RESIDUAL) & (np.abs(snr[originals] - snr[track]) < _SNR_TOLERANCE_DB)
        if matches.any():
            copies[track] = [originals[matches.argmax()]]
        else:
            originals.append(track)
    return copies


def _find_mixes(coherence: CrossSpectra, snr: Signal, tracks: list[int]) -> dict[int, list[int]]:
    """Each track that is a sum of others, with the tracks that remain once all such are taken out, best first."""
    remaining = list(tracks)
    mixes = []
    while len(remaining) > 2:
        score, track = max((_mix_score(coherence, snr, track, remaining), track) for track in remaining)
        if score < _LEAST_PHASE_AGREEMENT:
            break
        remaining.remove(track)
        mixes.append(track)
    return dict.fromkeys(mixes, remaining)


def _mix_score(coherence: CrossSpectra, snr: Signal, track: int, among: list[int]) -> float:
    """Zero unless the others add up to this track, and else how well their weights agree in phase, up to one.

    Any part of a mix is also the mix less the other parts, but then the weights have opposite signs.
    """
    others = [other for other in among if other != track]
    target = coherence[:, others, track]
    gram = coherence[:, others][:, :, others] + _RIDGE * np.eye(len(others))
    weights = np.linalg.solve(gram, target[..., None])[..., 0]
    residual = 1 - (target.conj() * weights).sum(axis=1).real
    sizes = np.median(np.abs(weights), axis=0)
    is_major = sizes > sizes.max() * _MAJOR_WEIGHT_FRACTION
    expected_snr = snr[others][is_major].min() - 10 * np.log10(len(others))

    is_unexplained = np.median(residual) > _MIX_RESIDUAL
    has_one_part = np.sort(sizes)[-2] < _LEAST_SECOND_WEIGHT
    is_too_noisy = snr[track] < expected_snr - _SNR_TOLERANCE_DB
    if is_unexplained or has_one_part or is_too_noisy:
        return 0.0
    return float(np.median(np.abs(weights.sum(axis=1)) / np.abs(weights).sum(axis=1)))
