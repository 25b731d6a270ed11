"""What the user says about a file, in place of the reader's guesses."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Self

from nngp_tables.messages import TableError, listing, quote
from nngp_tables.reading.dates import ORDERS

KINDS = ("number", "date", "text")


@dataclass(frozen=True, kw_only=True)
class Hints:
    """How to read a table. Whatever is left out is guessed, and the guess is reported.

    Args:
        sheet: the name of a workbook's sheet.
        separator: the character between cells.
        header_row: the row of the columns' names, counted from 1.
        all_rows: every row under the header is data, even if it looks like units or a total.
        encoding: that of a text file which is not Unicode, such as "cp1250".
        decimal: the decimal mark, "." or ",".
        dates: "day-first", "month-first" or "year-first".
        first_year: two-digit years lie in the hundred years from this one.
        missing: further words or numbers that stand for a gap.
        kinds: "number", "date" or "text", by the column's name. Text is taken as typed.
        trust: the columns whose every cell is taken as it is, however wild.
    """

    sheet: str | None = None
    separator: str | None = None
    header_row: int | None = None
    all_rows: bool = False
    encoding: str | None = None
    decimal: str | None = None
    dates: str | None = None
    first_year: int | None = None
    missing: Sequence[str] = ()
    kinds: Mapping[str, str] = field(default_factory=dict, hash=False)
    trust: Sequence[str] = ()

    def __post_init__(self) -> None:
        for name, words in (("missing", self.missing), ("trust", self.trust)):
            several = [words] if isinstance(words, str) else words
            object.__setattr__(self, name, tuple(map(str, several)))
        object.__setattr__(self, "kinds", dict(self.kinds))
        _one_of("the decimal mark", self.decimal, (".", ","))
        _one_of("the order of dates", self.dates, ORDERS)
        for name, kind in self.kinds.items():
            _one_of(f"the kind of {quote(name)}", kind, KINDS)
        if self.separator is not None and (len(self.separator) != 1 or self.separator in '"\r\n'):
            raise TableError(f"the separator is one character, not {quote(self.separator)}")
        if self.header_row is not None and self.header_row < 1:
            raise TableError(f"rows are counted from 1, so none is row {self.header_row}")
        if self.first_year is not None and not 1000 <= self.first_year <= 9000:
            raise TableError(f"the first year has four digits, unlike {self.first_year}")
        try:
            "".encode(self.encoding or "utf-8")
        except (LookupError, ValueError):
            raise TableError(f"no encoding is named {quote(self.encoding)}") from None

    def for_another_file(self) -> Self:
        """Return the hints on how values are written, without those on where they stand."""
        return replace(self, sheet=None, separator=None, header_row=None, kinds={}, trust=())


def _one_of(subject: str, value: str | None, allowed: Sequence[str]) -> None:
    if value is not None and value not in allowed:
        options = listing(map(quote, allowed)).replace(" and ", " or ")
        raise TableError(f"{subject} is {options}, not {quote(value)}")
