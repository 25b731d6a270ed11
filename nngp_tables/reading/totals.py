"""Know totals and subtotals by their arithmetic, whatever they are called.

A row of data may equal the sum of those above it by chance, as in 1, 2, 3. So each agreement is
weighed by that chance: the share of the column that is as large, times the last digit's share of
the value. Rows are taken for totals only if, together, they are very unlikely to be an accident.
"""

import math
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import special

from nngp_core.typing import Array
from nngp_tables.reading import numerals
from nngp_tables.reading.table import Cell, show

LABEL = re.compile(
    r"(grand |sub-?)?(totals?|totale|totaal|sum|summe|suma|gesamt\w*|average|mean|mittelwert)"
    r"\b.{0,12}",
    re.IGNORECASE,
)

# Natural logarithms of chances.
_CANDIDATE, _PROOF, _BEYOND_DOUBT = map(math.log, (0.1, 1e-4, 1e-12))
_OF_A_MISMATCH, _OF_A_BLANK, _OF_A_LABEL = map(math.log, (10, 0.05, 0.01))
_MOST_ROUNDING = 0.003  # of a total; small counts are near a sum too easily
_MOST_COLUMNS = 12
_SAMPLE = 100
_WINDOW = 64


class _Sheet(NamedTuple):
    """The columns of numbers, as arrays of (rows, columns), and what else each row shows."""

    values: Array  # NaN for no number
    steps: Array  # a unit of the last digit
    larger: Array  # the share of the column that is at least as large
    equal: Array  # the share of the column's other cells with the same value
    looks: Array  # (rows,): the log chance that data has this row's label or blanks

    def upside_down(self) -> Self:
        return type(self)(*(part[::-1] for part in self))


def find(columns: Iterable[Sequence[Cell]]) -> list[int]:
    """Return the indices of the rows that sum up the rows above them, or those below."""
    if (sheet := _measure(list(columns))) is None:
        return []
    last = len(sheet.values) - 1
    found = _chain(sheet) or [last - index for index in _chain(sheet.upside_down())]
    if last not in found and _is_mean(sheet, found, last):
        found.append(last)
        # The sums stand above the means, and now end the table.
        found = found if found[1:] else [*_chain(_Sheet(*(part[:-1] for part in sheet))), last]
    return sorted(found)


def _measure(columns: list[Sequence[Cell]]) -> _Sheet | None:
    read: list[Array] = []
    looks = np.zeros(len(columns[0]) if columns else 0)
    if len(looks) < 3:
        return None
    blanks: list[NDArray[np.bool_]] = []
    for cells in columns[: 10 * _MOST_COLUMNS]:
        sample = [cell for cell in cells[:_SAMPLE] if cell != ""]
        if 2 * sum(numerals.parse(cell) is not None for cell in sample) <= len(sample):
            labels = {cell for cell in set(cells) if LABEL.fullmatch(show(cell))}
            looks[[cell in labels for cell in cells]] = _OF_A_LABEL
            blanks.append(np.array([cell == "" for cell in cells]))
        elif len(read) < _MOST_COLUMNS:
            read.append(_numbers(cells))
            blanks.append(np.isnan(read[-1][:, 0]))
    if not read:
        return None
    # A blank tells only in a column that seldom has one.
    rare = [blank for blank in blanks if blank.mean() <= 1 / 3]
    looks += _OF_A_BLANK * np.any(rare, axis=0)
    values, steps = np.stack(read, axis=1).transpose(2, 0, 1)
    larger, equal = np.ones_like(values), np.zeros_like(values)
    for place, sizes in enumerate(np.abs(values).T):
        ordered = np.sort(sizes[~np.isnan(sizes)])
        below, upto = (np.searchsorted(ordered, sizes, side) for side in ("left", "right"))
        larger[:, place] = (len(ordered) - below) / max(len(ordered), 1)
        equal[:, place] = (upto - below - 1) / max(len(ordered), 1)
    return _Sheet(values, steps, larger, equal, looks)


def _numbers(cells: Sequence[Cell]) -> Array:
    """Return each cell's value, and a unit of the last digit that the column usually has."""
    mark = numerals.proven_mark(cells[:_SAMPLE]) or "."
    values = {cell: _value(cell, mark) for cell in set(cells)}
    found = np.array([values[cell] for cell in cells])
    found[np.abs(found) > 1e100] = np.nan
    # From the values, so that 1200 and 3400 are known to be rounded to hundreds.
    places = Counter(_last_place(value) for value in found[:_SAMPLE] if abs(value) > 0)
    usual = sorted(places.elements())[places.total() // 4] if places else 0
    return np.column_stack([found, np.full(len(found), 10.0**usual)])


def _value(cell: Cell, mark: str) -> float:
    if isinstance(cell, float) or (mark == "." and numerals.PLAIN.fullmatch(cell)):
        return float(cell)
    numeral = numerals.parse(cell)
    return numeral.values.get(mark, min(numeral.values.values())) if numeral else math.nan


def _last_place(value: float) -> int:
    digits, exponent = f"{abs(value):.11e}".split("e")
    return int(exponent) - len(digits.rstrip("0")[2:])


def _chain(sheet: _Sheet) -> list[int]:
    """Return the totals from the top down, each of which sums the rows since an earlier one."""
    found: list[int] = []
    chances: list[float] = []
    start, count = 0, len(sheet.values)
    while start < count:
        if not (link := (found and _higher_total(sheet, found)) or _next_total(sheet, start)):
            break
        found.append(link[0])
        chances.append(link[1])
        start = link[0] + 1
    # Subtotals run through a table. One in the middle of nowhere must prove more.
    is_regular = bool(found) and count - start <= 2 * np.diff([-1, *found]).max()
    if sum(chances) < (_PROOF if is_regular else _BEYOND_DOUBT):
        return found
    # An accident further up would hide the sum of all rows.
    return [count - 1] if _of_block(sheet, np.arange(count - 1), count - 1) < _PROOF else []


def _next_total(sheet: _Sheet, start: int) -> tuple[int, float] | None:
    """Return the first row that seems to sum those from `start`, and the log chance of that."""
    length = _WINDOW
    while True:
        block = sheet.values[start : start + length]
        rows = np.arange(start + 1, start + len(block))
        sums = np.nancumsum(block, axis=0)[:-1]
        terms = np.cumsum(np.abs(block) > 0, axis=0, dtype=np.intp)[:-1]
        counts = np.cumsum(~np.isnan(block), axis=0)[:-1]
        chances = _log_chance(sheet, rows, sums, terms, sums / np.maximum(counts, 1))
        # Every row on the way was a try, but a table's last row is where totals are expected.
        chances += np.where(rows == len(sheet.values) - 1, 0, np.log(rows - start))
        if len(rows) and _repeats_a_lone_row(sheet, start):
            return start + 1, 0.0
        if (hits := np.flatnonzero(chances < _CANDIDATE)).size:
            return int(rows[hits[0]]), float(chances[hits[0]])
        if start + length >= len(sheet.values):
            return None
        length *= 4


def _repeats_a_lone_row(sheet: _Sheet, start: int) -> bool:
    """The subtotal of one row proves nothing, and shows only by its looks."""
    row, below = sheet.values[start : start + 2]
    stated = ~np.isnan(below)
    same = stated.any() and np.array_equal(row[stated], below[stated])
    return bool(same and sheet.looks[start + 1] < sheet.looks[start])


def _higher_total(sheet: _Sheet, found: list[int]) -> tuple[int, float] | None:
    """Try the row after a subtotal as the total of several groups."""
    row = found[-1] + 1
    doubles = [b + 1 for a, b in pairwise(found) if b == a + 1]
    is_last = row >= len(sheet.values) - 2
    starts = {0, *doubles[-1:]} if is_last or len(found) < _SAMPLE else {*doubles[-1:]}
    blocks = [np.setdiff1d(np.arange(start, row), found) for start in starts]
    blocks += [np.arange(row)] * is_last  # as SUM gives it, with the subtotals
    chance = min((_of_block(sheet, block, row) for block in blocks), default=0.0)
    return (row, chance) if chance < _CANDIDATE else None


def _of_block(sheet: _Sheet, block: NDArray[np.intp], row: int) -> float:
    above = sheet.values[block]
    sums, counts = np.nansum(above, axis=0), np.sum(~np.isnan(above), axis=0)
    terms, means = np.sum(np.abs(above) > 0, axis=0), sums / np.maximum(counts, 1)
    return float(_log_chance(sheet, np.array([row]), sums[None], terms[None], means[None])[0])


def _log_chance(
    sheet: _Sheet, rows: NDArray[np.intp], sums: Array, terms: NDArray[np.intp], means: Array
) -> Array:
    """Return the log chance that rows of data agree so well with `sums`; 0 if they do not."""
    values, steps = sheet.values[rows], sheet.steps[rows]
    sizes, off = np.abs(values), np.abs(values - sums)
    is_exact = off <= 1e-11 * sizes + 1e-3 * steps
    # Each term was rounded, by up to half a step.
    slack = np.where(is_exact, steps / 2, steps * np.sqrt(terms + 1))
    agrees = off <= slack + 1e-11 * sizes
    above, further = sheet.values[rows - 1], sheet.values[rows - 2]
    doubles = (values == 2 * above) & (above == 2 * further)  # as in a series of dilutions
    is_sharp = is_exact | (agrees & (slack < _MOST_ROUNDING * sizes))
    tells = is_sharp & (terms > 1) & (sizes > 0) & ~doubles
    # Twins, such as a column and its copy, are one witness.
    for place in range(1, values.shape[1]):
        tells[:, place] &= ~(tells[:, :place] & (sizes[:, :place] == sizes[:, [place]])).any(axis=1)
    by_chance = sheet.larger[rows] * 2 * slack / np.where(tells, sizes, 1) + sheet.equal[rows]
    chances = np.log(np.where(tells, np.clip(by_chance, 1e-9, 1), 1)).sum(axis=1)

    # A row of totals may repeat its group's year, and give the mean of a price.
    is_excused = np.isnan(values) | (values == above) | (np.abs(values - means) <= steps)
    wrong, right = np.sum(~agrees & ~is_excused, axis=1), tells.sum(axis=1)
    stated = np.sum(~np.isnan(values), axis=1)
    chances += np.log(special.comb(stated, right)) + _OF_A_MISMATCH * (wrong > 0)
    chances += sheet.looks[rows]
    is_sound = (right > 0) & ((wrong <= right) | (chances < _BEYOND_DOUBT))
    return np.where(is_sound, np.minimum(chances, 0), 0)


def _is_mean(sheet: _Sheet, totals: list[int], row: int) -> bool:
    """A row of means needs a label or a blank: the centre of a designed experiment is data."""
    above = np.delete(sheet.values[:row], totals, axis=0)
    stated = ~np.isnan(sheet.values[row]) & (np.sum(~np.isnan(above), axis=0) > 1)
    if not stated.any() or not sheet.looks[row]:
        return False
    above, values, steps = above[:, stated], sheet.values[row, stated], sheet.steps[row, stated]
    if np.any(np.abs(np.nanmean(above, axis=0) - values) > steps / 2 + 1e-9 * np.abs(values)):
        return False
    chances = steps / np.maximum(np.nanstd(above, axis=0), steps) + sheet.equal[row, stated]
    return bool(np.log(np.minimum(chances, 1)).sum() + sheet.looks[row] < _PROOF)
