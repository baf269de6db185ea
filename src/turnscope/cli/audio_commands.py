"""The commands that work on the sound itself."""

from pathlib import Path
from typing import Any

import turnscope as ts
from turnscope.cli import display
from turnscope.core.errors import InputError


def detect(
    inputs: list[Path],
    output: Path,
    no_laughter: bool,
    export_audio: Path | None,
    detector: str,
    json: bool,
    names: list[str] | None,
    recording: str | None,
    **region: Any,
) -> None:
    """Find who speaks and laughs when in microphone tracks."""
    from turnscope.detection.api import examine_within, open_tracks
    from turnscope.detection.export import targets
    from turnscope.io.output import check_writable
    from turnscope.io.regions import Regions
    from turnscope.io.writers import losses, writer

    tracks = open_tracks(inputs, names=names)
    check_writable([output, *(targets(tracks, export_audio).values() if export_audio else ())], tracks.paths)
    writer(output)
    found = examine_within(tracks, Regions(**region), recording, detector, laughter=not no_laughter)
    talk = found.conversation
    ts.save(talk, output)
    display.print_notes(talk.name, [*talk.notes, *losses(talk, output)])
    if export_audio:
        found.export_audio(export_audio)
    if json:
        display.print_json([found.findings])


def prosody(
    inputs: list[Path],
    output: Path,
    features: str,
    names: list[str] | None,
    figure: Path | None,
    start: float,
    end: float | None,
) -> None:
    """Measure fundamental frequency variation and other prosody in every frame."""
    from turnscope.detection.api import open_tracks
    from turnscope.detection.preparing import aligned
    from turnscope.io.output import check_writable, write_files
    from turnscope.prosodics.features import format_of, prosody_of
    from turnscope.prosodics.spectrogram import spectrogram_of

    tracks = open_tracks(inputs, names=names)
    check_writable([output, *([figure] if figure else ())], tracks.paths)
    format_of(output)
    if not figure and (start or end):
        raise InputError("--start and --end choose the part that --figure draws")
    tracks = aligned(tracks)
    if figure:
        from turnscope.prosodics.figure import image

        end = start + 10 if end is None else end
        drawings = {name: spectrogram_of(tracks, track, start, end).plot for track, name in enumerate(tracks.names)}
        write_files([(figure, image(drawings, figure))], tracks.paths)
    prosody_of(tracks, features).save(output)


def simulate(
    participants: int | None, duration: float | None, seed: int | None, output: Path, model: str, **audio: Any
) -> None:
    """Make up who speaks and laughs when in a conversation, and with --voices how it sounds."""
    from dataclasses import replace

    from turnscope.io.output import check_writable
    from turnscope.io.writers import losses, writer

    voices, laughs, timings = (audio.get(name) for name in ("voices", "laughs", "timings"))
    if audio and not voices:
        raise InputError(f"--{next(iter(audio))} needs --voices")
    if not voices:
        check_writable([output])
        writer(output)
    elif output.suffix and not output.is_dir():
        raise InputError("with --voices the output is a folder of tracks; give a name without an extension", output)
    if timings:
        if participants is not None:
            raise InputError("--timings has its own participants; leave out --participants")
        talk = ts.load(timings)
        talk = talk if duration is None else talk.crop(end=duration + next(iter(talk.observed))[0])
    elif participants is None or duration is None:
        raise InputError("give --participants and --duration, or --timings and --voices")
    else:
        talk = ts.simulate(participants, duration, seed=seed, model=model)
    talk = replace(talk, name=output.resolve().stem)
    if voices:
        room = ts.Room(**{name: value for name, value in audio.items() if not isinstance(value, Path)})
        ts.render(talk, voices, room, laughs=laughs, seed=seed).save(output)
    else:
        ts.save(talk, output)
        display.print_notes(talk.name, losses(talk, output))
