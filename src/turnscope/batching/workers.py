"""Running jobs here, in local processes, or on a Dask cluster."""

import os
import threading
import time
from collections import deque
from collections.abc import Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, BrokenExecutor, CancelledError, Executor, Future, wait
from contextlib import suppress
from contextvars import Context

from turnscope.batching.jobs import Files, Job
from turnscope.core.errors import InputError, quoted

type Outcome = tuple[Job, Files | InputError]
type _Pending = Future[Files | InputError]

_ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)
_JOBS_AHEAD_PER_WORKER = 2
_SPARE_CLUSTER_JOBS = 16  # for workers that join later
_PARENT_CHECK_SECONDS = 0.5
_CONNECT_SECONDS = 10
_DIED = "the process that analysed it died, perhaps for lack of memory"


def locally(jobs: Sequence[Job], processes: int | None) -> Iterator[Outcome]:
    """By default a process for each core that this one may use."""
    if processes == 1 or len(jobs) < 2:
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
                yield job, future.result()
    finally:
        pool.shutdown(kill_workers=bool(waiting or lost))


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
        ahead = _JOBS_AHEAD_PER_WORKER * sum(client.nthreads().values()) + _SPARE_CLUSTER_JOBS
        for job, future in _completed(client.get_executor(pure=False), deque(jobs), ahead):
            try:
                yield job, future.result()
            except CancelledError:
                raise InputError("the cluster was lost; run the same command again to go on") from None
            except Exception as error:
                yield job, job.failure(f"the cluster could not analyse it: {type(error).__name__}: {error}")


def _completed(executor: Executor, waiting: deque[Job], ahead: int) -> Iterator[tuple[Job, _Pending]]:
    """Only a few are submitted at a time, so that results cannot pile up in memory. A broken pool ends it."""
    running: dict[_Pending, Job] = {}
    while True:
        with suppress(BrokenExecutor):
            while waiting and len(running) < ahead:
                future = executor.submit(Job.run, waiting[0])
                running[future] = waiting.popleft()
        if not running:
            return
        for future in wait(running, return_when=FIRST_COMPLETED).done:
            yield running.pop(future), future
