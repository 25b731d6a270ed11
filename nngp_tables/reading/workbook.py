"""Take the rows of cells from a workbook, in a process of its own whose memory is capped.

The reader allocates the whole rectangle around a sheet's values, and a copy of a shared text for
each cell that refers to it. So a tiny file can ask for gigabytes, and end the process that reads.
"""

import json
import subprocess
import sys
import threading
import time
from collections.abc import Generator, Iterator
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from nngp_core import memory
from nngp_tables import limits
from nngp_tables.messages import TableError, listing, named, quote
from nngp_tables.reading import dates
from nngp_tables.reading.spelling import tidy
from nngp_tables.reading.table import Cell, Row

_ZIP, _XLS = b"PK\x03\x04", b"\xd0\xcf\x11\xe0"
_PROGRAM = Path(__file__).with_name("sheet_process.py")
_FAULTS = {
    "password": "the workbook has a password; save a copy without one",
    "damage": "this is not a workbook, or it is damaged; open it and save it as .xlsx or CSV",
}


class Hidden(NamedTuple):
    """The numbers of the rows that a sheet hides, and the places of such columns, from 0."""

    rows: frozenset[int] = frozenset()
    places: frozenset[int] = frozenset()


def is_workbook(data: bytes) -> bool:
    """Return whether the bytes begin as a workbook's do, whatever the file is called."""
    return data.startswith((_ZIP, _XLS))


def split(data: bytes, sheet: str | None) -> tuple[list[Row], Hidden, list[str]]:
    """Return the rows of `sheet` or else of the largest visible one, what it hides, and notes."""
    with closing(_ask(data, sheet)) as lines:
        head = next(lines)
        visible = [quote(name) for name in head.get("visible", [])]
        if head.get("fault") == "no sheet":
            missing = f"no sheet named {quote(sheet)}" if sheet else "no visible sheet of cells"
            raise TableError(f"the workbook has {missing}" + _only(visible))
        if "fault" in head:
            raise TableError(_FAULTS[head["fault"]])
        name = quote(head["name"])
        try:
            rows = _rows(head, lines)
        except TableError as error:
            raise TableError(f"sheet {name}: {error}", "sheet" if visible[1:] else "") from error
    notes = _repeat_merged(rows, head["merged"])
    if not sheet and (others := [other for other in visible if other != name]):
        notes.append(f"Read the largest sheet, {name}, and not {listing(others)}.")
    return rows, _hidden(head), notes


def _hidden(head: dict[str, Any]) -> Hidden:
    ends = dict(zip(("rows", "columns"), head["last"], strict=True))
    found: dict[str, set[int]] = {axis: set() for axis in ends}
    for axis, start, stop in head["hidden"]:
        found[axis].update(range(start, min(stop, ends[axis] + 1)))
    return Hidden(frozenset(index + 1 for index in found["rows"]), frozenset(found["columns"]))


def _only(names: list[str]) -> str:
    return f", only {listing(names)}" if names else ""


def _rows(head: dict[str, Any], lines: Iterator[Any]) -> list[Row]:
    (_, left), (bottom, right) = head["first"], head["last"]
    limits.check_shape(bottom + 1, right + 1)
    limits.check_memory((bottom + 1) * (right + 1), 0)
    rows = []
    for number, cells in enumerate(lines, start=1):
        if isinstance(cells, dict):
            raise TableError(
                f"row {number} has a number that is formatted as a date or time but is too "
                "large for one; correct or clear it"
            )
        rows.append(Row(number, [*map(_cell, [""] * left + cells)]))
    return rows


def _cell(value: str | float | dict[str, float]) -> Cell:
    if isinstance(value, dict):
        return dates.clock(value["days"])
    return tidy(value) if isinstance(value, str) else value


def _repeat_merged(rows: list[Row], ranges: list[Any]) -> list[str]:
    merged = set()
    for (top, left), (bottom, _) in ranges:
        if top < bottom < len(rows) and left < len(rows[top].cells):
            merged.add(top + 1)
            for row in rows[top + 1 : bottom + 1]:
                if not row.is_empty:
                    row.cells[left] = rows[top].cells[left]
    return (
        [f"Repeated the cells merged downwards from {named('row', sorted(merged))}."]
        if merged
        else []
    )


def _ask(data: bytes, sheet: str | None) -> Generator[Any, None, None]:
    """Yield what `sheet_process` says of the workbook."""
    cap = limits.workbook_memory(len(data))
    limits.require_memory(limits.workbook_memory(0), "reading it", "try again later")
    cap = min(cap, memory.available())
    command = [sys.executable, "-P", str(_PROGRAM), str(cap), *([sheet] if sheet else [])]
    pipe = subprocess.PIPE
    with subprocess.Popen(command, stdin=pipe, stdout=pipe, stderr=subprocess.DEVNULL) as child:
        assert child.stdin
        assert child.stdout
        threading.Thread(target=_watch, args=(child, cap), daemon=True).start()
        try:
            with suppress(OSError), child.stdin:  # it may have ended already
                child.stdin.write(data)
            letters = 0
            for line in child.stdout:
                letters += len(line)
                limits.check_unpacked(letters)
                if line.endswith(b"\n"):
                    yield json.loads(line)
            if child.wait():
                raise TableError(
                    f"the workbook needs more than {cap // limits.MEGABYTE} MB of memory or "
                    f"{limits.WORKBOOK_SECONDS} s to open; delete any stray cell far from the "
                    "table, or save the sheet as CSV"
                )
        finally:
            child.kill()


def _watch(child: subprocess.Popen[bytes], cap: int) -> None:
    """End the child when it outgrows `cap`, which only Linux would do by itself, or hangs."""
    deadline = time.monotonic() + limits.WORKBOOK_SECONDS
    with suppress(psutil.Error):
        process = psutil.Process(child.pid)
        while child.poll() is None:
            # On Windows, a virtual environment's python.exe starts the real one.
            for member in [*(process.children() if sys.platform == "win32" else []), process]:
                if member.memory_info().rss > cap or time.monotonic() > deadline:
                    member.kill()
            time.sleep(0.01)
