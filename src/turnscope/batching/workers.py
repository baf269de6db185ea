"""Running jobs here, in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from contextvars import Context
from typing import TYPE_CHECKING

from turnscope.batching.jobs import Files, Job
from turnscope.core.errors import InputError, quoted

if TYPE_CHECKING:
    from distributed import Client

type Outcome = tuple[Job, Files | InputError]
type _Pending = Future[Files | InputError]

_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_JOBS_AHEAD_PER_WORKER = 2
_SPARE_CLUSTER_JOBS = 16  # for workers that join later
_PARENT_CHECK_SECONDS = 0.5
_CONNECT_SECONDS = 10
_STALL_SECONDS = 1
NO_WORKER_SECONDS = 15
_DIED = "the process that analysed it died, perhaps for lack of memory"


def locally(jobs: Sequence[Job], processes: int | None) -> Iterator[Outcome]:
    """By default a process for each core that this one may use."""
    # A decoder can take its process with it, so audio is analysed in this one only if no other work could be lost.
    has_audio = any(job.recording.conversation is None for job in jobs)
    if len(jobs) < 2 or (processes == 1 and not has_audio):
        yield from ((job, Context().run(job.run)) for job in jobs)  # a job's own progress would hide the batch's
        return
    from loky import cpu_count

    waiting = deque(jobs)
    while waiting:
        suspects = list[Job]()
        yield from _in_pool(waiting, min(processes or cpu_count(), len(waiting)), suspects)
        # A dead process takes the pool with it. Alone, each job that was under way shows whether it was the cause.
        for job in suspects:
            lost_again = list[Job]()
            yield from _in_pool(deque([job]), 1, lost_again)
            if lost_again:
                yield job, job.failure(_DIED)


def _in_pool(waiting: deque[Job], processes: int, lost: list[Job]) -> Iterator[Outcome]:
    """Takes jobs from `waiting` until none is left or the pool breaks, and adds those that it broke under to `lost`."""
    from loky import ProcessPoolExecutor

    pool = ProcessPoolExecutor(processes, env=_ONE_THREAD, initializer=_die_with, initargs=(os.getpid(),))
    try:
        for job, future in _completed(pool, waiting, _JOBS_AHEAD_PER_WORKER * processes):
            if isinstance(future.exception(), BrokenExecutor):
                lost.append(job)
            else:
                yield job, _outcome(job, future)
    finally:
        pool.shutdown(kill_workers=bool(waiting or lost))


def _outcome(job: Job, future: _Pending) -> Files | InputError:
    error = future.exception()
    return job.failure(f"a worker could not analyse it: {type(error).__name__}: {error}") if error else future.result()


def _die_with(parent: int) -> None:
    """End this worker when the batch's own process is gone, as after a kill."""

    def watch() -> None:
        while os.getppid() == parent:
            time.sleep(_PARENT_CHECK_SECONDS)
        os._exit(1)

    if os.getppid() == parent:  # a launcher may stand between them, as on Windows
        threading.Thread(target=watch, daemon=True).start()


def on_cluster(jobs: Sequence[Job], scheduler: str) -> Iterator[Outcome]:
    """The scheduler gives a lost worker's jobs to the others."""
    from distributed import Client
    from distributed.comm.addressing import get_address_host_port

    try:
        get_address_host_port(scheduler)  # a client that fails on a malformed address takes 20 s to close
        client = Client(scheduler, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"no Dask scheduler answers at {quoted(scheduler, 200)} ({error})") from None
    with client:
        _check_versions(client)
        ahead = _JOBS_AHEAD_PER_WORKER * sum(client.nthreads().values()) + _SPARE_CLUSTER_JOBS
        executor = client.get_executor(pure=False)
        try:
            for job, future in _completed(executor, deque(jobs), ahead, on_stall=_WorkerWatch(client)):
                yield job, _outcome(job, future)
        except CancelledError:
            raise InputError("the cluster was lost; run the same command again to go on") from None


def _check_versions(client: Client) -> None:
    def version() -> str:  # a local function is sent whole, so it runs on a worker without turnscope too
        try:
            from turnscope import __version__
        except ImportError:
            return "no turnscope"
        return f"turnscope {__version__}"

    for address, theirs in client.run(version).items():
        if theirs != version():
            raise InputError(f"the worker at {address} has {theirs}; install {version()} there, as on this machine")


class _WorkerWatch:
    """Ends a batch whose cluster stays without workers. One that scales up when work arrives has time to do so."""

    def __init__(self, client: Client) -> None:
        self._client = client
        self._last_seen = time.monotonic()

    def __call__(self) -> None:
        if self._client.nthreads():
            self._last_seen = time.monotonic()
        elif time.monotonic() - self._last_seen > NO_WORKER_SECONDS:
            cause = f"the Dask cluster has had no workers for {NO_WORKER_SECONDS} s"
            raise InputError(f"{cause}; start some, and run the same command again to go on")


def _completed(
    executor: Executor, waiting: deque[Job], ahead: int, on_stall: Callable[[], None] | None = None
) -> Iterator[tuple[Job, _Pending]]:
    """Only a few are submitted at a time, so that results cannot pile up in memory. A broken pool ends it."""
    running: dict[_Pending, Job] = {}
    while True:
        with suppress(BrokenExecutor):
            while waiting and len(running) < ahead:
                future = executor.submit(Job.run, waiting[0])
                running[future] = waiting.popleft()
        if not running:
            return
        done, _ = wait(running, _STALL_SECONDS, FIRST_COMPLETED)
        if on_stall and not done:
            on_stall()
        for future in done:
            yield running.pop(future), future
