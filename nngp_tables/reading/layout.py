"""Find the table among a sheet's rows: its header, and what above and below it is not data."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from nngp_tables import limits
from nngp_tables.messages import TableError, named, quote
from nngp_tables.reading import gap_words, header, numerals, totals
from nngp_tables.reading.gap_words import is_missing
from nngp_tables.reading.header import filled, has_values, is_value
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.table import Aside, Cell, Row, show

_SUBTOTAL = re.compile(r"(sub-?)?total\b", re.IGNORECASE)
_SAMPLE = 100
_MOST_FOOTERS = 10


class Layout(NamedTuple):
    """The columns by name, the number of each data row, and what became of the other rows."""

    columns: dict[str, tuple[Cell, ...]]
    rows: tuple[int, ...]
    asides: tuple[Aside, ...]
    notes: list[str]
    places: dict[str, int]  # of each column in the sheet, from 0


def arrange(everything: list[Row], hints: Hints, features: Sequence[str]) -> Layout:
    """Find the table. With the `features` to predict from, every row under the header is kept."""
    rows = [row for row in everything if not row.is_empty]
    if not rows:
        raise TableError("the file is empty")
    at = header.find(rows, hints.header_row, features)
    head, body = rows[at], rows[at + 1 :]
    skipped = {} if hints.all_rows else _not_data(head, body, hints, to_predict=bool(features))
    dropped = {row.number for found in skipped.values() for row in found}
    body = [row for row in body if row.number not in dropped]
    if features:
        # Empty rows after the last one are a spreadsheet's padding, unless a row is one cell.
        end = (body or [head])[-1].number if len(head.cells) > 1 else math.inf
        empty = [
            row.number for row in everything if row.is_empty and head.number < row.number < end
        ]
        body = sorted(body + [Row(number, [""] * len(head.cells)) for number in empty])
    if not body:
        raise TableError(f"there are no rows of data under the header in row {head.number}")
    if len(body) > limits.ROWS:
        limits.check_shape(len(body) + limits.HEADING_ROWS, 1)

    notes = _on_skipped("Skipped", {"above the header": rows[:at]})
    notes += _on_skipped("Did not predict" if features else "Skipped", skipped)
    numbers = tuple(row.number for row in body)
    last = everything[-1].number if features else rows[-1].number
    if gaps := sorted(set(range(head.number + 1, last + 1)) - dropped - set(numbers)):
        notes.append(f"Skipped {named('row', gaps)}: empty.")
    if doubtful := [row.number for row in body if _SUBTOTAL.match(show(row.cells[0]))]:
        notes.append(f"Kept {named('row', doubtful)} as data: the other rows do not add up to it.")
    if has_values(head) and not (hints.header_row or features):
        notes.append(f"Took row {head.number} as the header, although it holds numbers.")

    _check_widths(head, body, notes)
    places = _places(head, body, notes)
    columns = {name: tuple(_at(row, place) for row in body) for name, place in places.items()}
    asides = [
        Aside(row.number, [_at(row, place) for place in places.values()], reason)
        for reason, found in (skipped.items() if features else ())
        for row in found
    ]
    return Layout(columns, numbers, tuple(asides), notes, places)


def _not_data(head: Row, body: list[Row], hints: Hints, to_predict: bool) -> dict[str, list[Row]]:
    """Return the rows under the header that are not data, by the reason."""
    skipped = {"a repeat of the header": [row for row in body if row.cells == head.cells]}
    body = [row for row in body if row.cells != head.cells]
    if len(body) > 1 and _holds_units(body[0], body[1:_SAMPLE], hints.missing, to_predict):
        skipped["units under the header"] = [body.pop(0)]
    for _ in range(_MOST_FOOTERS):
        if not (reason := _footer(head, body, hints.missing)):
            break
        skipped.setdefault(reason, []).insert(0, body.pop())
    if len(filled(head)) > 1:
        columns = ([_at(row, place) for row in body] for place in range(len(head.cells)))
        skipped["a summary of other rows"] = [body[index] for index in totals.find(columns)]
    return skipped


def _on_skipped(verb: str, skipped: dict[str, list[Row]]) -> list[str]:
    return [
        f"{verb} {named('row', (row.number for row in found))} "
        f"({quote(show(filled(found[0])[0]))}): {reason}."
        for reason, found in skipped.items()
        if found
    ]


def _at(row: Row, place: int) -> Cell:
    return row.cells[place] if place < len(row.cells) else ""


def _holds_values(rows: Sequence[Row], place: int) -> bool:
    """Return whether most of a column is numbers or dates."""
    cells = [cell for row in rows for cell in row.cells[place : place + 1] if cell != ""]
    return 2 * sum(map(is_value, cells)) > len(cells)


def _holds_units(row: Row, below: list[Row], gaps: Sequence[str], to_predict: bool) -> bool:
    if len(row.cells) < 2 or has_values(row):
        return False
    if set(filled(row)) == {"-"}:
        return not to_predict
    stated = gap_words.matching(row.cells, gaps)
    words = {p for p, cell in enumerate(row.cells) if not is_missing(cell) and cell not in stated}
    if any(row.cells[place] == _at(other, place) for place in words for other in below):
        return False  # a category, so this is data with a bad cell
    numeric = {place for place in range(len(row.cells)) if _holds_values(below, place)}
    if words <= numeric:
        return bool(words)
    # Words under text as well: a second header, if nearly every column has one.
    return not to_predict and bool(words & numeric) and 4 * len(words) > 3 * len(row.cells)


def _footer(head: Row, body: list[Row], gaps: Sequence[str]) -> str:
    """Return why the last row is not data, or "" if it is."""
    if len(body) < 2 or len(filled(head)) < 2:
        return ""
    last, above = body[-1], body[:-1]
    first = filled(last)[0]
    if is_value(first) or gap_words.matching([first], gaps):
        return ""
    place = last.cells.index(first)
    out_of_place = _holds_values(above[:_SAMPLE], place) and not is_missing(first)
    if totals.LABEL.fullmatch(show(first)) and (out_of_place or _sums_up(last, above)):
        return "a summary of the rows above"
    apart = len(last.cells) < len(head.cells) or any(
        b.number > a.number + 1 and all(len(filled(row)) == 1 for row in body[-count:])
        for count, (b, a) in enumerate(pairwise(body[: -_MOST_FOOTERS - 1 : -1]), start=1)
    )
    return "a remark under the table" if len(filled(last)) == 1 and (out_of_place or apart) else ""


def _sums_up(last: Row, above: list[Row]) -> bool:
    """Return whether most of the row's numbers are the sum or the mean of their column."""
    above = [row for row in above if not totals.LABEL.fullmatch(show(filled(row)[0]))] or above
    agreements = []
    for place, cell in enumerate(last.cells):
        if stated := numerals.parse(cell):
            found = [numerals.parse(c) for row in above for c in row.cells[place : place + 1]]
            agreements.append(
                any(
                    math.isclose(value, total, rel_tol=5e-3)
                    for mark, value in stated.values.items()
                    if len(terms := [n.values[mark] for n in found if n and mark in n.values]) > 1
                    for total in (sum(terms), sum(terms) / len(terms))
                )
            )
    return 2 * sum(agreements) > len(agreements)


def _check_widths(head: Row, body: list[Row], notes: list[str]) -> None:
    width = len(head.cells)
    needed = 1 + max(place for place, cell in enumerate(head.cells) if cell != "")
    usual = Counter(len(row.cells) for row in body).most_common(1)[0][0]
    for number, cells in body:
        if len(cells) < needed or (len(cells) != width and set(cells[needed:]) - {""}):
            raise TableError(
                f"the header in row {head.number} has {width} cells but row {number} has "
                f"{len(cells)}; look for a missing separator, or one inside an unquoted value"
            )
    if longer := [number for number, cells in body if len(cells) > max(width, usual)]:
        notes.append(f"Ignored a surplus separator in {named('row', longer)}; check its cells.")


def _places(head: Row, body: list[Row], notes: list[str]) -> dict[str, int]:
    """Return the place in a row of each column that has a name or a value."""
    places: dict[str, int] = {}
    for place, cell in enumerate(head.cells):
        name = " ".join(show(cell).split())
        if not name and all(_at(row, place) == "" for row in body):
            continue
        if not name:
            name = f"unnamed {place + 1}"
            notes.append(f"Column {place + 1} has no name, and is called {quote(name)}.")
        if name in places:
            raise TableError(
                f"two columns in row {head.number} are named {quote(name)}; rename one"
            )
        places[name] = place
    return places
