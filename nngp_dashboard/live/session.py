"""What the server remembers of one browser tab, from move to move and from page to page."""

import threading
import time
from dataclasses import dataclass, field
from typing import NamedTuple
from urllib.parse import parse_qsl
from uuid import uuid4

from nngp_dashboard.course.pages import Page
from nngp_dashboard.live import address
from nngp_dashboard.live.address import Link
from nngp_dashboard.page.settings import SHARED

_SHARED_NAMES = {control.name for control in SHARED}


class Edit(NamedTuple):
    """A message from `static/live/channel.js`. Its `id` rises; after Back, `page` is unknown."""

    id: int
    page: str | None
    query: str
    unfolded: list[str]


class Run(NamedTuple):
    """One playing of a page, which answers an `edit`. Of two runs, the newer `began` later."""

    session: "Session"
    page: Page
    link: Link
    unfolded: list[str]
    edit: int
    began: float


@dataclass
class Session:
    """Shared controls follow the visitor from page to page; the others wait on their own page.

    Values are kept as text, which each page reads anew: a depth too great for one is not lost.
    """

    #: Only its own browser is told.
    identity: str = field(default_factory=lambda: uuid4().hex)
    page: Page | None = None
    #: The `began` of the one run that is still wanted.
    wanted: float = 0.0
    _edit: int = 0
    _unfolded: list[str] = field(default_factory=list)
    _texts: dict[tuple[str, str], str] = field(default_factory=dict)
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def link(self, page: Page) -> dict[str, str]:
        """Return what the visitor has chosen that bears on a page."""
        places = _places(page).items()
        return {name: self._texts[place] for name, place in places if place in self._texts}

    def follow(self, page: Page, link: Link) -> None:
        """Let a link replace all that was chosen for its page."""
        for name, place in _places(page).items():
            self._texts.pop(place, None)
            if name in link:
                self._texts[place] = link[name]

    def begin(self, page: Page, edit: Edit | None = None, edited: Page | None = None) -> Run:
        """Start a run that overtakes all others. A new edit may be of a page that was left."""
        with self._lock:
            if page != self.page:
                self.page, self._unfolded = page, []
            if edit and edit.id > self._edit:
                self.follow(edited or page, dict(parse_qsl(edit.query, keep_blank_values=True)))
                self._edit = edit.id
                if edit.page == page.name:
                    self._unfolded = edit.unfolded
            self.wanted = max(time.time(), self.wanted + 1e-6)
            return Run(self, page, self.link(page), self._unfolded, self._edit, self.wanted)


def _places(page: Page) -> dict[str, tuple[str, str]]:
    """Return where each control's text is kept: for all pages, for a group, or for this one."""
    return {
        name: ("" if name in _SHARED_NAMES else control.group or page.name, name)
        for name, control in address.controls(page).items()
    }
