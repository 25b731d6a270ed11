"""Long work: show its progress, abandon it when it is no longer wanted, and take turns.

Streamlit ends a run, by an exception, at its first call after a control has moved or the visitor
has left. Drawing the progress bar is such a call, so work that reports progress can be abandoned.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

from nngp_core import progress
from nngp_dashboard import browser, escape, visit
from nngp_dashboard.work import turns

_PATIENCE = 0.4
_REDRAW = 0.15

_line: list[object] = []
_moved = threading.Condition()


@contextmanager
def watching() -> Iterator[None]:
    """Show a bar for any work in the block that reports progress and outlasts a blink."""
    slot = visit.current.get().status.empty()
    due = time.monotonic() + _PATIENCE

    def draw(fraction: float, label: str) -> None:
        nonlocal due
        turns.give_way()
        if (now := time.monotonic()) >= due:
            due = now + _REDRAW
            slot.progress(min(max(fraction, 0.0), 1.0), escape.markdown(label or "Computing"))

    with turns.taken(), progress.watch(draw):
        yield
    slot.empty()


@contextmanager
def job(label: str) -> Iterator[None]:
    """Run the block when no other visitor's job is running, first come first served.

    Use it inside a cached function, so that a known result waits for nobody. Jobs do not nest.
    """
    _release_browser()
    turns.step_back()
    ticket = object()
    with _moved:
        _line.append(ticket)
    try:
        while ahead := _wait(ticket):
            jobs = "one job" if ahead == 1 else f"{ahead} jobs"
            _say(f"{label}: waiting for {jobs} ahead of yours")
        with progress.part(0, 1, label):
            yield
    finally:
        with _moved:
            _line.remove(ticket)
            _moved.notify_all()


def wait_for(event: threading.Event, label: str) -> None:
    """Wait for another visitor's work. If that takes a while, say so, and be ready to give up."""
    if not event.wait(_REDRAW):
        _release_browser()
        while not event.wait(_REDRAW):
            _say(label)


def _release_browser() -> None:
    """Let the browser send its next change now, which would end this run."""
    # Outside a page, as in a test or a benchmark, there is no browser to tell.
    if (run := visit.current.get(None)) is not None:
        with run.status:
            browser.mount("release", edit=run.edit)


def _say(label: str) -> None:
    with progress.part(0, 0, label):
        pass


def _wait(ticket: object) -> int:
    """Wait a moment for the ticket's turn, and return how many are still ahead of it."""
    with _moved:
        _moved.wait_for(lambda: _line[0] is ticket, _REDRAW)
        return _line.index(ticket)
