"""What the server knows of one browser tab: its page and link. The browser keeps all the rest."""

import threading
import time
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias
from urllib.parse import parse_qsl
from uuid import uuid4

from nngp_dashboard.course.pages import Page
from nngp_dashboard.live.address import Link

#: Where a link is from: the address as Streamlit knows it, the browser's edit, or a page's form.
Source: TypeAlias = Literal["address", "edit", "form"]


class Edit(NamedTuple):
    """A message from `static/live/channel.js`. Its `id` rises."""

    id: int
    page: str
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
    source: Source = "address"


@dataclass
class Session:
    """The link that a tab is showing, and the one run of it that is still wanted."""

    #: Only its own browser is told.
    identity: str = field(default_factory=lambda: uuid4().hex)
    page: Page | None = None
    #: The `began` of the run that is wanted.
    wanted: float = 0.0
    _link: Link = field(default_factory=dict)
    _source: Source = "address"
    _address: Link | None = None
    _edit: Edit = field(default_factory=lambda: Edit(0, "", "", []))
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def amend(self, changes: Link) -> None:
        """Change the link for a page's form. The browser then changes its address to match."""
        self._link, self._source = {**self._link, **changes}, "form"

    def begin(self, page: Page, edit: Edit | None = None, address: Link | None = None) -> Run:
        """Start a run that overtakes all others.

        Streamlit repeats the `address` that it last knew, and the last edit, so only news counts.
        """
        with self._lock:
            if address is not None and (page, address) != (self.page, self._address):
                self._link, self._address, self._source = address, address, "address"
            if edit and edit.id > self._edit.id:
                self._edit = edit
                if edit.page == page.name:
                    self._link = dict(parse_qsl(edit.query, keep_blank_values=True))
                    self._source = "edit"
            unfolded = self._edit.unfolded if self._edit.page == page.name else []
            self.page, self.wanted = page, max(time.time(), self.wanted + 1e-6)
            return Run(self, page, self._link, unfolded, self._edit.id, self.wanted, self._source)
