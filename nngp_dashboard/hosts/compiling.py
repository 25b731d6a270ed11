"""Know when Numba is compiling, so that a page that stands still can say why."""

import threading

_began = threading.Event()
# Compilations under way, which nest. Code loaded from the cache raises no event.
_under_way: list[object] = []


def watch() -> None:
    """Listen to Numba from now on."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, compilation: object) -> None:
            _under_way.append(compilation)
            _began.set()

        def on_end(self, _: object) -> None:
            _under_way.pop()

    event.register("numba:compile", Listener())


def ever() -> bool:
    """Return whether this process has had to compile anything."""
    return _began.is_set()


def now() -> bool:
    """Return whether any thread is compiling."""
    return bool(_under_way)
