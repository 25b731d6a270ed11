"""Know when Numba is compiling, so that a page that stands still can say why."""

from numba.core import event


class _Counter(event.Listener):
    """Counts compilations under way, which nest. Code loaded from the cache raises no event."""

    depth = 0

    def on_start(self, _: object) -> None:
        self.depth += 1

    def on_end(self, _: object) -> None:
        self.depth -= 1


_counter = _Counter()
event.register("numba:compile", _counter)


def now() -> bool:
    """Return whether any thread is compiling."""
    return _counter.depth > 0
