"""Find the row of names among the titles and details that may stand above it."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise

from nngp_tables import limits
from nngp_tables.messages import TableError
from nngp_tables.reading import dates, numerals
from nngp_tables.reading.gap_words import is_missing
from nngp_tables.reading.spelling import fold
from nngp_tables.reading.table import Cell, Row, show

_SAMPLE = 100
_BY_CHANCE = 0.01


def find(rows: list[Row], stated: int | None, features: Sequence[str]) -> int:
    """Return the index of the header: the row `stated`, the one naming `features`, or a guess."""
    if stated is not None:
        for index, row in enumerate(rows):
            if row.number == stated:
                return index
        raise TableError(f"row {stated} is empty, so it cannot be the header", "header_row")
    wanted = set(map(fold, features))
    hits = [len(wanted & {fold(show(c)) for c in row.cells}) for row in rows[: limits.HEADING_ROWS]]
    return hits.index(max(hits)) if any(hits) else _header_index(rows[:_SAMPLE])


def filled(row: Row) -> list[Cell]:
    return [cell for cell in row.cells if cell != ""]


def is_value(cell: Cell) -> bool:
    return bool(numerals.parse(cell) or dates.parse(cell))


def has_values(row: Row) -> bool:
    return any(map(is_value, row.cells))


def _header_index(rows: list[Row]) -> int:
    """Return the row of most distinct names among those that come before the data."""
    if (periods := _row_of_periods(rows)) is not None:
        return periods
    is_text = not any(map(has_values, rows[len(rows) // 4 :]))
    if is_text and (text := _above_text(rows)):
        return text
    start = _end_of_titles(rows, _end_of_preamble(rows))
    widths = sorted(len(filled(row)) for row in rows[start:])
    usual = widths[len(widths) * 3 // 4]
    wide = [
        index
        for index, row in enumerate(rows[: limits.HEADING_ROWS])
        if index >= start and 2 * len(filled(row)) >= usual and not _is_title(row, usual)
    ] or [start]
    data = next((index for index in wide if has_values(rows[index])), None)
    if data == wide[0] and all(map(is_value, filled(rows[data]))):
        if data and not has_values(rows[data - 1]):
            return data - 1
        raise TableError(
            f"row {rows[data].number} holds no names; add a header, or say which row it is",
            "header_row",
        )
    if data is None or data == wide[0]:
        return wide[0]
    return max(wide[: wide.index(data)], key=lambda index: len(set(filled(rows[index]))))


def _row_of_periods(rows: list[Row]) -> int | None:
    """Return the row that names its columns by a run of years or dates, as statistics do."""
    for index, row in enumerate(rows[: min(len(rows) - 1, limits.HEADING_ROWS)]):
        found = {place: when for place, cell in enumerate(row.cells) if (when := _period(cell))}
        if sum(map(is_value, row.cells)) < 2:
            continue
        steps = {b - a for a, b in pairwise(found.values())}
        below = [c for other in rows[index + 1 :] for p, c in enumerate(other.cells) if p in found]
        is_run = bool(steps) and (min(steps) > 0 or max(steps) < 0)
        is_even = len(found) > 2 or all(abs(step) <= 1 for step in steps)
        is_alone = 2 * sum(_period(cell) is not None for cell in below) < len(below)
        are_names = len(found) == sum(map(is_value, row.cells))
        # A full row of different names above it is the header, and these are values.
        is_headed = any(len(set(filled(above))) >= len(filled(row)) for above in rows[:index])
        return index if is_run and is_even and is_alone and are_names and not is_headed else None
    return None


def _period(cell: Cell) -> float | None:
    """Return a year, or a date in years."""
    if show(cell).isdecimal() and len(show(cell)) == 4:
        return float(cell) if 1800 <= float(cell) <= 2100 else None
    days = {} if dates.is_time(show(cell)) else dates.parse(cell)
    return 1970 + min(days.values()) / 365.25 if days else None


def _above_text(rows: list[Row]) -> int:
    """Return the header under the titles of a table without numbers, or 0 if there are none.

    Names are told from data in that no row below repeats them.
    """
    usual = sorted(len(filled(row)) for row in rows)[len(rows) * 3 // 4]
    top = range(min(len(rows) - 2, limits.HEADING_ROWS))
    full = next((index for index in top if len(set(filled(rows[index]))) >= usual), None)
    if full is None:
        return 0
    if _chance_of_being_new(rows, full + 1) < _BY_CHANCE and full + 1 in top:
        is_apart = rows[full + 1].number > rows[full].number + 1
        if is_apart or usual == 2:
            return full + 1
    return full if _chance_of_being_new(rows, full) < 1 or len(rows[0].cells) < usual else 0


def _chance_of_being_new(rows: list[Row], index: int) -> float:
    """Return how often a row of data has only cells that no other row has; 1 if this has not."""
    shares = []
    for place, cell in enumerate(rows[index].cells):
        below = Counter(c for row in rows[index + 1 :] for c in row.cells[place : place + 1])
        if cell != "" and (cell in below or is_value(cell)):
            return 1.0
        if cell != "":
            shares.append((1 + list(below.values()).count(1)) / (1 + below.total()))
    return math.prod(shares)


def _is_title(row: Row, usual_width: int) -> bool:
    # "# of rooms" may begin a header, so a comment must also be too narrow.
    alone = row.cells[0] != "" and len(filled(row)) == 1
    return len(filled(row)) < usual_width and (alone or show(row.cells[0]).startswith("#"))


def _end_of_preamble(rows: list[Row]) -> int:
    """Return the first row, if an empty row parts it from details like 'Date, 1 May'."""
    for index in range(1, min(len(rows) - 1, limits.HEADING_ROWS)):
        row, above = rows[index], rows[:index]
        if (
            row.number > above[-1].number + 1
            and all(len(filled(a)) <= len(filled(row)) and a.cells != row.cells for a in above)
            and not any(is_value(cell) or is_missing(cell) for cell in filled(row))
            and has_values(rows[index + 1])
        ):
            return index
    return 0


def _end_of_titles(rows: list[Row], start: int) -> int:
    """Return the first row after titles of several cells, like 'Sales report, 2024'."""
    ends = [1 + max(p for p, cell in enumerate(row.cells) if cell != "") for row in rows]
    usual = sorted(ends[start:])[len(ends[start:]) * 3 // 4]
    dated = has_values(rows[start])
    for index in range(start, min(len(rows) - 1, limits.HEADING_ROWS)):
        if ends[index] < usual:
            continue
        if index > start:
            return index if dated or _heads(rows, index) else start
        # A title as wide as the table shows only by the full row of names under it.
        is_full = len(set(filled(rows[index + 1]))) >= len(filled(rows[index]))
        return index + 1 if dated and is_full and _heads(rows, index + 1) else index
    return start


def _heads(rows: list[Row], index: int) -> bool:
    """Return whether a row holds only names, and the next one holds values."""
    names = not any(is_value(cell) or is_missing(cell) for cell in filled(rows[index]))
    return names and any(map(has_values, rows[index + 1 : index + 3]))
