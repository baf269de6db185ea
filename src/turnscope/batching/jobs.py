"""One recording's analysis: what a worker does, and how to tell that it has been done before."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

import msgspec
from threadpoolctl import threadpool_limits

from turnscope import __version__
from turnscope.analysis.pipeline import FILES, analyze
from turnscope.core.errors import InputError
from turnscope.io.files import naming
from turnscope.io.formats.stored import Activity
from turnscope.io.output import RECEIPTS, write_files
from turnscope.loading.search import Found


@dataclass(frozen=True)
class Options:
    """Models are names or absolute paths, so that any worker can find them."""

    bridge: float
    model: str
    detector: str
    labellers: tuple[str, ...]
    audio: str

    def fingerprint(self) -> str:
        models = [Path(one) for one in (self.model, self.detector, *self.labellers)]
        contents = [
            hashlib.sha256(path.read_bytes()).hexdigest() if path.is_absolute() else str(path) for path in models
        ]
        return repr((__version__, self.bridge, self.audio, contents))


@dataclass(frozen=True)
class Job:
    found: Found
    folder: Path
    options: Options

    def run(self) -> dict[str, str] | InputError:
        """The files to write. Only the process that leads the batch writes, so a lost worker leaves nothing behind."""
        options = self.options
        try:
            with threadpool_limits(1):  # the last digits of a matrix product depend on the number of threads
                talk = self.found.load(options.detector)
                analysis = analyze(talk, bridge=options.bridge, model=options.model, labellers=options.labellers)
                return analysis.files(self.folder, options.audio)
        except InputError as error:
            return error
        except Exception as error:  # whatever one recording does, the others are still analysed
            return InputError(f"could not be analysed: {type(error).__name__}: {error}", self.found.paths[0])

    def fingerprint(self, options: str) -> str:
        """Of the timings as they were read, and of each audio file's size and times of change."""
        found = self.found
        audio = [Path(track.path) for track in found.talk.tracks] if found.talk else found.paths
        with naming(found.paths[0]):
            stamps = [
                (str(path.absolute()), (s := path.stat()).st_size, s.st_mtime_ns, s.st_ctime_ns) for path in audio
            ]
        timings = Activity.of(found.talk) if found.talk else found.regions and list(found.regions.of(found.name) or ())
        place = str(self.folder.absolute()) if audio else ""  # the report's links lead from there
        return hashlib.sha256(
            msgspec.json.encode([options, found.name, found.names, timings, ascii((stamps, place))])
        ).hexdigest()

    @property
    def _marker(self) -> Path:
        return self.folder / RECEIPTS / "batch"

    def is_done(self, fingerprint: str) -> bool:
        marked = self._marker.is_file() and self._marker.read_bytes() == fingerprint.encode()
        return marked and all((self.folder / name).is_file() for name in FILES)

    def store(self, files: dict[str, str], fingerprint: str) -> None:
        """The marker goes first and comes back last, so a folder that has one is whole."""
        with naming(self.folder):
            for leftover in (self._marker, *self._marker.parent.glob("*.partial")):
                leftover.unlink(missing_ok=True)
            write_files([(self.folder / name, text) for name, text in files.items()], self.found.paths)
            self._marker.write_text(fingerprint)
