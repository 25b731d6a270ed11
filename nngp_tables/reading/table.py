"""A table as it was found in a file: named columns of cells that are not yet interpreted."""

import sys
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import NamedTuple

from nngp_tables.messages import TableError, listing, quote
from nngp_tables.reading import numerals
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.spelling import fold

# A float is a number that a workbook stored as one. An empty cell is "".
Cell = str | float


class Row(NamedTuple):
    """The cells of one row, and its number as a spreadsheet shows it."""

    number: int
    cells: list[Cell]

    @property
    def is_empty(self) -> bool:
        return self.cells.count("") == len(self.cells)


class Aside(NamedTuple):
    """A row of a file to predict that is not data, such as a total. It is written out as it is."""

    number: int
    cells: list[Cell]
    reason: str


@dataclass(frozen=True)
class Form:
    """How a column is written: what it takes to read the same column of another file."""

    name: str
    kind: str  # "number", "date", "time" or "text"
    gap_words: Sequence[str] = ()  # beyond the usual ones
    style: str = ""  # the decimal mark or the order of day and month, where it mattered
    unit: str = ""
    first_year: int | None = None  # of the hundred in which a two-digit year lies
    truths: Sequence[str] = ()  # its no and its yes, if it holds nothing else
    could_be_serials: bool = False  # its numbers, a spreadsheet's for dates
    was_swapped: bool = False  # in day and month, by a spreadsheet
    is_index: bool = False  # of a DataFrame, so that a later one may well lack it
    zone: str = ""  # the name of its local clock, if that is known
    offsets: Sequence[float] = (0.0,)  # that clock's hours ahead of UTC, the commonest first


@dataclass(frozen=True, eq=False)
class Table:
    """Columns by name, the file's number for each row, and what the reader decided.

    `kinds` and `zones` are what a DataFrame's dtypes say, and `indexed` are the columns from its
    index. What a workbook hides is read like the rest, and is not to be shown.
    """

    filename: str
    columns: dict[str, tuple[Cell, ...]]
    rows: tuple[int, ...]
    hints: Hints
    separator: str = ""
    notes: tuple[str, ...] = ()
    asides: tuple[Aside, ...] = ()
    encoding: str = ""
    kinds: Mapping[str, str] = field(default_factory=dict)
    zones: Mapping[str, str] = field(default_factory=dict)
    indexed: frozenset[str] = frozenset()
    hidden_columns: frozenset[str] = frozenset()
    hidden_rows: frozenset[int] = frozenset()

    @property
    def source(self) -> str:
        """The file's name as messages give it."""
        return quote(self.filename)

    def size(self) -> int:
        """Return about how many bytes the cells take, with the columns that are read from them."""
        return sum(
            sum(map(sys.getsizeof, cells)) + 16 * len(cells) for cells in self.columns.values()
        )

    def find(self, name: str) -> str:
        """Return the column's name as this table spells it."""
        if name in self.columns:
            return name
        found = [other for other in self.columns if fold(other) == fold(name)]
        if len(found) == 1:
            return found[0]
        if found:
            raise TableError(f"{self.source}: {quote(name)} could be {listing(map(quote, found))}")
        names = listing(map(quote, self.columns), longest=20)
        raise TableError(f"{self.source}: no column is named {quote(name)}; it has {names}")

    def stated_kind(self, name: str) -> str | None:
        """Return the kind of a column, if the user or its dtype said it."""
        kinds = {self.find(given): kind for given, kind in self.hints.kinds.items()}
        return kinds.get(name, self.kinds.get(name))

    def fault(self, name: str, index: int, cause: str, hint: str = "") -> TableError:
        """Return the error for one cell: where it is, what it holds, and `cause`."""
        cell = quote(show(self.columns[name][index]))
        place = f"{self.source}, row {self.rows[index]}, column {quote(name)}"
        return TableError(f"{place}: {cell} {cause}", hint)

    @cached_property
    def decimal_marks(self) -> set[str]:
        """The decimal marks that the table's columns prove to be in use."""
        return {mark for cells in self.columns.values() if (mark := numerals.proven_mark(cells))}


def show(cell: Cell) -> str:
    """Return a cell as text; a workbook's 3.0 is the 3 that its author typed."""
    return cell if isinstance(cell, str) else repr(float(cell)).removesuffix(".0")
