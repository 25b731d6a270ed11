"""A program that `workbook` runs: a workbook on stdin, one sheet as lines of JSON on stdout.

Its arguments are the bytes of memory that it may take and, if one was named, the sheet. The first
line describes the sheet, and each further one is a row. A line may instead name a `fault`.
It imports nothing of this package, so that it starts at once.
"""

import io
import json
import runpy
import sys
from collections.abc import Iterator
from contextlib import suppress
from datetime import timedelta
from pathlib import Path

import python_calamine as calamine


def _lines(data: bytes, wanted: list[str]) -> Iterator[object]:
    book = calamine.CalamineWorkbook.from_filelike(io.BytesIO(data))
    sheets = [s for s in book.sheets_metadata if s.typ == calamine.SheetTypeEnum.WorkSheet]
    visible = [s.name for s in sheets if s.visible == calamine.SheetVisibleEnum.Visible]
    names = [s.name for s in sheets if s.name.casefold() in map(str.casefold, wanted)]
    if not (candidates := names if wanted else visible):
        yield {"fault": "no sheet", "visible": visible}
        return
    sheet = max(map(book.get_sheet_by_name, candidates), key=lambda s: s.height * s.width)
    find_hidden = runpy.run_path(str(Path(__file__).with_name("hidden_cells.py")))["find"]
    yield {
        "name": sheet.name,
        "visible": visible,
        "first": sheet.start or (0, 0),
        "last": sheet.end or (0, 0),
        "merged": sheet.merged_cell_ranges or [],
        "hidden": find_hidden(data, sheet.name),
    }
    if sheet.start:
        yield from ([_cell(value) for value in row] for row in sheet.iter_rows())


def _cell(value: object) -> str | float | dict[str, float]:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            return float(value)
        case timedelta():
            return {"days": value / timedelta(days=1)}
        case _:
            return str(value)


def _main(cap: str, *wanted: str) -> None:
    if sys.platform != "win32":
        import resource

        resource.setrlimit(resource.RLIMIT_CORE, (0, 0))  # a dump would put the upload on disk
        with suppress(ValueError, OSError):  # macOS declines, and so does a lower limit
            resource.setrlimit(resource.RLIMIT_AS, (int(cap), int(cap)))
    try:
        for line in _lines(sys.stdin.buffer.read(), list(wanted)):
            print(json.dumps(line))
    except MemoryError:
        raise
    except BaseException as error:  # a panic in Rust is no Exception
        if "limit exceeded" in str(error):  # the reader's own, of 100 million cells
            raise
        fault = "password" if isinstance(error, calamine.PasswordError) else "damage"
        print(json.dumps({"fault": fault}))


if __name__ == "__main__":
    _main(*sys.argv[1:])
