"""The order in which visitors' pictures are computed: first pictures, first experiments, the rest.

Python runs one thread at a time, so pictures that were computed together would all be as late as
the last. Here they stand in lines. Each line is served in order of arrival, and pauses while an
earlier line is served. A picture that outlasts its line's allowance goes to the back of the next,
so a wrong estimate holds nobody up. Work can be paused only where it reports progress; if it
overstays without a report, the others go on beside it.
"""

import math
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from time import monotonic

#: Seconds of work that a picture gets in each line.
ALLOWANCES = (0.04, 0.15, 0.3, 0.8, 3.0, 30.0)
# A run's first picture starts in line 0, its first experiment here, and each better one here.
_EXPERIMENT, _REFINEMENT = 2, 3
# So that no line starves, a long pause earns a while in which only first pictures go first.
# A visitor who already has a rough experiment is owed less.
_LONGEST_PAUSE, _OWED, _OWED_TO_REFINE = 1.0, 0.1, 0.01
# Work that is expected to take longer than this is announced.
_NOTICEABLE = 0.05
_GLANCE = 0.25


class TooLongError(Exception):
    """A picture has used up the last allowance. It is no Refusal, which a page might remember."""


class AbandonedError(Exception):
    """Nobody wants a picture any more."""


@dataclass(eq=False)
class _Run:
    #: Told what the run waits for, if for anything, before long work and while it stands still.
    waiting: Callable[[str], None]
    limited: bool = True
    line: int = 0
    #: The line in which its present picture starts.
    start: int = 0
    #: When its allowance ends. The clock stops while it stands still.
    ends: float = math.inf
    owed_until: float = 0.0
    has_delivered: bool = False
    called: threading.Event = field(default_factory=threading.Event)


_lines: tuple[list[_Run], ...] = tuple([] for _ in ALLOWANCES)
_lock = threading.Lock()
_current: ContextVar[_Run] = ContextVar("turn")


@contextmanager
def taken(waiting: Callable[[str], None]) -> Iterator[None]:
    """Run a block in its turn. `waiting` may raise to give up."""
    run = _Run(waiting)
    token = _current.set(run)
    try:
        _join(run, 0)
        yield
    finally:
        _current.reset(token)
        _leave(run)


def delivered(*, refining: bool = False) -> None:
    """Note that a picture is complete. Further work is for an experiment, or is `refining` one."""
    run = _current.get()
    run.has_delivered, run.start = True, _REFINEMENT if refining else _EXPERIMENT


def expect(seconds: float, *, limited: bool = True) -> None:
    """Go straight to the line for work of about so many seconds."""
    if (run := _current.get(None)) is None:
        return
    run.limited &= limited
    if seconds > _NOTICEABLE:
        run.waiting("")
    now_in = run.start if run.has_delivered else run.line
    last = len(_lines) - 1
    line = next((line for line in range(now_in, last) if seconds <= ALLOWANCES[line]), last)
    if run.has_delivered or line != run.line:
        _join(run, line)


def give_way() -> None:
    """Stand still while anybody should go first. Call it wherever work can pause."""
    run = _current.get()
    if run.has_delivered:
        _join(run, run.start)
    elif (left := run.ends - monotonic()) > 0 or not (run.limited or _has_next(run)):
        if any(_lines[: run.line]):
            _stand(run, left)
    elif _has_next(run):
        _join(run, run.line + 1)
    else:
        raise TooLongError


def wait_for(event: threading.Event, reason: str) -> None:
    """Wait for other work, out of line, because that work may be behind this run."""
    if (run := _current.get(None)) is None:
        event.wait()
        return
    _leave(run)
    run.waiting(reason)
    while not event.wait(_GLANCE):
        run.waiting(reason)
    _join(run, run.start)


def _has_next(run: _Run) -> bool:
    return run.line + 1 < len(_lines)


def _join(run: _Run, line: int) -> None:
    _leave(run)
    with _lock:
        run.line, run.ends, run.has_delivered = line, math.inf, False
        _lines[line].append(run)
    _stand(run, ALLOWANCES[line])


def _leave(run: _Run) -> None:
    with _lock:
        if run in _lines[run.line]:
            _lines[run.line].remove(run)
        for line in _lines:
            for first in _in_time(line)[:1]:
                first.called.set()


def _stand(run: _Run, seconds_left: float) -> None:
    """Return when nobody is ahead, with so much of the allowance left."""
    paused = monotonic()
    if seconds_left > 0:
        run.ends = math.inf
    while True:
        with _lock:
            run.called.clear()
            line, now = _lines[run.line], monotonic()
            ahead = _in_time(line[: line.index(run)])
            if ahead:
                paused = now
            elif now - paused > _LONGEST_PAUSE:
                run.owed_until = now + (_OWED_TO_REFINE if run.start == _REFINEMENT else _OWED)
            earlier = _lines[: min(run.line, _EXPERIMENT) if now < run.owed_until else run.line]
            before = ahead + [other for line in earlier for other in _in_time(line)]
        if not before:
            run.ends = monotonic() + seconds_left
            return
        jobs = "one job" if len(ahead) == 1 else f"{len(ahead)} jobs"
        run.waiting(f"waiting for {jobs} ahead of yours" if ahead else "")
        # Only the first in a line watches the other lines: a crowd that woke for each would cost.
        soonest = min(other.ends for other in ahead or before) - monotonic()
        run.called.wait(min(soonest, _GLANCE))


def _in_time(line: list[_Run]) -> list[_Run]:
    now = monotonic()
    return [run for run in line if run.ends > now]
