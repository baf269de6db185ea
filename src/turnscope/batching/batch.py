"""The batch itself: find the recordings, analyse those that are not done, and gather the results."""

import os
from collections.abc import Sequence
from contextlib import suppress
from os import PathLike
from pathlib import Path

from turnscope.analysis.pipeline import check_audio_choice
from turnscope.batching import workers
from turnscope.batching.corpus import FILES, Batch, Entry, Skipped
from turnscope.batching.jobs import Job, Options
from turnscope.core.errors import InputError, listed, printable
from turnscope.core.progress import tracked
from turnscope.core.time import BRIDGE, ticks
from turnscope.io.annotations.timingfile import TierChoice
from turnscope.io.files import read_bytes
from turnscope.io.formats import stored
from turnscope.io.names import as_folder, distinct
from turnscope.io.output import check_writable, write_files
from turnscope.io.regions import Regions
from turnscope.io.tables.metadata import Metadata
from turnscope.labelling.explanation import chosen
from turnscope.loading.search import Search
from turnscope.report.index import Summary
from turnscope.turntaking.registry import DEFAULT, NAMES, turn_taking_model

PathIn = str | PathLike[str]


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
    bridge: float = BRIDGE,
    model: PathIn = DEFAULT,
    detector: PathIn = "neural",
    labellers: Sequence[PathIn] = (),
    audio: str = "link",
) -> Batch:
    """`analyze` every recording under `root`, each into a folder of `output`, with tables of them all and an index.

    It uses `jobs` processes, by default one a core, or the Dask cluster at `scheduler`. A recording that fails is
    listed and the others go on. One that is done, and whose input and options are unchanged, is not analysed again.
    """
    root, output = Path(root).absolute(), Path(output).absolute()
    if not root.is_dir() or root.resolve() == output.resolve():
        raise InputError("must be a folder of recordings, and the output another", root)
    if jobs is not None and (jobs < 1 or scheduler):
        raise InputError("give either a scheduler or a number of jobs, which must be at least 1")
    options = _checked(bridge, model, detector, labellers, audio)
    columns = Metadata.read(Path(metadata)) if metadata else None
    given = [Path(path) for path in (metadata, uem) if path]
    check_writable([output / name for name in FILES], given)

    choice = TierChoice.of(tiers, laughter_tiers, optional=True)
    search = Search(choice, Regions(uem, None, None), split, {path.resolve() for path in (output, *given)})
    if not (found := search.under(root)):
        raise InputError("holds no audio or timing files", root)
    choice.check_all_matched()
    folders = distinct([one.name for one in found], lambda name: as_folder(name) + "_" * (name.lower() in FILES))
    everything = [Job(one, output / folders[one.name], options) for one in found]
    outcomes, reused = _run(everything, options.fingerprint(), jobs, scheduler)

    def brief(text: object) -> str:
        """Without the folders above the batch's own."""
        return printable(str(text).replace(f"{root}{os.sep}", "").replace(f"{output.parent}{os.sep}", ""))

    entries = [
        Entry(printable(name), None, brief(one))
        if isinstance(one := outcomes[name], InputError)
        else Entry(name, folders[name])
        for name in (recording.name for recording in found)
    ]
    notes = []
    if columns:
        columns, strangers = columns.for_recordings([one.name for one in found])
        notes += [f"The metadata has recordings that are not here: {listed(strangers)}."] * bool(strangers)
    result = Batch(
        output, entries, [Skipped(brief(path), why) for path, why in search.skipped.items()], reused, tuple(notes)
    )
    summaries = [one for recording in found if isinstance(one := outcomes[recording.name], Summary)]
    write_files(
        [(output / name, text) for name, text in result.files(summaries, columns, printable(root.name)).items()], given
    )
    return result


def _checked(bridge: float, model: PathIn, detector: PathIn, labellers: Sequence[PathIn], audio: str) -> Options:
    """What would fail for every recording is refused once."""
    ticks(bridge, "bridge")
    check_audio_choice(audio)
    turn_taking_model(model)
    chosen(labellers)
    if detector != "neural":
        from turnscope.detection.registry import find_detector

        find_detector(detector)

    def placed(one: PathIn) -> str:
        return str(Path(one).absolute() if Path(one).is_file() and str(one).lower() not in NAMES else one)

    return Options(bridge, placed(model), placed(detector), tuple(map(placed, labellers)), audio)


def _run(
    jobs: list[Job], options: str, processes: int | None, scheduler: str | None
) -> tuple[dict[str, Summary | InputError], int]:
    """Each recording's outcome, and how many were done already."""
    outcomes: dict[str, Summary | InputError] = {}
    fingerprints = {}
    for job in tracked("Checking", jobs, len(jobs)):
        try:
            if job.found.problem:
                raise job.found.problem
            fingerprints[job.found.name] = job.fingerprint(options)
        except InputError as error:
            outcomes[job.found.name] = error
            continue
        with suppress(InputError):  # an analysis that no longer opens is made again
            if job.is_done(fingerprints[job.found.name]):
                path = job.folder / "analysis.json"
                outcomes[job.found.name] = stored.decode(path, read_bytes(path), Summary)
    reused = sum(isinstance(one, Summary) for one in outcomes.values())

    # The longest go first, so that no worker is left with one at the end.
    waiting = sorted(
        (job for job in jobs if job.found.name not in outcomes),
        key=lambda job: -(job.found.talk.duration if job.found.talk else 1e9),
    )
    results = workers.on_cluster(waiting, scheduler) if scheduler else workers.locally(waiting, processes)
    for job, files in tracked(f"Analysing {len(waiting)} recordings", results, len(waiting)):
        try:
            if isinstance(files, InputError):
                raise files
            job.store(files, fingerprints[job.found.name])
            outcomes[job.found.name] = stored.decode(job.folder, files["analysis.json"], Summary)
        except InputError as error:
            outcomes[job.found.name] = error
    return outcomes, reused
