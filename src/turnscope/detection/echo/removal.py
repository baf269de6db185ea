"""Taking echoes out of a whole recording: leakage that arrives late, from a line or a loudspeaker.

As in a telephone, a linear filter cancels what it can, and the rest is suppressed by its predicted power.
"""

import copy
from collections import defaultdict
from collections.abc import Sequence

import numpy as np

from turnscope.acoustics.decibels import from_db
from turnscope.acoustics.spectrum import Spectra
from turnscope.core.errors import quoted
from turnscope.detection.echo.path import EchoPath
from turnscope.detection.echo.search import SECTION_FRAMES, Echo, find_echoes, fit_sections
from turnscope.detection.echo.suppression import suppress
from turnscope.io.audio.tracks import Tracks

_LEAST_RESIDUAL = np.float32(from_db(-27.0))
"""Cancellation is trusted no further, since on a silent track even a trace of the echo would pass for speech."""
_STEADY_DELAY_SECONDS = 0.03
_DELAY_QUANTILES = (0.05, 0.5, 0.95)


def remove_echo(tracks: Tracks, spectra: Spectra) -> list[str]:
    """Take echoes out of `spectra`, in place, and return notes. The audio is read again only if there is an echo."""
    echoes = find_echoes(spectra)
    if not echoes:
        return []
    from turnscope.detection.echo.filter import cancel

    residuals = cancel(tracks, spectra, echoes)
    for receiver, residual in residuals.items():
        _suppress_residual(residual, [echo for echo in echoes if echo.receiver == receiver])
    # Only now, since an echo is predicted from its source as that was recorded.
    for receiver, residual in residuals.items():
        spectra[receiver] = residual
    return [_describe(echo, tracks.names) for echo in echoes]


def _suppress_residual(residual: Spectra, echoes: Sequence[Echo]) -> None:
    """Suppress, in place, what cancellation has left of the echoes on one track."""
    paths_by_section: dict[int, list[tuple[EchoPath, Spectra]]] = defaultdict(list)
    for echo in echoes:
        residual_paths = fit_sections(echo.pair, echo.paths, residual)
        for (section, lag), path in echo.paths.items():
            weaker = min(path, residual_paths.get((section, lag), path), key=lambda path: path.level)
            least = copy.replace(path, gains=path.gains * _LEAST_RESIDUAL)
            paths_by_section[section] += [(weaker, echo.pair.source), (least, echo.pair.source)]
    for section, paths in paths_by_section.items():
        first = section * SECTION_FRAMES
        part = residual[first : first + SECTION_FRAMES]
        predictions = [(path, path.predict(source, first, first + len(part))) for path, source in paths]
        part[:] = suppress(part, predictions, first)


def _describe(echo: Echo, names: tuple[str, ...]) -> str:
    paths = echo.paths.values()
    shortest, usual, longest = np.quantile([path.delay for path in paths], _DELAY_QUANTILES, method="nearest")
    delay = f"{usual:.2f}" if longest - shortest < _STEADY_DELAY_SECONDS else f"{shortest:.2f} to {longest:.2f}"
    level = np.median([path.level for path in paths])
    return (
        f"{quoted(names[echo.receiver])} holds an echo of {quoted(names[echo.source])}, {delay} s late and "
        f"{abs(level):.0f} dB {'down' if level < 0 else 'up'}, which was not counted as speech."
    )
