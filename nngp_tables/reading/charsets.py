"""Turn a file's bytes into text."""

import re

import chardet

from nngp_tables.messages import TableError, quote

_UNICODE = ["utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"]
_WINDOWS = ["cp1250", "cp1251", "cp1252", "cp1253", "cp1254"]
_ALL = [*_UNICODE, *_WINDOWS, "mac_roman", "cp932", "gb18030", "cp949"]
_TELLING_WORD = re.compile(r"\w{0,20}[^\0-\x7f\s]\w*")


def decode(data: bytes, code_page: str | None) -> tuple[str, str, list[str]]:
    """Return the text, its encoding, and a note if that is a guess. Unicode beats `code_page`."""
    # Among thousands of digits, the few cells that show the encoding would not count.
    cells = (cell for cell in re.split(rb"[,;\t\r\n]", data) if not cell.isascii())
    shapes = dict.fromkeys(re.sub(rb"[\d.]+", b"0", cell) for cell in dict.fromkeys(cells))
    sample = data if b"\0" in data[:1000] else b" ".join(shapes)
    encoding = chardet.detect(sample, include_encodings=_ALL, compat_names=False)["encoding"]
    if encoding is None:
        raise TableError("this is not a table; use a CSV, TSV, Excel or OpenDocument file")
    is_guess = encoding not in _UNICODE and not code_page
    if encoding not in _UNICODE and code_page:
        encoding = code_page
    try:
        text = data.decode(encoding)
    except UnicodeError as error:
        line = data[: getattr(error, "start", 0)].count(b"\n") + 1
        message = f"line {line} is not {encoding} text; save the file as CSV UTF-8, or name"
        raise TableError(f"{message} its encoding", "encoding") from error
    word = _TELLING_WORD.search(text) if is_guess else None
    if not word:
        return text, encoding, []
    note = f"Read as {encoding} text, which gives {quote(word[0])}."
    return text, encoding, [f"{note} If that is wrong, name the encoding (--encoding)."]
