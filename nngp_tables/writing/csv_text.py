"""Write CSV that a spreadsheet opens without running any of it."""

import csv
import io
import math
import re
from collections.abc import Iterable
from functools import partial

from nngp_tables.reading import numerals, show

_STARTS_A_FORMULA = ("=", "+", "-", "@", "＝", "＋", "－", "＠")
# Telephone numbers, negative durations and dashes name no function and no cell.
_DIGITS = re.compile(r"[+-][\d ()/.,:-]*")


def to_csv(
    names: Iterable[str], columns: Iterable[Iterable[object]], separator: str = ",", mark: str = "."
) -> str:
    """Return delimited text, with the decimal `mark` in floats; NaN and None become empty cells.

    Text that a spreadsheet would take for a formula gets an apostrophe in front. Numbers do not.
    """
    output = io.StringIO()
    writer = csv.writer(output, delimiter=separator, lineterminator="\n")
    inert = partial(_inert, mark=mark)
    writer.writerow(map(inert, names))
    writer.writerows(zip(*(map(inert, column) for column in columns), strict=True))
    return output.getvalue()


def _inert(value: object, mark: str) -> str:
    if isinstance(value, float):
        return "" if math.isnan(value) else show(value).replace(".", mark)
    text = "" if value is None else str(value)
    is_formula = len(text) > 1 and text.lstrip().startswith(_STARTS_A_FORMULA)
    is_harmless = numerals.parse(text) or _DIGITS.fullmatch(text) if is_formula else True
    return text if is_harmless else "'" + text
