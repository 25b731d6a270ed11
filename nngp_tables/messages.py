"""How notes and refusals name the user's own text. All of it is plain text, on one line."""

import math
from collections.abc import Iterable, Sequence

from nngp_core import Refusal

#: The hints that a file to predict can have for itself.
OWN_HINTS = ("sheet", "separator", "header_row", "encoding", "decimal", "dates")

_LONGEST_QUOTE = 60
_LONGEST_LIST = 6


class TableError(Refusal):
    """The table cannot be used as it is; the message says where and why.

    `hint` names the field of `Hints` that would settle the matter, if there is one.
    """

    def __init__(self, message: str, hint: str = "") -> None:
        super().__init__(message)
        self.hint = hint


def of_file_to_predict(error: TableError) -> TableError:
    """Return the same error, with "at_" before a hint that this file can have for itself."""
    return TableError(str(error), "at_" * (error.hint in OWN_HINTS) + error.hint)


def quote(value: object) -> str:
    """Return a name or a cell in quotation marks, shortened, without control characters."""
    text = str(value)
    if len(text) > _LONGEST_QUOTE:
        text = text[: _LONGEST_QUOTE - 1] + "…"
    return "“" + "".join(letter if letter.isprintable() else " " for letter in text) + "”"


def amount(value: float) -> str:
    """Return four significant digits, or all the whole ones of an everyday large number."""
    return f"{value:,.0f}" if 1e3 <= abs(value) < 1e12 else f"{value:#.4g}"


def amounts(values: Sequence[float]) -> list[str]:
    """Return numbers in one format, in which a typical one has four digits and a small one two."""
    sizes = sorted(abs(value) for value in values if 0 < abs(value) < math.inf) or [1]
    typical, small = (math.floor(math.log10(sizes[len(sizes) // part])) for part in (2, 10))
    if typical < -4 or sizes[-1] >= 1e12:
        return [f"{value:.3e}" for value in values]
    decimals = max(3 - typical, min(1 - small, 6 - typical), 0)
    return [f"{value:z.{decimals}f}" for value in values]


def listing(items: Iterable[object], longest: int = _LONGEST_LIST) -> str:
    """Return 'a, b and c', or 'a, b and 7 more'."""
    words = [str(item) for item in items]
    if len(words) > longest:
        words[longest - 1 :] = [f"{len(words) - longest + 1:,} more"]
    return " and ".join(filter(None, [", ".join(words[:-1]), words[-1]]))


def named(noun: str, items: Iterable[object]) -> str:
    """Return 'row 3' or 'rows 3, 4 and 9'."""
    items = list(items)
    return f"{noun}{'s' * (len(items) > 1)} {listing(items)}"
