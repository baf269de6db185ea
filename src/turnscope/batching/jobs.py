"""One recording's analysis: what a worker does, and how to tell that it has been done before."""

import hashlib
from collections.abc import Sequence
from copy import replace
from dataclasses import dataclass
from os import PathLike
from pathlib import Path
from typing import Self

import msgspec
from threadpoolctl import threadpool_limits

from turnscope import __version__
from turnscope.analysis.pipeline import FILES, analyze, check_audio_choice
from turnscope.core.errors import InputError, contained
from turnscope.core.time import ticks
from turnscope.io.discovery.recording import Recording
from turnscope.io.files import errors_in, read_bytes
from turnscope.io.formats import stored
from turnscope.io.output import write_files
from turnscope.io.receipts import RECEIPTS, latest_checksum
from turnscope.io.regions import Regions
from turnscope.labelling.explanation import labellers_by_task
from turnscope.labelling.registry import SHIPPED
from turnscope.loading.api import conversation_of
from turnscope.report.index import RecordingSummary
from turnscope.turntaking.registry import NAMES, turn_taking_model

type Files = dict[str, str]
"""The text of each file of an analysis folder."""
type _ModelIn = str | PathLike[str]


@dataclass(frozen=True)
class Options:
    """What `analyze` is given for every recording. Models are names or absolute paths, so any worker finds them."""

    bridge: float
    model: str
    detector: str
    labellers: tuple[str, ...]
    audio: str
    version: str = __version__

    @classmethod
    def checked(
        cls, bridge: float, model: _ModelIn, detector: _ModelIn, labellers: Sequence[_ModelIn], audio: str
    ) -> Self:
        """What would fail for every recording is refused once, here."""
        ticks(bridge, "bridge")
        check_audio_choice(audio)
        turn_taking_model(model)
        labellers_by_task(labellers)
        if detector != "neural":
            from turnscope.detection.registry import find_detector

            find_detector(detector)
        return cls(bridge, _located(model), _located(detector), tuple(map(_located, labellers)), audio)

    def fingerprint(self) -> str:
        models = [_identity(model) for model in (self.model, self.detector, *self.labellers)]
        return repr((self.version, self.bridge, self.audio, models))


def _located(model: _ModelIn) -> str:
    is_name = isinstance(model, str) and (model.lower() in (*NAMES, *SHIPPED) or not Path(model).is_file())
    return str(model if is_name else Path(model).absolute())


def _identity(model: str) -> str:
    """A file's checksum, or a shipped model's name."""
    path = Path(model)
    return hashlib.sha256(path.read_bytes()).hexdigest() if path.is_absolute() else model


@dataclass(frozen=True)
class Job:
    recording: Recording
    folder: Path
    options: Options

    @classmethod
    def of(cls, recording: Recording, folder: Path, options: Options) -> Self:
        if recording.conversation:  # its timings are cut already, so no worker needs everyone's regions
            recording = replace(recording, regions=Regions())
        return cls(recording, folder, options)

    def run(self) -> Files | InputError:
        """The files to write. Only the process that leads the batch writes, so a lost worker leaves nothing behind."""
        options = self.options
        if options.version != __version__:
            return self.failure(f"the worker has turnscope {__version__}, and this batch {options.version}")
        try:
            # The last digits of a matrix product depend on the number of threads.
            with contained(self.recording.paths[0], "analysed"), threadpool_limits(1):
                talk = conversation_of(self.recording, options.detector)
                analysis = analyze(talk, bridge=options.bridge, model=options.model, labellers=options.labellers)
                return analysis.files(self.folder, options.audio)
        except InputError as error:
            return error

    def failure(self, cause: str) -> InputError:
        return InputError(cause, self.recording.paths[0])

    def fingerprint(self, options: str) -> str:
        """A checksum of the options, the timings as they were read, and each audio file's size and times of change."""
        recording = self.recording
        with errors_in(recording.paths[0]):
            stamps = [_stamp(path) for path in recording.audio]
        timings = stored.Activity.of(recording.conversation) if recording.conversation else None
        regions = list(recording.regions.of(recording.name) or ())
        link_origin = str(self.folder.absolute()) if recording.audio else ""
        tracks = [recording.name, recording.track_names, recording.channels, recording.align, stamps, link_origin]
        described = [options, timings, regions, ascii(tracks)]
        return hashlib.sha256(msgspec.json.encode(described)).hexdigest()

    def earlier_summary(self, fingerprint: str) -> RecordingSummary | None:
        """The result of an earlier run, if that had the same fingerprint and is whole."""
        if not all(path.is_file() for path in (self._marker, *(self.folder / name for name in FILES))):
            return None
        path = self.folder / "analysis.json"
        try:
            analysis = read_bytes(path)
            matches = self._marker.read_bytes() == self._mark(fingerprint, analysis)
            return stored.decode(path, analysis, RecordingSummary) if matches else None
        except InputError:  # an analysis that no longer opens is made again
            return None

    def store(self, files: Files, fingerprint: str) -> RecordingSummary:
        """The marker is removed first and written last, so a folder that has one is whole."""
        with errors_in(self.folder):
            for leftover in (self._marker, *self._marker.parent.glob("*.partial")):
                leftover.unlink(missing_ok=True)
            write_files([(self.folder / name, text) for name, text in files.items()], self.recording.paths)
            self._marker.write_bytes(self._mark(fingerprint, files["analysis.json"].encode()))
        return stored.decode(self.folder, files["analysis.json"], RecordingSummary)

    def _mark(self, fingerprint: str, analysis: bytes) -> bytes:
        """What the marker holds. It no longer fits once any other command has written into the folder."""
        written = [latest_checksum(self.folder / name) for name in FILES]
        return hashlib.sha256(msgspec.json.encode([fingerprint, written]) + analysis).hexdigest().encode()

    @property
    def _marker(self) -> Path:
        return self.folder / RECEIPTS / "batch"


def _stamp(path: Path) -> tuple[str, int, int, int]:
    status = path.stat()
    return str(path.absolute()), status.st_size, status.st_mtime_ns, status.st_ctime_ns
