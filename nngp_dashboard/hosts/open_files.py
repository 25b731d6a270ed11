"""Make room for a class: each visitor holds two sockets, and macOS allows 256 until asked."""

import sys
from contextlib import suppress

# The most that macOS grants everywhere, though it calls its hard limit infinite.
_WANTED = 10_240


def raise_limit() -> int:
    """Let this process and its children open as many as they may, and return how many that is."""
    if sys.platform == "win32":
        return _WANTED
    import resource

    def limits() -> list[int]:
        both = resource.getrlimit(resource.RLIMIT_NOFILE)
        return [_WANTED if n == resource.RLIM_INFINITY else min(n, _WANTED) for n in both]

    soft, highest = limits()
    if soft < highest:
        with suppress(ValueError, OSError):
            hard = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
            resource.setrlimit(resource.RLIMIT_NOFILE, (highest, hard))
    return limits()[0]
