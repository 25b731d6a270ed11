"""Watch long work, and stop it.

    with progress.watch(lambda fraction, label: print(f"{label}: {fraction:.0%}")):
        gp.condition(x, y)

The callback runs on the thread that called `watch`. An exception raised in it abandons the work
and reaches the caller.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from typing import NamedTuple

__all__ = ["part", "report", "watch"]


class _Span(NamedTuple):
    """The stretch of the whole job that the running code stands for."""

    callback: Callable[[float, str], object]
    start: float
    length: float
    label: str


_current: ContextVar[_Span | None] = ContextVar("progress", default=None)


@contextmanager
def _within(span: _Span | None) -> Iterator[None]:
    token = _current.set(span)
    try:
        yield
    finally:
        _current.reset(token)


@contextmanager
def watch(callback: Callable[[float, str], object]) -> Iterator[None]:
    """Call `callback(fraction, label)` as the work inside the block advances from 0 to 1."""
    with _within(_Span(callback, 0.0, 1.0, "")):
        yield


@contextmanager
def part(start: float, stop: float, label: str = "") -> Iterator[None]:
    """Count the work inside the block as the stretch from `start` to `stop` of the job around it.

    The outermost label wins: a kernel computed while tuning is reported as tuning.
    """
    span = _current.get()
    if span is not None:
        begin = span.start + start * span.length
        span = _Span(span.callback, begin, (stop - start) * span.length, span.label or label)
    with _within(span):
        report(0.0)
        yield


def report(fraction: float) -> None:
    """Tell the watcher, if there is one, that this share of the current part is done."""
    if (span := _current.get()) is not None:
        span.callback(span.start + fraction * span.length, span.label)
