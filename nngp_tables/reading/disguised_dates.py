"""Dates that look like something else, mostly because a spreadsheet has been at them."""

import math
import re
from collections.abc import Collection, Mapping
from datetime import timedelta
from itertools import pairwise

from nngp_tables.messages import quote
from nngp_tables.reading import dates, numerals
from nngp_tables.reading.table import Cell, Table, show

#: A spreadsheet's serial number of 1 January 1970.
SERIAL_EPOCH = 25_569
_SERIALS, _LIKELY_SERIALS = (10_000, 80_000), (20_000, 60_000)  # 1927 to 2119; 1954 to 2064
_NAMES = {"date", "dates", "datetime", "timestamp", "datum", "fecha", "dato"}
_WHOLE_NAMES = {"day", "tag", "jour"}  # unlike "sales per day"
_MONTHS = [
    (re.compile(r"(?P<month>0?[1-9]|1[0-2])\.(?P<year>(?:19|20)\d\d)"), 4),
    (re.compile(r"(?P<year>(?:19|20)\d\d)\.(?P<month>0[1-9]|1[0-2])"), 2),
]
_FEWEST_MONTHS = 6  # 1.1987 and 1.2003 are rates of exchange
_STORED = re.compile(r"\d{4}-\d\d-\d\d(?: .*)?")
_TYPED = re.compile(r"(\d\d?)([-/.])(\d\d?)\2(?:\d{4}|\d\d)(?:,? .*)?")


def could_be_serials(low: float, high: float) -> bool:
    return _LIKELY_SERIALS[0] <= low <= high <= _LIKELY_SERIALS[1]


def among_numbers(
    name: str, cells: Collection[Cell], are_dates: bool
) -> tuple[dict[Cell, float], tuple[str, ...]]:
    """Return the days of those numbers that stand for dates, and a remark.

    Unless the column is known to hold dates, all of them must fit, and with more than their shape.
    """
    words = re.findall(r"[^\W\d_]+", re.sub("(?<=[a-z])(?=[A-Z])", " ", name).lower())
    is_named_so = bool(_NAMES.intersection(words)) or name.lower() in _WHOLE_NAMES
    days = _months(cells, are_dates or is_named_so)
    if not days and (are_dates or is_named_so):
        days = _serials(cells, _SERIALS if are_dates else _LIKELY_SERIALS) or _compact(cells)
    if not days or (len(days) < len(cells) and not are_dates):
        return {}, ()
    cell, day = next(iter(days.items()))
    return days, (f"took numbers for dates, as {quote(show(cell))} for {dates.iso(day)}",)


def lie_around(cells: Collection[Cell], days: Collection[float]) -> bool:
    """Return whether the cells, as serial numbers, come within a month of each of the days."""
    found = _serials(cells, _LIKELY_SERIALS).values() if days else ()
    return bool(found) and min(found) - 31 <= min(days) <= max(days) <= max(found) + 31


def swapped(table: Table, name: str, cells: Collection[Cell]) -> dict[Cell, float]:
    """Return the true days of the dates whose day and month a spreadsheet has swapped.

    One that expects the month first converts 03/01/2024 to 1 March, and leaves 13/01/2024 as text.
    So the sign is that no stored date is past the 12th, while every typed one is.
    """
    typed = {c: m for c in cells if (m := _TYPED.fullmatch(show(c)))}
    stored = {c: _day(c) for c in cells if _STORED.fullmatch(show(c))} if typed else {}
    turned = {cell: _turn(day) for cell, day in stored.items()}
    if not any(all(int(match[part]) > 12 for match in typed.values()) for part in (1, 3)):
        return {}
    true = {cell: day for cell, day in turned.items() if day is not None}
    if len(true) < len(stored) or true == stored:
        return {}

    order = dates.DAY_FIRST if all(int(m[1]) > 12 for m in typed.values()) else dates.MONTH_FIRST
    others = {cell: _day(cell, order) for cell in typed}
    if _is_sorted(table.columns[name], others | stored):
        return {}
    # Of honest dates, two in five are up to the 12th. Monthly ones all are, with few typed.
    chance = 0.4 ** len(stored) * 0.6 ** len(typed)
    if chance < 0.01 and (
        4 * len(typed) >= len(cells) or _is_sorted(table.columns[name], others | true)
    ):
        return true
    if table.separator and chance > 0.01:
        return {}
    raise table.fault(
        name,
        table.columns[name].index(next(iter(typed))),
        "was left as text, so the spreadsheet may have swapped day and month in the dates that it "
        "converted; check those, and retype this one as a date",
    )


def _months(cells: Collection[Cell], are_dates: bool) -> dict[Cell, float]:
    """Read 06.2021 and 2021.06. A workbook stores 10.2020 as 10.202."""
    for shape, decimals in _MONTHS:
        found = {}
        for cell in cells:
            is_short = isinstance(cell, float) and round(cell, decimals) == cell
            if not (match := shape.fullmatch(f"{cell:.{decimals}f}" if is_short else show(cell))):
                break
            found[cell] = match
        else:
            months = {int(match["month"]) for match in found.values()}
            is_padded = any(show(cell).startswith("0") for cell in cells)
            if are_dates or is_padded or len(months) >= _FEWEST_MONTHS:
                return {c: _day(f"{m['year']}-{int(m['month']):02}") for c, m in found.items()}
    return {}


def _serials(cells: Collection[Cell], bounds: tuple[int, int]) -> dict[Cell, float]:
    # A thousands mark shows a quantity.
    plain = (c for c in cells if re.fullmatch(r"\d{5}(?:[.,]\d+)?", show(c)))
    values = {cell: float(show(cell).replace(",", ".")) for cell in plain}
    return {
        c: value - SERIAL_EPOCH for c, value in values.items() if bounds[0] <= value <= bounds[1]
    }


def _compact(cells: Collection[Cell]) -> dict[Cell, float]:
    """Read 20240131."""
    plain = (c for c in cells if numerals.PLAIN.fullmatch(show(c)) and show(c)[:2] in ("19", "20"))
    found = {cell: dates.parse(show(cell), dates.YEAR_FIRST) for cell in plain}
    return {cell: days[dates.YEAR_FIRST] for cell, days in found.items() if days}


def _day(cell: Cell, order: str = dates.DAY_FIRST) -> float:
    """Return NaN for a cell that is no date in this order."""
    return dates.parse(cell, order).get(order, math.nan)


def _turn(day: float) -> float | None:
    """Exchange day and month, if that gives a date."""
    if math.isnan(day) or (moment := dates.EPOCH + timedelta(day)).day > 12:
        return None
    return day + (moment.replace(month=moment.day, day=moment.month) - moment).days


def _is_sorted(cells: Collection[Cell], days: Mapping[Cell, float]) -> bool:
    steps = [b - a for a, b in pairwise(days[cell] for cell in cells if cell in days)]
    return min(steps) >= 0 or max(steps) <= 0
