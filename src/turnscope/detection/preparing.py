"""From tracks as they arrive to a recording that a detector can judge: one clock, and one track for each person."""

from collections.abc import Iterator
from dataclasses import dataclass

from turnscope.acoustics.spectrum import Spectra
from turnscope.core.errors import listed, quoted
from turnscope.detection.base import Recording
from turnscope.detection.calibration import calibrate
from turnscope.detection.clocks import FARTHEST, find_clocks
from turnscope.detection.copies import derived
from turnscope.detection.measuring import measure
from turnscope.io.audio.source import Clock
from turnscope.io.audio.tracks import Tracks


@dataclass(frozen=True, eq=False)
class Prepared:
    recording: Recording
    notes: list[str]


def prepare(tracks: Tracks) -> Prepared:
    measured = measure(tracks)
    clocks = find_clocks(tracks, measured.spectra)
    if any(clocks):
        del measured  # two sets of spectra would double the memory
        tracks = tracks.on(clocks)
        measured = measure(tracks)
    spectra = measured.spectra
    calibration = calibrate(spectra)
    left_out = derived(measured.cross, calibration.clearance)
    kept = [track for track in range(len(spectra)) if track not in left_out]
    if left_out:
        spectra = _moved_up(spectra, kept)
        calibration = calibrate(spectra)
    notes = [*_track_notes(tracks, left_out), *_clock_notes(tracks, clocks)]
    return Prepared(Recording(tracks, kept, spectra, calibration), notes)


def aligned(tracks: Tracks) -> Tracks:
    """Separate files on the first one's clock, as detection puts them."""
    return tracks.on(find_clocks(tracks, measure(tracks).spectra)) if len(tracks.sources) > 1 else tracks


def _moved_up(spectra: Spectra, kept: list[int]) -> Spectra:
    """`spectra[kept]`, in place."""
    for row, track in enumerate(kept):
        spectra[row] = spectra[track]
    return spectra[: len(kept)]


def _track_notes(tracks: Tracks, left_out: dict[int, list[int]]) -> Iterator[str]:
    for track, parts in left_out.items():
        what = f"a copy of {quoted(tracks.names[parts[0]])}" if len(parts) == 1 else "a mix of the other tracks"
        yield f"{quoted(tracks.names[track])} is {what} and was left out."
    if mixed := [name for name, source in zip(tracks.names, tracks.apart, strict=True) if source.mixed]:
        yield f"Each file or stream is one participant, so the channels of {listed(mixed)} were added up."


def _clock_notes(tracks: Tracks, clocks: list[Clock | None]) -> Iterator[str]:
    first = quoted(tracks.names[0])
    for name, clock in zip(tracks.names, clocks, strict=True):
        if clock:
            when = f"started {abs(clock.start):.3f} s {'before' if clock.start < 0 else 'after'} {first}"
            pace = f" and runs {abs(clock.drift) * 1e6:.0f} ppm {'slow' if clock.drift < 0 else 'fast'}"
            cut = f", so its first {-clock.start:.0f} s are left out" if clock.start < -1 else ""
            yield f"{quoted(name)} {when}{pace * bool(clock.drift)}. Times are on the clock of {first}{cut}."
    ends = dict(zip(tracks.names, (source.seconds for source in tracks.apart), strict=True))
    if short := [name for name, end in ends.items() if end < tracks.seconds - 1]:
        yield f"The tracks differ in length, and {listed(short)} counted as silent after ending."
        if apart := [name for name, clock in zip(tracks.names, clocks, strict=True) if clock is None]:
            yield (
                f"No sound of {listed(apart)} was found on another track within {FARTHEST:g} s, "
                "so they were taken to start with the others."
            )
