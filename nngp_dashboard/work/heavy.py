"""Long jobs. A page says what one will cost, and the queue in `turns.py` decides."""

from collections.abc import Iterator
from contextlib import contextmanager

from nngp_core import progress
from nngp_dashboard.work import turns


@contextmanager
def job(label: str, seconds: float, *, limited: bool = True) -> Iterator[None]:
    """Run a block that will take about so many `seconds` on one core, under a progress label.

    It waits for jobs of its own size that came first, and pauses for smaller ones. Use it inside a
    cached function, so that a known result waits for nobody, and never around a `yield`.
    A job that has limits of its own, and so is not `limited` here, frees its picture from ours.
    """
    turns.expect(seconds, limited=limited)
    with progress.part(0, 1, label):
        yield
