"""The batch itself: find the recordings, analyse those that are not done, and gather the results."""

import math
import os
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from os import PathLike
from pathlib import Path

from filelock import FileLock, Timeout

from turnscope.batching import workers
from turnscope.batching.corpus import Batch, Entry, Skipped
from turnscope.batching.jobs import Job, Options
from turnscope.core.errors import InputError, listed, printable
from turnscope.core.progress import tracked
from turnscope.core.time import BRIDGE_SECONDS
from turnscope.io.annotations.layout import Columns
from turnscope.io.discovery.results import BATCH_FILES
from turnscope.io.discovery.search import discover_sets
from turnscope.io.discovery.selection import Selection
from turnscope.io.files import errors_in
from turnscope.io.names import as_folder, unique_spellings
from turnscope.io.output import check_writable, write_files
from turnscope.io.receipts import RECEIPTS
from turnscope.io.tables.metadata import Metadata
from turnscope.report.index import RecordingSummary
from turnscope.turntaking.registry import DEFAULT

type PathIn = str | PathLike[str]
type Outcomes = dict[str, RecordingSummary | InputError]
"""By recording."""


def batch(
    root: PathIn,
    output: PathIn,
    *,
    jobs: int | None = None,
    scheduler: str | None = None,
    metadata: PathIn | None = None,
    uem: PathIn | None = None,
    tiers: Sequence[str] = (),
    laughter_tiers: Sequence[str] = (),
    split: str | None = None,
    bridge: float = BRIDGE_SECONDS,
    model: PathIn = DEFAULT,
    detector: PathIn = "neural",
    labellers: Sequence[PathIn] = (),
    audio: str = "link",
    names: Sequence[str] | None = None,
    channels: str | None = None,
    align: str = "auto",
    columns: Columns | None = None,
    time_unit: str | None = None,
    encoding: str | None = None,
) -> Batch:
    """Analyse every recording under a folder, each into a folder of its own, and write tables of them all.

    A recording that fails is listed, and the others go on. One that is done, and whose input and options are
    unchanged, is not analysed again.

    Args:
        root: The folder of recordings. All its subfolders are searched.
        output: The folder to write into.
        jobs: The number of local processes; by default one for each core.
        scheduler: The address of a Dask scheduler, to use in place of local processes.
        metadata: A table of your own columns, by recording or participant, to join into the tables.
        uem: A UEM file of the observed regions, or a folder of such files.
        tiers: Names or globs of the tiers that hold speech, for the files that have such tiers.
        laughter_tiers: The same for laughter.
        split: The part of a corpus to read.
        bridge: Gaps in one person's speech that are shorter than this many seconds are closed for the statistics.
        model: The turn-taking model: a name or a file.
        detector: The detector for audio: a name or a file.
        labellers: Model files that take the place of the shipped labellers for their tasks.
        audio: Whether each report has a `link` to its audio, has it embedded (`embed`), or has `none`.
        names: Names for the audio tracks of every recording, in order.
        channels: As in `detect`.
        align: As in `detect`.
        columns: As in `load_all`.
        time_unit: As in `load_all`.
        encoding: As in `load_all`.

    Returns:
        The batch, with its `recordings`, `failures` and `skipped` files.

    Examples:
        >>> ts.save(ts.simulate(3, 60, seed=0), "corpus/first.rttm")
        >>> ts.batch("corpus", "results", jobs=1).recordings
        [Entry(recording='simulated', folder='simulated', error=None)]
    """
    root = Path(root).absolute()
    output = Path(output).absolute()
    if not root.is_dir() or root.resolve() == output.resolve():
        raise InputError("must be a folder of recordings, and the output another", root)
    if jobs is not None and (jobs < 1 or scheduler):
        raise InputError("give either a scheduler or a number of jobs, which must be at least 1")
    options = Options.checked(bridge, model, detector, labellers, audio)
    own_columns = Metadata.read(Path(metadata)) if metadata else None
    side_inputs = [Path(path) for path in (metadata, uem) if path]
    selection = Selection(
        uem=uem,
        names=names,
        tiers=tiers,
        laughter_tiers=laughter_tiers,
        split=split,
        channels=channels,
        align=align,
        columns=columns,
        time_unit=time_unit,
        encoding=encoding,
    )
    check_writable([output / name for name in BATCH_FILES], side_inputs)
    (discovery,) = discover_sets([(root, selection)], every_subfolder=True, avoided=[output, *side_inputs])
    folders = unique_spellings([recording.name for recording in discovery.recordings], _folder_name)
    all_jobs = [Job.of(recording, output / folders[recording.name], options) for recording in discovery.recordings]

    with _locked(output):
        outcomes, fingerprints = _earlier_outcomes(all_jobs, options)
        reused = sum(isinstance(outcome, RecordingSummary) for outcome in outcomes.values())
        waiting = [job for job in all_jobs if job.recording.name not in outcomes]
        outcomes |= _run(waiting, fingerprints, jobs, scheduler)

        shortened = partial(_without_folders_above, root=root, output=output)
        entries = []
        summaries = []
        for recording in discovery.recordings:
            outcome = outcomes[recording.name]
            if isinstance(outcome, InputError):
                entries.append(Entry(printable(recording.name), None, shortened(outcome)))
            else:
                entries.append(Entry(recording.name, folders[recording.name]))
                summaries.append(outcome)
        notes = []
        if own_columns:
            own_columns, strangers = own_columns.for_recordings(list(folders))
            if strangers:
                notes.append(f"The metadata has recordings that are not here: {listed(strangers)}.")
        skipped = [Skipped(shortened(path), printable(detail or reason)) for path, reason, detail in discovery.left_out]
        result = Batch(output, entries, skipped, reused, tuple(notes))
        files = result.files(summaries, own_columns, printable(root.name))
        write_files([(output / name, text) for name, text in files.items()], side_inputs)
    return result


@contextmanager
def _locked(output: Path) -> Iterator[None]:
    """Keep other batches out of the folder. The system frees the lock however this process ends."""
    lock = FileLock(output / RECEIPTS / "batch.lock", blocking=False)
    with errors_in(output):
        try:
            lock.acquire()
        except Timeout:
            raise InputError("another batch is running in this folder; wait for it, or choose another output") from None
    try:
        yield
    finally:
        lock.release()


def _without_folders_above(text: object, root: Path, output: Path) -> str:
    return printable(str(text).replace(f"{root}{os.sep}", "").replace(f"{output.parent}{os.sep}", ""))


def _folder_name(recording: str) -> str:
    """A recording's folder must not take the place of one of the batch's own files."""
    folder = as_folder(recording)
    return f"{folder}_" if recording.lower() in BATCH_FILES else folder


def _earlier_outcomes(jobs: list[Job], options: Options) -> tuple[Outcomes, dict[str, str]]:
    """The outcomes that need no work, since the recording is done or cannot be read; and each job's fingerprint."""
    outcomes: Outcomes = {}
    fingerprints = {}
    options_fingerprint = options.fingerprint()
    for job in tracked("Checking", jobs, len(jobs)):
        name = job.recording.name
        if job.recording.problem:
            outcomes[name] = job.recording.problem
            continue
        try:
            fingerprints[name] = job.fingerprint(options_fingerprint)
        except InputError as error:
            outcomes[name] = error
            continue
        if summary := job.earlier_summary(fingerprints[name]):
            outcomes[name] = summary
    return outcomes, fingerprints


def _run(jobs: list[Job], fingerprints: dict[str, str], processes: int | None, scheduler: str | None) -> Outcomes:
    # The longest go first, so that no worker is left with one at the end.
    jobs = sorted(jobs, key=_expected_seconds, reverse=True)
    results = workers.on_cluster(jobs, scheduler) if scheduler else workers.locally(jobs, processes)
    outcomes: Outcomes = {}
    for job, files in tracked(f"Analysing {len(jobs)} recordings", results, len(jobs)):
        name = job.recording.name
        try:
            outcomes[name] = files if isinstance(files, InputError) else job.store(files, fingerprints[name])
        except InputError as error:
            outcomes[name] = error
    return outcomes


def _expected_seconds(job: Job) -> float:
    """Audio takes longer than any timings."""
    talk = job.recording.conversation
    return talk.duration if talk else math.inf
