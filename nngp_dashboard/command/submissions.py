"""Find the homework in a file: links among any words, or in a course system's table.

Links are only read. Nothing is fetched, and the server that they name plays no part.
"""

import csv
import io
import re
from collections.abc import Iterator, Sequence
from typing import NamedTuple
from urllib.parse import parse_qsl, urlsplit

from nngp_dashboard.live import homework
from nngp_dashboard.live.homework import Sheet, one_line
from nngp_dashboard.page.settings import ANSWERS, STUDENT
from nngp_tables import TableError
from nngp_tables.reading import charsets, is_workbook

_WORD = re.compile(r'(?:(?!(?<=[,;|(\[])https?://)[^\s<>"“”])+|https?://[^\s<>"“”]*', re.IGNORECASE)
_SCHEME = re.compile("https?://", re.IGNORECASE)
_ANSWER = re.compile(r"answer_\w+=|answers=")
# Headings of the columns that name a student, and of the others that tell two students apart.
_NAME = re.compile(r"(?!user|file|assignment|course|group).*name|student$|nom\b|prénom|nombre")
_IDENTITY = re.compile(r"mail|\bid\b|identifier|user|login|student|matri")


class Submission(NamedTuple):
    """One link's `sheet`, the `line` where it stands, and `who` the table says that it is from."""

    line: int
    who: str
    sheet: Sheet


class _Record(NamedTuple):
    line: int
    name: str
    who: str
    text: str


def read(data: bytes, filename: str) -> tuple[list[Submission], list[str]]:
    """Return what was handed in, broken links included, and notes on how the file was read."""
    if is_workbook(data):
        raise ValueError(f"{filename} is a workbook or an archive; export it as CSV")
    try:
        text, _, notes = charsets.decode(data, None)
    except TableError as error:
        raise ValueError(f"{filename} is not text; save it as CSV UTF-8") from error
    # Course systems keep what a student typed as HTML.
    records = [*_records(re.sub("&(?:amp;)+", "&", text), filename)]
    if not any(_links(record.text) for record in records):
        raise ValueError(f"{filename} holds no link")
    found = [one for record in records for one in _submissions(record)]
    return found, [note.partition(" If that")[0] for note in notes]


def _records(text: str, filename: str) -> Iterator[_Record]:
    """Yield the rows of a table, or else the lines with links, each named by its first words."""
    lines = io.StringIO(text, newline="").readlines()
    first = next((at for at, line in enumerate(lines) if _links(line)), len(lines))
    for at, line in enumerate(lines[: min(first, 20)]):
        separator = max("\t;,|", key=line.count)
        header = [cell.strip(' "\r\n').lower() for cell in line.split(separator)]
        is_named = any(_NAME.match(cell) or _IDENTITY.search(cell) for cell in header)
        if sum(map(bool, header)) > 1 and is_named and max(map(len, header)) < 200:
            rows = [*_rows(lines, at, separator)]
            # A sentence such as "Names, then links" is no header.
            if any(len(cells) > 1 and _links(" ".join(cells[1:])) for _, cells in rows) or (
                filename.lower().endswith((".csv", ".tsv"))
            ):
                yield from _named(rows)
                return
    if filename.lower().endswith((".csv", ".tsv")) and first < len(lines):
        rows = [*_rows(lines, first, max(",\t;", key=lines[first].count))]
        numbered = [(number, " ".join(cells)) for number, cells in rows]
    else:
        numbered = [*enumerate(lines, 1)]
    for number, line in numbered:
        if links := _links(line):
            name = re.sub(r"<[^<>]*>?", " ", line.partition(links[0])[0])
            yield _Record(number, name.strip(' \t,;:|"([').removesuffix(" -"), "", line)


def _rows(lines: Sequence[str], start: int, separator: str) -> Iterator[tuple[int, list[str]]]:
    csv.field_size_limit(2**31 - 1)
    reader = csv.reader(lines[start:], delimiter=separator, skipinitialspace=True)
    number = start + 1
    for cells in reader:
        # In a table typed by hand, the commas in a link's points have parted it.
        links = [at for at, cell in enumerate(cells) if _SCHEME.search(cell)]
        tails = [at for at, cell in enumerate(cells) if "&answer_" in cell and at not in links]
        if len(links) == 1 and tails and "?" not in cells[tails[-1]] and tails[-1] > links[0]:
            cells[links[0] : tails[-1] + 1] = [separator.join(cells[links[0] : tails[-1] + 1])]
        if any(cell.strip() for cell in cells):
            yield number, cells
        number = start + reader.line_num + 1


def _named(rows: Sequence[tuple[int, list[str]]]) -> Iterator[_Record]:
    header = [cell.strip().lower() for cell in rows[0][1]]
    for number, cells in rows[1:]:
        plain = [pair for pair in zip(header, cells, strict=False) if not _links(pair[1])]
        names = [cell for heading, cell in plain if _NAME.match(heading)]
        who = [cell for heading, cell in plain if _NAME.match(heading) or _IDENTITY.search(heading)]
        yield _Record(number, " ".join(names or who), one_line(" ".join(who), 200), " ".join(cells))


def _links(text: str) -> list[str]:
    links = []
    for word in _WORD.findall(text):
        if scheme := _SCHEME.search(word):
            links.append(word[scheme.start() :])
        elif _ANSWER.search(word):
            links.append(word[max(map(word.partition("?")[0].rfind, ",;|(")) + 1 :])
    return [*dict.fromkeys(link.rstrip(".,;:!)]'|*") for link in links)]


def _submissions(record: _Record) -> Iterator[Submission]:
    links = _links(record.text)
    # A row may also link to the student's profile, or to a view that they liked.
    sheets = [*map(_sheet, [link for link in links if "answer" in link] or links[:1])]
    signed = {sheet.name for sheet in sheets if sheet.name}
    name = signed.pop() if len(signed) == 1 else one_line(record.name, STUDENT.longest)
    for sheet in sheets or [Sheet(problems=["No link was handed in."])]:
        sheet.name = sheet.name or name
        yield Submission(record.line, record.who, sheet)


def _sheet(text: str) -> Sheet:
    try:
        parts = urlsplit(text)
        link = dict(parse_qsl(parts.query, max_num_fields=500))
        # Mail programs wrap a link in one of their own.
        if _ANSWER.search(inner := link.get("url", link.get("q", ""))):
            parts = urlsplit(inner)
            link = dict(parse_qsl(parts.query, max_num_fields=500))
    except ValueError:
        return Sheet(problems=[f"“{one_line(text, 60)}” cannot be read as a link."])
    # The first page's path is the server's base path, which can be anything.
    pages, url = (
        {page.url: page for page in homework.course()},
        parts.path.rstrip("/").split("/")[-1],
    )
    sheet = homework.read(pages.get(url, pages[""]), link)
    if not sheet.answers and url not in pages and ANSWERS.name not in link:
        sheet.problems = [f"“{one_line(text, 60)}” is not a link to a page of the course."]
    elif not (sheet.answers or sheet.problems):
        sheet.problems = ["The link holds no answers."]
    return sheet
