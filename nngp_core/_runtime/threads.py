"""One thread pool for the whole process, lent to one caller at a time.

It has a thread for each usable core; `OMP_NUM_THREADS` lowers that, as it does for BLAS. A caller
that finds it in use works on its own thread, and so never waits for another's tasks.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

import numba

from nngp_core import progress
from nngp_core._runtime import blas

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_THREAD_NAME = "nngp-worker"
#: Seconds between reports while a task runs, at each of which a watcher may abandon the job.
HEARTBEAT = 0.2
# Read now, as a local Dask cluster later sets it to 1 in this process, for its workers to inherit.
_WANTED = os.environ.get("OMP_NUM_THREADS", "")


def workers() -> int:
    """Return the number of threads in the pool."""
    cores = int(vars(numba.config)["NUMBA_DEFAULT_NUM_THREADS"])  # Those that this process may use.
    return max(1, min(cores, int(_WANTED))) if _WANTED.isdecimal() else cores


@cache
def _pool() -> tuple[ThreadPoolExecutor, threading.Lock]:
    return ThreadPoolExecutor(workers(), _THREAD_NAME), threading.Lock()


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run(
    task: Callable[[_Item], _Result], items: Sequence[_Item], *, threaded: bool = True
) -> list[_Result]:
    """Return `task(item)` for each item, in order, and report progress.

    Pass `threaded=False` for work so small that handing it over would cost more than it saves.
    """
    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if not threaded or nested or min(len(items), workers()) <= 1:
        return _run_here(task, items)
    pool, lent = _pool()
    with blas.single_threaded():
        if not lent.acquire(blocking=False):
            return _run_here(task, items)
        try:
            return _run_on_pool(pool, task, items)
        finally:
            lent.release()


def _run_here(task: Callable[[_Item], _Result], items: Sequence[_Item]) -> list[_Result]:
    return [task(item) for item in progress.steps(items)]


def _run_on_pool(
    pool: ThreadPoolExecutor, task: Callable[[_Item], _Result], items: Sequence[_Item]
) -> list[_Result]:
    results: list[_Result] = []
    queued: deque[Future[_Result]] = deque()
    abandoned, reporting = threading.Event(), threading.Lock()

    def follow_the_caller(_fraction: float, _label: str) -> None:
        # A watcher that keeps the caller waiting holds its tasks still too.
        with reporting:
            if abandoned.is_set():
                raise CancelledError

    def guarded(item: _Item) -> _Result:
        with progress.watch(follow_the_caller):
            return task(item)

    def report() -> None:
        with reporting:
            progress.report(len(results) / len(items))

    def collect_oldest() -> None:
        while not wait([queued[0]], timeout=HEARTBEAT).done:
            report()
        results.append(queued.popleft().result())
        report()

    try:
        for item in items:
            queued.append(pool.submit(guarded, item))
            if len(queued) >= 4 * workers():  # There may be millions.
                collect_oldest()
        while queued:
            collect_oldest()
    finally:
        abandoned.set()
        wait([future for future in queued if not future.cancel()])
    return results
