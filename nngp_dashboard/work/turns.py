"""Let quick pages go first.

Python runs one thread at a time, and a quick page loses its turn at every call into NumPy if a
long one is running beside it. So a run that has had its time pauses for those that have not.
"""

import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

# Seconds: how long a run counts as quick, the longest pause, and the least work between pauses.
_QUICK, _LONGEST_PAUSE, _SHORTEST_TURN = 0.08, 0.25, 0.01

_quick_until: dict[object, float] = {}
_ended = threading.Condition()


@contextmanager
def taken() -> Iterator[Callable[[], None]]:
    """Count the block as a run, and yield a function for it to call wherever it could pause."""
    ticket, turn_ends = object(), time.monotonic() + _QUICK

    def give_way() -> None:
        nonlocal turn_ends
        if time.monotonic() > turn_ends:
            _pause()
            turn_ends = time.monotonic() + _SHORTEST_TURN

    with _ended:
        _quick_until[ticket] = turn_ends
    try:
        yield give_way
    finally:
        with _ended:
            del _quick_until[ticket]
            _ended.notify_all()


def _pause() -> None:
    """Wait until no run is quick."""
    limit = time.monotonic() + _LONGEST_PAUSE
    with _ended:
        while (left := min(limit, max(_quick_until.values())) - time.monotonic()) > 0:
            _ended.wait(left)
