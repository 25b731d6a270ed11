"""Refuse a job that cannot fit, before anything large is allocated."""

import psutil

from nngp_core._errors import TooLargeError

_NOT_WORTH_ASKING = 2**25


def available() -> int:
    """Return the bytes that this process can still allocate."""
    return int(psutil.virtual_memory().available)


def require(size: float, what: str, advice: str) -> None:
    """Raise unless `size` bytes are free; the message says `what` needs them and gives `advice`."""
    if size > _NOT_WORTH_ASKING and size > (free := available()):
        raise TooLargeError(
            f"{what} needs {describe(size)} of memory but {describe(free)} is available; {advice}"
        )


def describe(size: float) -> str:
    """Return a number of bytes as people write it: '8 TB'."""
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"
