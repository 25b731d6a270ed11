"""Run pages one after another, and let quick ones go before long ones.

Python runs one thread at a time, and a page loses its turn at every call into NumPy if another is
running beside it. Three pages that start together would all be as late as the last. So each run has
the server to itself for a moment, in order of arrival, and after that it pauses for newcomers.
"""

import math
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass

# Seconds: a run's first turn, the longest pause after it, and the work that follows such a pause.
_FIRST_TURN, _LONGEST_PAUSE, _OWED_TURN = 0.12, 0.25, 0.03


@dataclass(eq=False)
class _Run:
    first_turn_ends: float = math.inf
    owed_turn_ends: float = 0.0


_runs: list[_Run] = []
_changed = threading.Condition()
_current: ContextVar[_Run] = ContextVar("turn")


@contextmanager
def taken() -> Iterator[None]:
    """Enter the block when every earlier run has ended or has had its first turn."""
    run = _Run()
    token = _current.set(run)
    with _changed:
        _runs.append(run)
        _wait_for(_runs[:-1])
        _end_first_turn(run, time.monotonic() + _FIRST_TURN)
    try:
        yield
    finally:
        _current.reset(token)
        with _changed:
            _runs.remove(run)
            _end_first_turn(run, 0.0)


def step_back() -> None:
    """Give up the rest of the first turn, before work that is known to be long."""
    if run := _current.get(None):
        with _changed:
            _end_first_turn(run, 0.0)


def give_way() -> None:
    """After the first turn, wait until all others have had theirs. Call it wherever work can."""
    run, now = _current.get(), time.monotonic()
    if now >= max(run.first_turn_ends, run.owed_turn_ends):
        with _changed:
            _wait_for(_runs, limit := now + _LONGEST_PAUSE)
        if (now := time.monotonic()) >= limit:
            run.owed_turn_ends = now + _OWED_TURN


def _end_first_turn(run: _Run, when: float) -> None:
    run.first_turn_ends = when
    _changed.notify_all()


def _wait_for(runs: Sequence[_Run], limit: float = math.inf) -> None:
    while True:
        last = max((run.first_turn_ends for run in runs), default=0.0)
        if (left := min(last, limit) - time.monotonic()) <= 0:
            return
        _changed.wait(min(left, _LONGEST_PAUSE))
