"""Homework in one link: `/?name=Ada&answers=kernel.by_hand:1.32/depth.fade:1024/end`.

A link holds answers and no marks, so whoever opens it computes them afresh. Its last word shows
that it was not cut short on the way. A link to one page may hold that page's as `answer_<name>=`.
"""

import unicodedata
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cache
from importlib import import_module
from typing import Any, NamedTuple
from urllib.parse import urlencode

from nngp_core import progress
from nngp_dashboard.course.exercises import Choose, Exercise
from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import marking
from nngp_dashboard.live.address import Link
from nngp_dashboard.page import escape
from nngp_dashboard.page.settings import ANSWERS, STUDENT, Settings

_END = "end"


class Task(NamedTuple):
    """An exercise, and the page that sets it."""

    page: Page
    exercise: Exercise

    def is_right(self, answer: str) -> bool:
        """Mark an answer."""
        return marking.mark(self.page, self.exercise, answer).right


@dataclass
class Sheet:
    """What was handed in: `answers` by the names in `tasks`, and sentences on what is amiss."""

    name: str = ""
    answers: dict[str, str] = field(default_factory=dict)
    problems: list[str] = field(default_factory=list)


def course() -> tuple[Page, ...]:
    """Return the pages. They stand on this package, so they are imported only when needed."""
    pages: tuple[Page, ...] = import_module("pages").PAGES
    return pages


@cache
def tasks() -> dict[str, Task]:
    """Return every exercise in the order of the course, by a name such as `kernel.by_hand`."""
    return {
        f"{page.name}.{one.name}": Task(page, one) for page in course() for one in page.exercises
    }


def read(page: Page, link: Link) -> Sheet:
    """Return the name and the answers in any link to a page."""
    sheet = Sheet(one_line(link.get(STUDENT.name, ""), STUDENT.longest))
    given = [
        (f"{page.name}.{name.removeprefix('answer_')}", text)
        for name, text in link.items()
        if name.startswith("answer_")
    ]
    if packed := link.get(ANSWERS.name):
        *entries, last = packed.split("/")
        given += [entry.partition(":")[::2] for entry in entries]
        if last != _END:
            sheet.problems.append("The link is cut short, so answers may be missing.")
    unknown = [name for name, _ in given if name not in tasks()]
    if unknown:
        more = f", nor {len(unknown) - 1} more" if unknown[1:] else ""
        sheet.problems.append(f"There is no exercise “{one_line(unknown[0], 40)}”{more}.")
    for name, text in given:
        if name not in tasks() or not text:
            continue
        if len(text) > tasks()[name].exercise.control.longest:
            sheet.problems.append(f"The answer to {name} is too long.")
        elif sheet.answers.setdefault(name, text) != text:
            sheet.problems.append(f"{name} has several answers; the first counts.")
    sheet.problems = [*dict.fromkeys(sheet.problems)]
    return sheet


def one_line(text: str, longest: int) -> str:
    """Return a user's text without line breaks, or codes that a terminal would act on."""
    printable = "".join(" " if unicodedata.category(c) == "Cc" else c for c in text[: 2 * longest])
    return unicodedata.normalize("NFC", " ".join(printable.split()))[:longest]


def summaries(page: Page, settings: Settings) -> Iterator[dict[str, Any]]:
    """Yield what `work.js` shows above a link that was handed in, each with one more page marked.

    The first needs no computation. Any other link has none.
    """
    if not (settings[STUDENT] or settings[ANSWERS]):
        return
    link = {name: text for name, text in settings.values.items() if isinstance(text, str)}
    sheet = read(page, link)
    head = {"name": sheet.name, "problems": sheet.problems}
    answered = {tasks()[name].page for name in sheet.answers}
    pages, rights, rows = [one for one in course() if one in answered], {}, list[object]()
    for done, one in enumerate(pages):
        yield head | {"total": "Marking…", "pages": [*rows]}
        with progress.part(done / len(pages), (done + 1) / len(pages), "Marking"):
            for name, answer in sheet.answers.items():
                if tasks()[name].page == one:
                    rights[name] = tasks()[name].is_right(answer)
        rows.append(_row(one, sheet, rights))
    total = f"{sum(rights.values())} of {sum(len(one.exercises) for one in pages)} right"
    total = f"{total}, on the pages that have answers." if pages else "It holds no answers."
    yield head | {"total": total, "pages": rows}


def _row(page: Page, sheet: Sheet, rights: Mapping[str, bool]) -> dict[str, object]:
    query, marks = {STUDENT.name: sheet.name}, []
    for exercise in page.exercises:
        name = f"{page.name}.{exercise.name}"
        if answer := sheet.answers.get(name, ""):
            query[exercise.control.name] = answer
        options = exercise.options if isinstance(exercise, Choose) else {}
        shown = options.get(answer, escape.label(answer))
        marks.append({"question": exercise.question, "answer": shown, "right": rights.get(name)})
    return {"title": page.title, "link": f"{page.url}?{urlencode(query)}", "marks": marks}
