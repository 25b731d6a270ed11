"""When two pieces of text mean the same name or category."""

import math
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Sequence

from nngp_tables.messages import listing, quote
from nngp_tables.reading import numerals

_INVISIBLE = re.compile("[\0\x1a\u200b\u200e\u200f\ufeff]|\x1b\\[[0-9;]*m")


def tidy(text: str) -> str:
    """Return text without stray spaces and invisible marks, with accents in composed form."""
    if text.isascii() and text.isprintable():
        return text.strip()
    text = _INVISIBLE.sub("", text).replace("\r\n", "\n").replace("\r", "\n")
    return unicodedata.normalize("NFC", text).strip()


def fold(text: str) -> str:
    """Return what spellings share that differ in case, spacing, letter width or a full stop."""
    folded = " ".join(unicodedata.normalize("NFKC", tidy(text)).casefold().split())
    return folded.removesuffix(".") or folded


def unify(labels: Sequence[str]) -> tuple[list[str], tuple[str, ...]]:
    """Give each category its commonest spelling; return the labels, and remarks."""
    commonest: dict[str, str] = {}
    merged, apart = {}, []
    for label, _ in Counter(labels).most_common():
        folded = fold(label)
        if (usual := commonest.setdefault(folded, label)) == label:
            continue
        # In a short code the case can be the meaning: AA, Aa and aa are three genotypes.
        if len(folded) > 2 or folded == "no":
            merged[label] = usual
        else:
            apart.append(f"{quote(label)} apart from {quote(usual)}")
    remarks = [f"kept {listing(apart)}"] if apart else []
    if merged:
        remarks.append(readings(merged))
    return [merged.get(label, label) for label in labels], tuple(remarks)


def in_order(labels: Iterable[str]) -> list[str]:
    """Sort labels as a person would: numbers by value, and "size 2" before "size 10"."""

    def key(label: str) -> tuple[float, str, str]:
        number = float(label) if numerals.PLAIN.fullmatch(label) else math.inf
        return number, re.sub(r"\d+", lambda digits: digits[0].zfill(20), fold(label)), label

    return sorted(labels, key=key)


def readings(meanings: dict[str, str]) -> str:
    """Return the remark that each key was taken for its value."""
    return "read " + listing(f"{quote(a)} as {quote(b)}" for a, b in meanings.items())
