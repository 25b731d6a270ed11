"""What one visitor has chosen, kept as the text that a link holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from nngp_dashboard.course.pages import Page
from nngp_dashboard.page.controls import BadValueError, Control
from nngp_dashboard.page.settings import PIN, SHARED, Settings

_SHARED = {control.name: control for control in SHARED}
# The ranges of axes and the projector are in a link too, but only the browser reads them.
_FOR_THE_BROWSER = {"axes", "projector"}


@dataclass
class Choices:
    """Shared controls follow the visitor from page to page; the others wait on their own page.

    Text is parsed anew by each page, so a depth that is too much for one page is not lost.
    """

    _texts: dict[tuple[str, str], str] = field(default_factory=dict)

    def follow(self, page: Page, link: Mapping[str, str]) -> list[str]:
        """Take in a link's parameters, and no others. Return a notice for each unknown name."""
        known = _controls(page)
        for name in known:
            self._texts.pop(_key(page, name), None)
            if name in link:
                self.set(page, name, link[name])
        return [
            f"This page has no setting called “{_brief(name)}”; it is ignored."
            for name in link
            if name not in known and name not in _FOR_THE_BROWSER
        ]

    def set(self, page: Page, name: str, text: str) -> None:
        """Change one control."""
        self._texts[_key(page, name)] = text

    def read(self, page: Page) -> tuple[Settings, list[str], list[str]]:
        """Return the settings, notices of wrong values, and remarks on values cut short."""
        values, notices, remarks = {}, [], []
        shown = page.lesson.shown(self._texts.get(_key(page, "view")))
        for name, control in (_controls(page) | shown).items():
            text = self._texts.get(_key(page, name))
            try:
                values[name] = control.default if text is None else control.parse(text)
            except BadValueError as error:
                values[name] = error.instead
                given = _brief(text or "")
                instead = _brief(control.format(error.instead)) or "the default"
                if not _suits_other_pages(name, text or ""):
                    notices.append(
                        f"{name} must be {error} here, not “{given}”. Showing {instead}."
                    )
                elif name in shown:
                    remarks.append(
                        f"{control.label} stops at {instead} here. "
                        f"Your {given} is kept for the other pages."
                    )
        return Settings(values), notices, remarks

    def query(self, page: Page) -> str:
        """Return the query string of a link to what the visitor sees."""
        keys = {name: _key(page, name) for name in _controls(page)}
        chosen = {name: self._texts[key] for name, key in keys.items() if key in self._texts}
        return urlencode(chosen, safe=":,")


def _suits_other_pages(name: str, text: str) -> bool:
    try:
        _SHARED[name].parse(text)
    except (KeyError, BadValueError):
        return False
    return True


def _controls(page: Page) -> dict[str, Control[Any]]:
    answers = {exercise.control.name: exercise.control for exercise in page.exercises}
    return _SHARED | page.lesson.all_controls | answers | {PIN.name: PIN}


def _key(page: Page, name: str) -> tuple[str, str]:
    own = page.lesson.all_controls.get(name)
    return ("" if name in _SHARED else (own and own.group) or page.name, name)


def _brief(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"
