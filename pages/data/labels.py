"""Shorten a user's names for a figure or a small table."""

import re
from collections.abc import Sequence
from itertools import takewhile


def shorten(text: str, letters: int) -> str:
    """Keep both ends of a long name: labels often differ only in one of them."""
    half = letters // 2
    return text if len(text) <= letters else f"{text[:half]}…{text[half + 1 - letters :]}"


def apart(names: Sequence[str], letters: int) -> list[str]:
    """Shorten different names so that they stay different, with more letters if it takes them."""
    short = [shorten(name, letters) for name in names]
    if len(set(short)) == len(set(names)):
        return short
    # Those that now look alike show the part in which they differ.
    for index, name in enumerate(names):
        twins = [other for other in names if shorten(other, letters) == shorten(name, letters)]
        if len(twins) > 1:
            start = _shared(twins)
            end = len(name) - _shared([twin[start:][::-1] for twin in twins])
            short[index] = (
                "…" * (start > 0) + shorten(name[start:end], letters) + "…" * (end < len(name))
            )
    return short if len(set(short)) == len(set(names)) else apart(names, letters + 4)


def _shared(names: Sequence[str]) -> int:
    """Return how many letters all names begin with, less the start of a word that goes on."""
    same = takewhile(lambda found: len(set(found)) == 1, zip(*names, strict=False))
    return len(re.sub(r"[^\W_]{0,4}$", "", "".join(found[0] for found in same), count=1))
