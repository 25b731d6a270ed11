"""Which rows and columns a sheet hides, which the reader of its cells does not tell.

`sheet_process` runs this, so it too imports nothing of this package.
"""

import io
import re
import struct
import zipfile
from collections.abc import Iterator
from xml.etree import ElementTree

#: "rows" or "columns", then the first that is hidden and the one after the last, counted from 0.
Span = tuple[str, int, int]

_TRUE = ("1", "true")
_SIGN_OF_HIDING = re.compile(rb"""hidden=["'][1t]|visibility=|ht=["']0[."']|width=["']0[."']""")
# The types of an .xlsb file's records.
_ROW, _COLUMNS, _SHEET = 0, 60, 156


def find(data: bytes, sheet: str) -> list[Span]:
    if not data.startswith(b"PK"):
        return list(_in_xls(data, sheet))
    with zipfile.ZipFile(io.BytesIO(data)) as book:
        parts = {name.lower().replace("\\", "/"): name for name in book.namelist()}
        if "content.xml" in parts:
            return list(_in_ods(book, sheet)) if _may_hide(book, "content.xml") else []
        if "xl/workbook.bin" in parts:
            link = _link_in_xlsb(book.read(parts["xl/workbook.bin"]), sheet)
            return list(_in_xlsb(book.read(_part(book, parts, "bin", link))))
        sheets = _elements(book, parts["xl/workbook.xml"])
        link = next(a["id"] for tag, a in sheets if tag == "sheet" and a["name"] == sheet)
        part = _part(book, parts, "xml", link)
        return list(_in_xlsx(book, part)) if _may_hide(book, part) else []


def _elements(book: zipfile.ZipFile, part: str) -> Iterator[tuple[str, dict[str, str]]]:
    """Yield each element's tag and attributes as it opens, without their namespaces."""
    with book.open(part) as file:
        for event, element in ElementTree.iterparse(file, ("start", "end")):
            if event == "end":
                element.clear()
            elif (tag := element.tag.rpartition("}")[2]) not in ("c", "v"):
                yield tag, {key.rpartition("}")[2]: value for key, value in element.items()}


def _may_hide(book: zipfile.ZipFile, part: str) -> bool:
    """Search the bytes first, which is far quicker than parsing them."""
    with book.open(part) as file:
        text = b""
        while more := file.read(2**20):
            if _SIGN_OF_HIDING.search(text := text[-20:] + more):
                return True
    return False


def _part(book: zipfile.ZipFile, parts: dict[str, str], kind: str, link: str) -> str:
    links = _elements(book, parts[f"xl/_rels/workbook.{kind}.rels"])
    target = next(a["Target"] for _, a in links if a.get("Id") == link)
    return parts["xl/" + target.lower().lstrip("/").removeprefix("xl/")]


def _in_xlsx(book: zipfile.ZipFile, part: str) -> Iterator[Span]:
    row = 0
    for tag, found in _elements(book, part):
        is_hidden = found.get("hidden") in _TRUE
        if tag == "row":
            row = int(found.get("r", row + 1))
            if is_hidden or float(found.get("ht", 1)) == 0:
                yield "rows", row - 1, row
        elif tag == "col" and (is_hidden or float(found.get("width", 1)) == 0):
            yield "columns", int(found["min"]) - 1, int(found["max"])


def _in_ods(book: zipfile.ZipFile, sheet: str) -> Iterator[Span]:
    places, is_inside = {"rows": 0, "columns": 0}, False
    for tag, found in _elements(book, "content.xml"):
        if tag == "table":
            is_inside = found.get("name") == sheet
        elif is_inside and (axis := tag.removeprefix("table-") + "s") in places:
            start = places[axis]
            places[axis] += int(found.get(f"number-{axis}-repeated", 1))
            if found.get("visibility", "visible") != "visible":
                yield axis, start, places[axis]


def _in_xls(data: bytes, name: str) -> Iterator[Span]:
    import xlrd  # few workbooks are this old

    book = xlrd.open_workbook(
        file_contents=data,
        logfile=io.StringIO(),
        formatting_info=True,
        on_demand=True,
        ragged_rows=True,
        ignore_workbook_corruption=True,
    )
    sheet = book.sheet_by_name(name)
    for axis, formats in (("rows", sheet.rowinfo_map), ("columns", sheet.colinfo_map)):
        yield from ((axis, place, place + 1) for place, found in formats.items() if found.hidden)


def _in_xlsb(part: bytes) -> Iterator[Span]:
    for kind, content in _records(part):
        if kind == _ROW and content[11] & 0x10:
            (row,) = struct.unpack_from("<I", content)
            yield "rows", row, row + 1
        elif kind == _COLUMNS and content[16] & 0x01:
            first, last = struct.unpack_from("<2I", content)
            yield "columns", first, last + 1


def _link_in_xlsb(part: bytes, sheet: str) -> str:
    """A sheet's record has eight bytes, then its link and its name, each after its length."""
    links = {}
    for kind, content in _records(part):
        if kind == _SHEET:
            end = 12 + 2 * struct.unpack_from("<I", content, 8)[0]
            links[content[end + 4 :].decode("utf-16-le")] = content[12:end].decode("utf-16-le")
    return links[sheet]


def _records(part: bytes) -> Iterator[tuple[int, bytes]]:
    """Each is its type, its length and its content. The two numbers have seven bits a byte."""
    file = io.BytesIO(part)

    def number() -> int:
        byte = file.read(1)[0]
        return byte if byte < 128 else byte - 128 + 128 * number()

    while file.tell() < len(part):
        yield number(), file.read(number())
