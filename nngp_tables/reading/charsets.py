"""Turn a file's bytes into text."""

import re

import chardet

from nngp_tables.messages import TableError

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_CODE_PAGES = ["cp1252", "cp1250", "cp1251", "cp1253", "cp932", "gb18030", "cp949", "big5"]
# Detectors misjudge a few Western words, such as "£5" or "città". So those are taken for cp1252
# unless they then show what Western text never has: a run of accents, or a sign inside a word.
_NOT_WESTERN = re.compile(r"[^\0-\x7f]{4}|[^\W\d][§¹³¿¥£ˆ‡‰ƒ†][^\W\d]|\ufffd|[a-z][ŠŸŽ]")


def decode(data: bytes, code_page: str | None) -> tuple[str, list[str]]:
    """Return the text, and a note if its encoding is a guess. Unicode overrides `code_page`."""
    # Among thousands of digits, the few cells that show the encoding would not count.
    cells = dict.fromkeys(cell for cell in re.split(rb"[,;\t\r\n]", data) if not cell.isascii())
    sample = data if b"\0" in data[:1000] else b" ".join(cells)
    found = chardet.detect(sample, include_encodings=_UNICODE + _CODE_PAGES, compat_names=False)
    encoding, notes = found["encoding"], []
    if encoding is None or data.startswith(b"%PDF"):
        raise TableError("this is not a table; use a CSV, TSV, Excel or OpenDocument file")
    if encoding not in _UNICODE:
        if code_page:
            encoding = code_page
        elif 2 * sum(cell.decode(errors="ignore").encode() == cell for cell in cells) >= len(cells):
            encoding = "utf-8"  # with some lines of another kind, which are refused below
        else:
            if b"\r" in data and b"\n" not in data:
                encoding = "mac_roman"  # only Excel's "CSV (Macintosh)" ends its lines so
            elif not _NOT_WESTERN.search(sample.decode("cp1252", errors="replace")):
                encoding = "cp1252"
            notes = [f"Read as {encoding} text. If letters look wrong, name the encoding."]
    try:
        return data.decode(encoding), notes
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        message = f"line {line} is not in the encoding of the rest ({encoding})"
        raise TableError(f"{message}; save it as CSV UTF-8") from error
