"""Know when Numba is compiling, so that a page that stands still can say why."""

# Compilations under way, which nest. Code loaded from the cache raises no event.
_under_way: list[object] = []


def watch() -> None:
    """Listen to Numba from now on."""
    from numba.core import event

    class Listener(event.Listener):
        def on_start(self, compilation: object) -> None:
            _under_way.append(compilation)

        def on_end(self, _: object) -> None:
            _under_way.pop()

    event.register("numba:compile", Listener())


def now() -> bool:
    """Return whether any thread is compiling."""
    return bool(_under_way)
