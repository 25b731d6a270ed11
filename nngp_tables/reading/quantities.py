"""Read the different cells of a column as numbers, dates or times, whichever fits the most."""

import re
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace

import numpy as np

from nngp_tables.reading import dates, disguised_dates, numerals, spelling, styles, truths
from nngp_tables.reading.styles import Readings
from nngp_tables.reading.table import Cell, Form, Table, show

#: How often each cell occurs.
Counts = Mapping[Cell, int]
Remarks = tuple[str, ...]

_INFINITE = re.compile(r"[+-]?(?:inf|infinity|∞)", re.IGNORECASE)
_FEWEST_DATES = 0.1  # of a column, for its numbers to be taken for dates as well


def read(
    table: Table, form: Form, counts: Counts, is_stated: bool, like: Form | None
) -> tuple[Form, Readings, Remarks]:
    """Return the form with its kind and unit, the readings of the cells that fit, and remarks."""
    found, unit = numbers(counts) if form.kind == "number" else ({}, "")
    if is_stated and form.kind == "number":
        more, remarks = _in_other_words([c for c in counts if c not in found], like)
        return replace(form, unit=unit), {**found, **more}, remarks

    order = styles.stated_order(table, like)
    days = {
        cell: meanings
        for cell in counts
        # If the column is said to hold dates, a workbook's number 20240131 may be one.
        if (unit or cell not in found)
        and (meanings := dates.parse(show(cell) if is_stated else cell, order))
    }
    times = total((cell for cell in days if dates.is_time(show(cell))), counts)
    kind = like.kind if like else "time" if 2 * times > total(days, counts) else "date"
    hidden: dict[Cell, float] = {}
    remarks = ()
    if kind == "date" and not unit:
        rest = [c for c in counts if c not in days and (c in found or is_stated)]
        are_dates = is_stated or total(days, counts) > _FEWEST_DATES * total(counts, counts)
        are_dates |= disguised_dates.lie_around(rest, [min(d.values()) for d in days.values()])
        hidden, remarks = disguised_dates.among_numbers(form.name, rest, are_dates)
        if swapped := disguised_dates.swapped(table, form.name, days):
            form = replace(form, was_swapped=True)
            cell = next(cell for cell in swapped if swapped[cell] not in days[cell].values())
            remarks += (
                "a spreadsheet had swapped day and month in the dates up to the 12th, and left the "
                f"others as text; read {show(cell)} as {dates.iso(swapped[cell])}",
            )
        elif like and like.was_swapped and not table.separator:
            remarks += (
                "taken as stored; check that day and month are not swapped, as in training",
            )
        orders = [order] if order else [dates.DAY_FIRST, dates.MONTH_FIRST]
        days |= {cell: dict.fromkeys(orders, day) for cell, day in (hidden | swapped).items()}
    if is_stated or total(days, counts) > total(found.keys() - hidden.keys(), counts):
        return replace(form, kind=kind), days, remarks
    return replace(form, unit=unit), found, ()


def numbers(counts: Counts) -> tuple[Readings, str]:
    """Return the readings of the cells that are numbers in the column's usual unit, and that."""
    if all(isinstance(cell, float) or numerals.PLAIN.fullmatch(cell) for cell in counts) and any(
        (numeral := numerals.parse(cell)) and "," not in numeral.values for cell in counts
    ):
        return {cell: {".": float(cell)} for cell in counts}, ""  # the usual case, ten times faster
    found = {cell: numeral for cell in counts if (numeral := numerals.parse(cell))}
    units: Counter[str] = Counter()
    for cell, numeral in found.items():
        units[numeral.unit] += counts[cell]
    # A sum of money is the same with and without its sign; "5k" is not the same as 5.
    money = [unit for unit, _ in units.most_common() if unit in numerals.CURRENCIES]
    unit = money[0] if money else max(units, key=units.__getitem__, default="")
    allowed = {unit, ""} if money else {unit}
    readings = {cell: n.values for cell, n in found.items() if n.unit in allowed}
    for cell in counts.keys() - found.keys():
        if _INFINITE.fullmatch(show(cell)):
            readings[cell] = dict.fromkeys(".,", np.inf)
    return readings, unit


def total(cells: Iterable[Cell], counts: Counts) -> int:
    return sum(counts[cell] for cell in cells)


def _in_other_words(cells: list[Cell], like: Form | None) -> tuple[Readings, Remarks]:
    """Read yes and no where training had 1 and 0, and dates where it had their serial numbers."""
    values: dict[Cell, float] = {}
    if like and like.truths:
        values = {c: value for c in cells if (value := truths.meaning(show(c))) is not None}
    elif like and like.could_be_serials:
        days = {c: {*dates.parse(c).values()} for c in cells if not dates.is_time(show(c))}
        values = {c: min(d) + disguised_dates.SERIAL_EPOCH for c, d in days.items() if len(d) == 1}
    if not values:
        return {}, ()
    remark = spelling.readings({show(cell): show(value) for cell, value in values.items()})
    return {cell: dict.fromkeys(".,", float(value)) for cell, value in values.items()}, (remark,)
