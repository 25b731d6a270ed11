"""Read a page's settings from the parameters of its address."""

from collections.abc import Mapping
from typing import Any, NamedTuple, TypeAlias
from urllib.parse import urlencode

from nngp_dashboard.course.pages import Page
from nngp_dashboard.page.controls import BadValueError, Control
from nngp_dashboard.page.settings import ANSWERS, PIN, SHARED, STUDENT, Settings

#: The parameters of an address, such as `{"depth": "3"}`.
Link: TypeAlias = Mapping[str, str]

_SHARED = {control.name: control for control in SHARED}
# The ranges of axes and the projector are in a link too, but only the browser reads them.
_FOR_THE_BROWSER = {"axes", "projector"}


class Address(NamedTuple):
    """What a link means on one page."""

    settings: Settings
    #: Of unknown names and wrong values.
    notices: list[str]
    #: On values that suit other pages, and are cut short here.
    remarks: list[str]
    #: The link again, with only the names that the page knows.
    query: str


def read(page: Page, link: Link) -> Address:
    """Return the meaning of any link. What is wrong in it is replaced, and named."""
    shown = page.lesson.shown(link.get("view"))
    known = controls(page) | shown
    notices = [
        f"This page has no setting called “{_brief(name)}”; it is ignored."
        for name in link
        if name not in known and name not in _FOR_THE_BROWSER
    ]
    texts = {name: link[name] for name in known if name in link}
    values, remarks = {name: control.default for name, control in known.items()}, []
    for name, text in texts.items():
        control = known[name]
        try:
            values[name], texts[name] = control.parse(text), control.tidy(text)
        except BadValueError as error:
            values[name] = error.instead
            given, instead = _brief(text), _brief(control.format(error.instead)) or "the default"
            if not _suits_other_pages(name, text):
                notices.append(f"{name} must be {error} here, not “{given}”. Showing {instead}.")
            elif name in shown:
                remarks.append(
                    f"{control.label} stops at {instead} here. "
                    f"Your {given} is kept for the other pages."
                )
    return Address(Settings(values), notices, remarks, urlencode(texts, safe=":,"))


def controls(page: Page) -> dict[str, Control[Any]]:
    """Return by name all that a link to the page can set."""
    answers = {exercise.control.name: exercise.control for exercise in page.exercises}
    riders = {control.name: control for control in (PIN, STUDENT, ANSWERS)}
    return _SHARED | page.lesson.all_controls | answers | riders


def _suits_other_pages(name: str, text: str) -> bool:
    try:
        _SHARED[name].parse(text)
    except (KeyError, BadValueError):
        return False
    return True


def _brief(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"
