"""Refuse a job that cannot fit, before anything large is allocated."""

from collections.abc import Iterator
from pathlib import Path

import psutil

from nngp_core._errors import TooLargeError
from nngp_core._runtime import threads

_NOT_WORTH_ASKING = 2**25
# The address space that a thread maps once it works: its stack, its heap and BLAS's buffers.
_MAPPED_PER_THREAD = 2**27
_MEMBERSHIP = Path("/proc/self/cgroup")
_CGROUPS = Path("/sys/fs/cgroup")


def available() -> int:
    """Return the bytes that this process can still allocate, within a container's or `ulimit`."""
    free = int(psutil.virtual_memory().available)
    return max(0, min([free, *_room_in_cgroups(), *_room_under_ulimit()]))


def fits(size: float) -> bool:
    """Return whether `size` bytes are free."""
    return size <= _NOT_WORTH_ASKING or size <= available()


def require(size: float, what: str, advice: str) -> None:
    """Raise unless `size` bytes are free; the message says `what` needs them and gives `advice`."""
    if not fits(size):
        needed, free = describe(size), describe(available())
        raise TooLargeError(f"{what} needs {needed} of memory but {free} is available; {advice}")


def describe(size: float) -> str:
    """Return a number of bytes as people write it: '8 TB'."""
    for unit in ("bytes", "kB", "MB", "GB", "TB"):
        if size < 999.5:
            return f"{size:.3g} {unit}"
        size /= 1000
    return f"{size:.3g} PB"


def _room_under_ulimit() -> Iterator[int]:
    """Yield what is left under `ulimit -v` and `ulimit -d`, on the systems that enforce them."""
    if not hasattr(psutil, "RLIMIT_AS"):
        return
    process = psutil.Process()
    for kind, field in ((psutil.RLIMIT_AS, "vms"), (psutil.RLIMIT_DATA, "data")):
        if (limit := process.rlimit(kind)[0]) != psutil.RLIM_INFINITY:
            used = getattr(process.memory_info(), field)
            yield limit - used - _MAPPED_PER_THREAD * (threads.workers() + 1)


def _room_in_cgroups() -> Iterator[int]:
    """Yield what is left under the limit of this process's cgroup and of each one above it."""
    try:
        memberships = [line.split(":", 2) for line in _MEMBERSHIP.read_text().splitlines()]
    except OSError:  # Not Linux.
        return
    for _, controllers, path in memberships:
        if not controllers:
            root, names = _CGROUPS, ("memory.max", "memory.current", "")
        elif "memory" in controllers.split(","):
            root = _CGROUPS / "memory"
            names = ("memory.limit_in_bytes", "memory.usage_in_bytes", "total_")
        else:
            continue
        # A container may be told its path on the host while its own group is mounted as the root.
        group = Path(path.lstrip("/"))
        for level in (group, *group.parents):
            if (room := _room(root / level, *names)) is not None:
                yield room


def _room(group: Path, limit: str, usage: str, prefix: str) -> int | None:
    try:
        room = int((group / limit).read_text()) - int((group / usage).read_text())
    except (OSError, ValueError):  # No such group, or a limit of "max".
        return None
    try:
        counters = dict(line.split() for line in (group / "memory.stat").read_text().splitlines())
    except OSError:
        return room
    # Usage counts cached files, which are given up on demand.
    return room + sum(int(counters.get(f"{prefix}{age}_file", 0)) for age in ("active", "inactive"))
