"""The products and panels of `tiles`, on the workers of a Dask cluster if there is a client.

Workers keep nothing between jobs, and data reaches them as tasks rather than by `scatter`.
So the scheduler can redo whatever a lost worker held, and a new worker joins in at once.
"""

import math
import operator
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, Self

import numpy as np

from nngp_core import progress
from nngp_core._runtime.cutting import spans, tile_spans
from nngp_core.kernels.base import Kernel
from nngp_core.solvers import tiles
from nngp_core.typing import Array

if TYPE_CHECKING:
    from distributed import Client, Future

_LONGEST_SIDE = 8 * tiles.SIDE
# Dask warns about messages above 10 MB.
_LARGEST_PIECE = 8e6
# A task also pairs each of its images with itself, which should be a small part of its work.
_FEWEST_IMAGES = 32
_TASKS_PER_THREAD = 4
_POLL_SECONDS = 0.25
_ANSWER_SECONDS = 2.0
_PATIENCE_SECONDS = 60.0


class WithClient:
    """A solver whose `client`, if it has one, stays in this process."""

    client: "Client | None"

    def __post_init__(self) -> None:
        if self.client is not None and not hasattr(self.client, "nthreads"):
            raise TypeError(f"client must be a distributed.Client, not {self.client!r}")

    def __getstate__(self) -> dict[str, object]:
        return {**vars(self), "client": None}

    # A copy, such as scikit-learn's `clone` makes, keeps its cluster.
    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: object) -> Self:
        return self


def multiply(
    client: "Client | None", kernel: Kernel, x: Array, x2: Array | None, right: Array
) -> Array:
    """Return k(x, x2) right; without `x2`, k(x, x) right from one triangle."""
    if client is None:
        return tiles.multiply(kernel, x, x2, right)[0]
    other, result = x if x2 is None else x2, np.zeros((len(x), right.shape[1]))
    with _job(client) as job:
        side = _side(len(x) * len(other), x, right[0].nbytes, job.threads)
        pairs = tile_spans(len(x), None if x2 is None else len(x2), side)

        def task(rows: slice, columns: slice) -> tuple[Any, ...]:
            diagonal = x2 is None and rows == columns
            inputs = job.piece(x, rows), None if diagonal else job.piece(other, columns)
            left = job.piece(right, rows) if x2 is None and not diagonal else None
            return tiles.multiply, kernel, *inputs, job.piece(right, columns), left

        for rows, columns, (direct, mirrored) in job.results(task, pairs):
            result[rows] += direct
            if mirrored is not None:
                result[columns] += mirrored
    return result


def panel(client: "Client | None", kernel: Kernel, x: Array, new: slice) -> Array:
    """Return a run of the columns of k(x, x), from the top row down to the diagonal."""
    if client is None:
        return tiles.panel(kernel, x, new)
    result = np.empty((new.stop, new.stop - new.start))
    with _job(client) as job:
        side = min(_side(result.size, x, 0, job.threads), tiles.SIDE)
        old, runs = spans(new.start, side), spans(new.stop, side, start=new.start)
        pairs = [(rows, run) for k, run in enumerate(runs) for rows in old + runs[: k + 1]]

        def task(rows: slice, columns: slice) -> tuple[Any, ...]:
            others = None if rows == columns else job.piece(x, columns)
            return operator.call, kernel, job.piece(x, rows), others

        for rows, columns, tile in job.results(task, pairs):
            result[rows, columns.start - new.start : columns.stop - new.start] = tile
            if rows.start >= new.start:
                result[columns, rows.start - new.start : rows.stop - new.start] = tile.T
    return result


class _Job:
    """The tasks of one product or one panel."""

    def __init__(self, client: "Client") -> None:
        self._client = client
        self._pieces: dict[tuple[int, int], Future[Any]] = {}
        self._pending: deque[Future[Any]] = deque()

    @cached_property
    def threads(self) -> int:
        """The number of threads to keep busy."""
        return max(1, _threads(self._client))

    def piece(self, array: Array, run: slice) -> "Future[Any]":
        """Return `array[run]` as it is on the cluster, where it is sent once."""
        if (key := (id(array), run.start)) not in self._pieces:
            self._pieces[key] = self._client.submit(np.asarray, array[run], pure=False)
        return self._pieces[key]

    def results(
        self, task: Callable[[slice, slice], tuple[Any, ...]], pairs: Sequence[tuple[slice, slice]]
    ) -> Iterator[tuple[slice, slice, Any]]:
        """Yield each tile with the result of its task: a function, and then the arguments."""
        # A bounded queue, read in order: results neither pile up nor depend on timing.
        pending, ahead = self._pending, 2 * _TASKS_PER_THREAD * self.threads
        for done, (rows, columns) in enumerate(pairs):
            for pair in pairs[done + len(pending) : done + ahead]:
                pending.append(self._client.submit(*task(*pair), pure=False))
            result = _wait(self._client, pending[0], done / len(pairs))
            pending.popleft().release()
            yield rows, columns, result
        progress.report(1.0)

    def release(self) -> None:
        """Let the cluster forget the job."""
        for future in (*self._pending, *self._pieces.values()):
            future.release()


@contextmanager
def _job(client: "Client") -> Iterator[_Job]:
    if client.status in ("closing", "closed"):
        raise ConnectionError(
            "the Dask client is closed; predict while it is open, or pickle and unpickle the "
            "posterior to make it compute locally"
        )
    address, job = getattr(client.scheduler, "address", "its address"), _Job(client)
    try:
        yield job
    except Exception as error:
        # Dask has several errors for this, according to the call that it interrupts.
        if client.status == "running":
            raise
        raise ConnectionError(
            f"the Dask scheduler at {address} has stopped answering; restart it and run again"
        ) from error
    finally:
        # Not left to the garbage collector: a traceback keeps the job, and its tasks, alive.
        job.release()


def _threads(client: "Client") -> int:
    """Return how many threads the workers have, without waiting for a scheduler that is gone."""
    if client.status != "running":
        raise ConnectionError(f"the client is {client.status}")
    try:
        return int(sum(client.nthreads(callback_timeout=_ANSWER_SECONDS).values()))
    except TimeoutError:
        return 0


def _side(entries: int, x: Array, bytes_per_row: int, threads: int) -> int:
    """Return the side of blocks that dwarf a task's overhead and still keep every thread busy."""
    even = math.sqrt(entries / (2 * _TASKS_PER_THREAD * threads))
    side = min(_LONGEST_SIDE, even, _LARGEST_PIECE / max(x[0].nbytes, bytes_per_row))
    if x.ndim > 2:  # An entry takes up to milliseconds, and the last task keeps the others waiting.
        return max(int(side) // 2, _FEWEST_IMAGES)
    return tiles.SIDE * max(1, int(side // tiles.SIDE))


def _wait(client: "Client", future: "Future[Any]", fraction: float) -> Any:
    """Wait for a result, while letting a watcher stop the work and noticing an empty cluster."""
    # `result` itself cannot poll: its timeout would break off a tile that is on its way.
    last_seen, done = time.monotonic(), threading.Event()
    future.add_done_callback(lambda _: done.set())
    while True:
        progress.report(fraction)
        try:
            if done.wait(_POLL_SECONDS):
                return future.result(timeout=_PATIENCE_SECONDS)
        except TimeoutError:
            if future.status == "error":
                raise
        except CancelledError as error:
            raise ConnectionError(f"the Dask scheduler dropped the work: {error}") from error
        if _threads(client):
            last_seen = time.monotonic()
        elif time.monotonic() - last_seen > _PATIENCE_SECONDS:
            raise ConnectionError(
                f"the Dask cluster has had no workers for {_PATIENCE_SECONDS:g} s; start some"
            )
