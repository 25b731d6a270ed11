"""The words that people write where they have no value."""

import re
from collections.abc import Collection, Iterable

from nngp_tables.reading import numerals, truths
from nngp_tables.reading.spelling import fold
from nngp_tables.reading.table import Cell, show

_ANYWHERE = (
    r"|[-–—.?]{1,3}|n[./]?a\.?|k\. ?a\.?|nan|nat|<na>|null|none|missing|\\n"
    r"|#(?:n/a|nv|div/0!|value!|wert!|ref!|name\?|num!|null!)"
)
# Among categories these are answers like any other.
_AMONG_NUMBERS = (
    r"|n[./] ?[bcdv]\.?|s[./]o\.?|unknown|not available|no data"
    r"|unbekannt|keine angabe|fehlt|inconnue?|desconocid[oa]|onbekend"
)
_FOR_A_CATEGORY = re.compile(_ANYWHERE, re.IGNORECASE)
_FOR_A_NUMBER = re.compile(_ANYWHERE + _AMONG_NUMBERS, re.IGNORECASE)


def is_missing(cell: Cell) -> bool:
    """Return whether a cell is one of the usual ways to say that there is no number."""
    return isinstance(cell, str) and _FOR_A_NUMBER.fullmatch(cell) is not None


def among_labels(labels: Collection[str]) -> set[str]:
    """Return the labels that stand for a gap.

    "None" and "-" are outcomes, as beside "mild" or "+". "NA" is one among codes such as "EU",
    and "Na" among such as "K" and "Cl".
    """
    words = {label for label in labels if not numerals.PLAIN.fullmatch(label)}
    if len(words) < len(labels) and all(map(is_missing, words)):
        return words  # among labels that are numbers, as among any numbers
    gaps = {label for label in labels if _FOR_A_CATEGORY.fullmatch(label)}
    others = set(labels) - gaps
    if _are_codes(others):
        gaps -= {"NA", "Na", "na"} if any(map(str.islower, others)) else {"NA", "Na"}
    return {label for label in gaps if label.lower() not in ("none", "-")}


def matching(cells: Iterable[Cell], words: Collection[str]) -> set[Cell]:
    """Return the cells that are one of `words`, in any case; −999.0 is the word "-999"."""
    keys = set(map(_key, words))
    return {cell for cell in set(cells) if _key(show(cell)) in keys} if keys else set()


def _are_codes(labels: Collection[str]) -> bool:
    """Beside single letters alone, as in M and F, or beside yes and no, "NA" is a gap."""
    return (
        all(re.fullmatch(r"[A-Z][A-Z\d]{0,4}|[A-Za-z][a-z]?", label) for label in labels)
        and any(len(label) > 1 for label in labels)
        and any(truths.meaning(label) is None for label in labels)
    )


def _key(text: str) -> str | float:
    number = text.replace(",", ".").replace("−", "-")
    return float(number) if numerals.PLAIN.fullmatch(number) else fold(text)
