"""Write a file whole or not at all."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_whole(data: bytes, path: Path) -> None:
    """Put a complete file in the place of `path`, or leave that as it was."""
    if is_stream(path):
        path.write_bytes(data)
        return
    with _draft(path := path.resolve()) as draft:
        draft.write_bytes(data)
        if path.exists():
            draft.chmod(path.stat().st_mode)
        draft.replace(path)


def try_writing(path: Path) -> None:
    """Raise the OSError that `write_whole` would, as far as that is possible without a change."""
    if is_stream(path):
        return
    with _draft(path := path.resolve()) as draft:
        draft.write_bytes(b"\n")
    if path.exists():
        path.open("ab").close()  # read-only, or open in Excel


def is_stream(path: Path) -> bool:
    return path.exists() and not path.is_file()


@contextmanager
def _draft(path: Path) -> Iterator[Path]:
    # A folder, because a temporary file would keep its private permissions.
    with tempfile.TemporaryDirectory(dir=path.parent, prefix=".nngp-") as folder:
        yield Path(folder, path.name)
