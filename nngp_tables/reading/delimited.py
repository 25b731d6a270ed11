"""Split text into rows of cells, at whichever separator it uses."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice, pairwise
from statistics import multimode

from nngp_tables import limits
from nngp_tables.messages import TableError, named
from nngp_tables.reading import numerals
from nngp_tables.reading.spelling import tidy
from nngp_tables.reading.table import Row

# A tie goes to the earlier one: commas also turn up inside numbers and names.
_SEPARATORS = "\t;,|"
_NO_SEPARATOR = "\x1f"
_DECLARATION = re.compile(r'"?sep=([\t;,|])"?[\t;,]*(?=[\r\n])', re.IGNORECASE)
_SAMPLE_ROWS = 200
_SAMPLE_LETTERS = 1_000_000


def split(text: str, separator: str | None) -> tuple[list[Row], str, list[str]]:
    """Return the rows, the separator, and notes. A blank line is a row only in a lone column."""
    if declared := _DECLARATION.match(text):
        text, separator = text[declared.end() :], separator or declared[1]
    separator = separator or _guess_separator(text[:_SAMPLE_LETTERS])
    limits.check_memory(text.count(separator) + text.count("\n"), len(text))
    text = text.rstrip("\r\n") + "\n"
    rows: list[Row] = []
    spanning = []
    count = width = 0
    for number, (fields, lines) in enumerate(_records(text, separator), start=1):
        row = Row(number, [tidy(field) for field in fields] if any(fields) else [""])
        if not row.is_empty:
            count, width = count + 1, max(width, len(fields))
            limits.check_shape(count, width)
        if not row.is_empty or len(fields) > 1 or separator == _NO_SEPARATOR:
            rows.append(row)
        if lines > 1:
            spanning.append(number)
    notes = [f"A quoted cell spans lines in {named('row', spanning)}."] if spanning else []
    return rows, separator, notes


def _records(text: str, separator: str) -> Iterator[tuple[list[str], int]]:
    """Yield the fields of each record, and the number of lines that it took."""
    taken: list[str] = []
    usual = _usual_count(text[:_SAMPLE_LETTERS], separator)
    end = rf"(?=[{re.escape(separator)}\r\n]|$)"

    def lines() -> Iterator[str]:
        for count, line in enumerate(io.StringIO(text, newline="")):
            # Bound the work on what never becomes a cell: blank lines, and one endless row.
            limits.check_shape(count // 20, 1)
            if len(line) > _SAMPLE_LETTERS:
                limits.check_shape(1, line.count(separator))
            taken.append(line if taken else _quote_dittos(line, separator, usual))
            yield taken[-1]

    first_line = 1
    try:
        for fields in csv.reader(lines(), delimiter=separator, skipinitialspace=True):
            # A lenient reader forgives `"Big" house`, but lets a stray quote swallow whole rows.
            if len(taken) > 1 or (fields and fields[-1].endswith(("\n", "\r"))):
                trimmed = (re.sub(f'" +{end}', '"', line) for line in taken)
                next(csv.reader(trimmed, delimiter=separator, skipinitialspace=True, strict=True))
                if separator == "\t" and all(line.count("\t") == usual for line in taken):
                    raise csv.Error  # each line is a whole row: the closing mark is another stray
            yield fields, len(taken)
            first_line += len(taken)
            taken.clear()
    except csv.Error as error:
        raise TableError(
            f"line {first_line} has a quotation mark that is never closed, "
            f"or a cell of more than {csv.field_size_limit():,} characters"
        ) from error


def _usual_count(sample: str, separator: str) -> int:
    lines = filter(None, sample.splitlines()[:_SAMPLE_ROWS])
    return max(multimode(line.count(separator) for line in lines), default=0)


def _quote_dittos(line: str, separator: str, usual: int) -> str:
    """Protect each cell that is one quotation mark, if the line is a whole row as it stands."""
    if '"' not in line or line.count(separator) != usual:
        return line
    cells = line.split(separator)
    if any(cell.count('"') % 2 and cell.strip() != '"' for cell in cells):
        return line  # a quoted cell with the separator in it
    return separator.join(c.replace('"', '""""') if c.strip() == '"' else c for c in cells)


def _guess_separator(sample: str) -> str:
    scores = {separator: _score(sample, separator) for separator in _SEPARATORS}
    best = max(scores, key=scores.__getitem__)
    has_header, even_rows = scores[best]
    first, *rest = sample.strip().splitlines() or [""]
    # One column of numbers with decimal commas looks like two columns without a header.
    lone_column = (
        not has_header and best not in first and all(map(numerals.parse, filter(None, rest[:20])))
    )
    return _NO_SEPARATOR if not even_rows or lone_column else best


def _score(sample: str, separator: str) -> tuple[bool, int]:
    """Return whether splitting here gives a header, and how many rows get the same width."""
    records: list[list[str]] = []
    # The sample may end inside a quoted cell.
    with suppress(csv.Error):
        usual = _usual_count(sample, separator)
        lines = (_quote_dittos(line, separator, usual) for line in io.StringIO(sample, newline=""))
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
        records.extend(islice(filter(None, reader), _SAMPLE_ROWS))
    widths = Counter(len(record) for record in records if len(record) > 1)
    # A name or two with a comma in it does not make a second column.
    if 3 * widths.total() <= len(records) - limits.HEADING_ROWS or not widths:
        return False, 0
    width, count = widths.most_common(1)[0]
    has_header = any(
        min(len(record), len(below)) >= max(2, width - 1) and not any(map(numerals.parse, record))
        for record, below in pairwise(records[: limits.HEADING_ROWS])
    )
    return has_header, count
