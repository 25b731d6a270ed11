"""One thread pool for the whole process, however many callers there are.

It has a thread for each usable core; `OMP_NUM_THREADS` lowers that, as it does for BLAS.
"""

import os
import threading
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from functools import cache
from typing import TypeVar

from nngp_core import _blas, progress

_Item = TypeVar("_Item")
_Result = TypeVar("_Result")

_THREAD_NAME = "nngp-worker"


@cache
def workers() -> int:
    """Return the number of threads in the pool."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    wanted = os.environ.get("OMP_NUM_THREADS", "")
    return max(1, min(cores or 1, int(wanted))) if wanted.isdecimal() else cores or 1


@cache
def _pool() -> ThreadPoolExecutor:
    return ThreadPoolExecutor(workers(), _THREAD_NAME)


if hasattr(os, "register_at_fork"):  # A forked child inherits the pool but none of its threads.
    os.register_at_fork(after_in_child=_pool.cache_clear)


def run(
    task: Callable[[_Item], _Result], items: Sequence[_Item], *, threaded: bool = True
) -> list[_Result]:
    """Return `task(item)` for each item, in order, and report progress.

    Pass `threaded=False` for work so small that handing it over would cost more than it saves.
    """
    results: list[_Result] = []

    def collect(result: _Result) -> None:
        results.append(result)
        progress.report(len(results) / len(items))

    nested = threading.current_thread().name.startswith(_THREAD_NAME)
    if nested or not threaded or min(len(items), workers()) < 2:
        for index, item in enumerate(items):
            with progress.part(index / len(items), (index + 1) / len(items)):
                result = task(item)
            collect(result)
        return results

    # Few items are queued at a time, so that a long job neither starves a short one nor runs on
    # after Ctrl-C.
    queued: deque[Future[_Result]] = deque()
    with _blas.single_threaded():
        try:
            for item in items:
                queued.append(_pool().submit(task, item))
                if len(queued) >= 4 * workers():
                    collect(queued.popleft().result())
            while queued:
                collect(queued.popleft().result())
        finally:
            wait([future for future in queued if not future.cancel()])
    return results
