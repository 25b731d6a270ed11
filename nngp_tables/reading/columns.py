"""Decide what a column holds (numbers, dates, times or text) and read its values.

A column is read as a whole: "1,234" means what the cells around it prove. Where nothing does,
the answer is an error that names the cell.
"""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nngp_core.typing import Array
from nngp_tables.messages import listing, named, quote
from nngp_tables.reading import (
    dates,
    disguised_dates,
    gap_words,
    numerals,
    quantities,
    spelling,
    styles,
    truths,
    zones,
)
from nngp_tables.reading.quantities import Counts, total
from nngp_tables.reading.styles import Readings
from nngp_tables.reading.table import Cell, Form, Table, show

_DITTOS = {'"', "〃"}
_LARGEST = 1e100  # squares of larger values, summed, leave float64
_MOST_STRAYS = 0.1
_MOST_TYPOS = 0.03
_FEW_WORDS = 3
_LONGEST_SCALE = 12


@dataclass(frozen=True, eq=False)
class Column:
    """Floats with NaN for a gap, where dates and times count days; or strings with "" for one."""

    form: Form
    values: NDArray[Any]
    remarks: tuple[str, ...] = ()

    @property
    def name(self) -> str:
        return self.form.name

    @property
    def is_text(self) -> bool:
        return self.form.kind == "text"

    @property
    def known(self) -> NDArray[np.bool_]:
        return np.asarray(self.values != "" if self.is_text else ~np.isnan(self.values))


def read_column(table: Table, name: str, like: Form | None = None) -> Column:
    """Read a column; `like` is its form in the training table, and fixes its kind."""
    kind = like.kind if like else table.stated_kind(name)
    words = (*table.hints.missing, *(like.gap_words if like else ()))
    cells, remarks = _cells(table, name, words)
    form = Form(name, kind or "number", words, is_index=name in table.indexed)
    if kind == "text":
        return _as_typed(form, cells, like, remarks)

    counts = {cell: n for cell, n in Counter(cells).items() if not gap_words.is_missing(cell)}
    answers = truths.usual(map(show, counts)) if len(counts) <= _LONGEST_SCALE else ()
    if not kind and answers and not all(map(numerals.parse, counts)):
        return _text(form, cells, remarks)
    form, readings, on_reading = quantities.read(table, form, counts, bool(kind), like)
    remarks += on_reading

    strays = [cell for cell in counts if cell not in readings]
    if strays and not like and _are_gap_words(strays, readings, counts):
        form = replace(form, gap_words=(*words, *map(show, strays)))
        remarks += (_on_gaps(map(show, strays)),)
    elif strays and _are_slips(strays, readings, counts) and _can_be_spared(strays, counts):
        form = replace(form, gap_words=(*words, *map(show, strays)))
        slips = set(strays)
        rows = named("row", (row for row, c in zip(table.rows, cells, strict=True) if c in slips))
        remarks += (f"{_on_gaps(map(show, strays))}, since {rows} should hold a {form.kind}",)
    elif strays and not kind and not _are_slips(strays, readings, counts):
        return _text(form, cells, remarks + _mixture(counts))
    elif strays:
        wanted = f"a {form.kind} in {quote(form.unit)}" if form.unit else f"a {form.kind}"
        others = "the training table's" if like else "the other"
        cause = f"is not {wanted} like {others} values; correct it, or name it as a word for a gap"
        raise table.fault(name, cells.index(strays[0]), cause, "missing")
    return _quantity(table, form, cells, readings, like, remarks)


def read_labels(table: Table, name: str) -> Column:
    """Read a column as labels, whatever they look like: 3.1 and 3.10 are two."""
    cells, remarks = _cells(table, name, table.hints.missing)
    return _text(Form(name, "text", table.hints.missing), cells, remarks)


def describe(remarks: Iterable[tuple[str, str]]) -> list[str]:
    """Turn (column, remark) pairs into one sentence for each different remark."""
    names: dict[str, list[str]] = {}
    for name, remark in remarks:
        names.setdefault(remark, []).append(quote(name))
    return [f"{named('Column', found)}: {remark}." for remark, found in names.items()]


def _cells(table: Table, name: str, words: Sequence[str]) -> tuple[list[Cell], tuple[str, ...]]:
    """Return the cells with `words` cleared and each ditto mark spelt out, and a remark."""
    gaps = gap_words.matching(table.columns[name], words)
    cells = ["" if cell in gaps else cell for cell in table.columns[name]]
    dittos = [index for index, cell in enumerate(cells) if index and cell in _DITTOS]
    for index in dittos:
        cells[index] = cells[index - 1]
    if not dittos:
        return cells, ()
    rows = named("row", (table.rows[index] for index in dittos))
    return cells, (f"took the ditto mark in {rows} for the value above it",)


def _as_typed(form: Form, cells: list[Cell], like: Form | None, remarks: tuple[str, ...]) -> Column:
    labels = [*map(show, cells)]
    if not like:
        form = replace(form, truths=truths.usual(labels) if len({*labels} - {""}) == 2 else ())
    elif other := truths.respell(labels, like.truths):
        labels = [other.get(label, label) for label in labels]
        remarks += (spelling.readings(other),)
    return Column(form, np.array(labels, object), remarks)


def _text(form: Form, cells: list[Cell], remarks: tuple[str, ...]) -> Column:
    typed = [*map(show, cells)]
    gaps = sorted(gap_words.among_labels(set(typed)) - {""})
    labels, spellings = spelling.unify(["" if label in gaps else label for label in typed])
    if gaps:
        remarks += (_on_gaps(gaps) + "; if that is a category, say that the column is text",)
    if "NA" in labels:
        remarks += ("kept “NA” as a category; if it is none, name it as a word for a gap",)
    answers = truths.usual(labels)
    if other := truths.respell(labels, answers):
        labels = [other.get(label, label) for label in labels]
        spellings += (spelling.readings(other),)
    form = Form(form.name, "text", (*form.gap_words, *gaps), truths=answers)
    return Column(form, np.array(labels, object), remarks + spellings)


def _quantity(
    table: Table,
    form: Form,
    cells: list[Cell],
    readings: Readings,
    like: Form | None,
    earlier: tuple[str, ...],
) -> Column:
    name, unit = form.name, form.unit
    if like and like.unit and unit and numerals.CURRENCIES.get(like.unit, like.unit) != unit:
        first = cells.index(next(iter(readings)))
        raise table.fault(name, first, f"is not in {quote(like.unit)} like the training table")
    if form.kind != "number":
        _check_all_dates_or_all_times(table, form, cells, readings)
    style, remarks = styles.choose(table, form, readings, like)
    meanings = {cell: found[style] for cell, found in readings.items()}
    mattered = any(len(set(found.values())) > 1 or len(found) == 1 for found in readings.values())
    form = replace(form, style=style * mattered)
    if form.kind == "date" and readings:
        stated = table.hints.first_year or (like.first_year if like else None)
        first_year, on_years = _settle_centuries(meanings, stated)
        form, remarks = replace(form, first_year=first_year), remarks + on_years
    if form.kind != "number":
        form, meanings, on_zones = zones.settle(form, meanings, table.zones.get(name, ""), like)
        remarks += on_zones

    values: Array = np.array([meanings.get(cell, np.nan) for cell in cells])
    if (huge := np.flatnonzero(np.abs(values) > _LARGEST)).size:
        raise table.fault(name, int(huge[0]), "is too large to compute with; correct or clear it")
    if form.kind == "number" and meanings and not unit:
        low, high = min(meanings.values()), max(meanings.values())
        form = replace(
            form,
            truths=("0", "1") if {*meanings.values()} == {0, 1} else (),
            could_be_serials=disguised_dates.could_be_serials(low, high),
        )
    if form.kind != "number" and not like:
        remarks.append(f"read as {form.kind}s")
    if unit:
        remarks.append("read as fractions of 1" if unit == "%" else f"in units of {quote(unit)}")
    if like and readings and like.unit and not unit:
        remarks.append(f"taken as written, although the training table has {quote(like.unit)}")
    return Column(form, values, (*earlier, *remarks))


def _check_all_dates_or_all_times(
    table: Table, form: Form, cells: list[Cell], readings: Readings
) -> None:
    """Both count days, but a time among dates would be taken for 1 January 1970."""
    for cell in readings:
        if dates.is_time(show(cell)) != (form.kind == "time"):
            cause = f"is not a {form.kind} like the other values; correct it"
            advice = "" if table.separator else ". Times from 24:00 up need the format [h]:mm"
            raise table.fault(form.name, cells.index(cell), cause + advice)


def _settle_centuries(days: dict[Cell, float], first_year: int | None) -> tuple[int, list[str]]:
    """Move the dates with two-digit years to their century; return its start, and a remark."""
    short = {cell for cell in days if dates.has_short_year(show(cell))}
    full = {dates.year(day) for cell, day in days.items() if cell not in short}
    first_year = first_year or dates.likely_first_year({dates.year(days[c]) for c in short}, full)
    if not short:
        return first_year, []
    days.update({cell: dates.in_century(days[cell], first_year) for cell in short})
    years = [dates.year(days[cell]) for cell in short]
    span = " to ".join(map(str, sorted({min(years), max(years)})))
    return first_year, [f"two-digit years are read as {span}"]


def _are_gap_words(strays: list[Cell], readings: Readings, counts: Counts) -> bool:
    """Return whether a word or two recur among many different values, as "not measured" would."""
    recur = all(counts[cell] > 1 and not re.search(r"\d", show(cell)) for cell in strays)
    return recur and len(strays) <= _FEW_WORDS and len(readings) > _LONGEST_SCALE


def _are_slips(strays: list[Cell], readings: Readings, counts: Counts) -> bool:
    """Tell a few bad cells in a column of values from a column of codes, or a scale 1, 2, '3+'."""
    if len(strays) <= _FEW_WORDS and len(readings) > _LONGEST_SCALE:
        return True
    count, filled = total(strays, counts), total(counts, counts)
    is_scale = len(counts) <= _LONGEST_SCALE and all(counts[cell] > 1 for cell in strays)
    return 2 * count < filled and count <= max(2, _MOST_STRAYS * filled) and not is_scale


def _can_be_spared(strays: list[Cell], counts: Counts) -> bool:
    """A word holds no value. "<0.1" and "700 g" do, so that dropping many would bias the rest."""
    valued = total((cell for cell in strays if re.search(r"\d", show(cell))), counts)
    filled = total(counts, counts)
    return valued <= max(_MOST_TYPOS * filled, filled > _LONGEST_SCALE)


def _on_gaps(words: Iterable[str]) -> str:
    return f"took {listing(map(quote, words))} for a gap"


def _mixture(counts: Counts) -> tuple[str, ...]:
    """Return a remark if a column that is read as text has many numbers in it."""
    numbers, _ = quantities.numbers(counts)
    if 4 * total(numbers, counts) < total(counts, counts):
        return ()
    stray = next(cell for cell in counts if cell not in numbers)
    return (f"read as text, because {quote(show(stray))} stands among its numbers",)
