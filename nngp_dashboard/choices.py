"""What one visitor has chosen, kept as the text that a link holds."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any
from urllib.parse import urlencode

from nngp_dashboard.catalogue import Page
from nngp_dashboard.controls import BadValueError, Control
from nngp_dashboard.settings import SHARED, Settings

_SHARED = {control.name: control for control in SHARED}


@dataclass
class Choices:
    """Shared controls follow the visitor from page to page; the others wait on their own page.

    Text is parsed anew by each page, so a depth that is too much for one page is not lost.
    """

    _texts: dict[tuple[str, str], str] = field(default_factory=dict)

    def update(self, page: Page, texts: Mapping[str, str | None]) -> list[str]:
        """Take in `texts`, where None means the default. Return a notice for each unknown name."""
        known = _controls(page)
        cleared = {c.name: None for name in texts if name in known for c in known[name].clears}
        notices = []
        for name, text in {**cleared, **texts}.items():
            if name not in known:
                notices.append(f"This page has no setting called “{_brief(name)}”; it is ignored.")
            elif text is None:
                self._texts.pop(_key(page, name), None)
            else:
                self._texts[_key(page, name)] = text
        return notices

    def read(self, page: Page) -> tuple[Settings, list[str]]:
        """Return the page's settings, and a notice for each value that had to be replaced."""
        values, notices = {}, []
        shown = page.lesson.shown(self._texts.get(_key(page, "view")))
        for name, control in (_controls(page) | shown).items():
            text = self._texts.get(_key(page, name))
            try:
                values[name] = control.default if text is None else control.parse(text)
            except BadValueError as error:
                values[name] = error.instead
                instead = _brief(control.format(error.instead)) or "the default"
                notices.append(
                    f"{name} must be {error} here, not “{_brief(text or '')}”. Showing {instead}."
                )
        return Settings(values), notices

    def query(self, page: Page) -> str:
        """Return the query string of a link to what the visitor sees."""
        keys = {name: _key(page, name) for name in _controls(page)}
        chosen = {name: self._texts[key] for name, key in keys.items() if key in self._texts}
        return urlencode(chosen, safe=":,")


def _controls(page: Page) -> dict[str, Control[Any]]:
    return _SHARED | page.lesson.all_controls


def _key(page: Page, name: str) -> tuple[str, str]:
    return ("" if name in _SHARED else page.name, name)


def _brief(text: str) -> str:
    return text if len(text) <= 40 else text[:39] + "…"
