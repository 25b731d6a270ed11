"""Write CSV that a spreadsheet opens without running any of it."""

import csv
import io
import math
import re
from collections.abc import Iterable

from nngp_tables.reading import numerals, show

_STARTS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Telephone numbers, negative durations and dashes name no function and no cell.
_DIGITS = re.compile(r"[+-][\d ()/.,:-]*")


def to_csv(names: Iterable[str], columns: Iterable[Iterable[object]]) -> str:
    """Return comma-separated text with decimal points; NaN and None become empty cells.

    Text that a spreadsheet would take for a formula gets an apostrophe in front. Numbers do not.
    """
    output = io.StringIO()
    writer = csv.writer(output, lineterminator="\n")
    writer.writerow(map(_inert, names))
    writer.writerows(zip(*(map(_inert, column) for column in columns), strict=True))
    return output.getvalue()


def _inert(value: object) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else show(value)
    text = "" if value is None else str(value)
    is_formula = len(text) > 1 and text.lstrip().startswith(_STARTS_A_FORMULA)
    is_harmless = numerals.parse(text) or _DIGITS.fullmatch(text) if is_formula else True
    return text if is_harmless else "'" + text
