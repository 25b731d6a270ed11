"""What is remembered of a visitor between runs, and what is known during one run."""

import threading
import time
from collections import Counter
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import NamedTuple, NoReturn, TypedDict, TypeVar
from urllib.parse import parse_qsl
from uuid import uuid4
from weakref import WeakValueDictionary

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nngp_dashboard.course.pages import Page
from nngp_dashboard.live.address import Choices
from nngp_dashboard.page.controls import Control
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import Settings

T = TypeVar("T")


class Edit(TypedDict):
    """A message from `static/channel.js`: its rising `id`, the `page`, and its whole `query`."""

    id: int
    page: str | None
    query: str


class Outline(NamedTuple):
    """All that Streamlit's own part of a page depends on, while every fold is shut."""

    view: object
    point_tables: tuple[str, ...]
    has_snippet: bool


@dataclass
class Visit:
    """One browser tab: the `page` it was last on, and the id of its last `edit` taken in."""

    choices: Choices = field(default_factory=Choices)
    identity: str = field(default_factory=lambda: uuid4().hex)
    page: Page | None = None
    edit: int = 0
    #: The `began` of the one run that is still wanted.
    latest: float = 0.0
    #: What Streamlit last drew, and whether any of its folds was open.
    outline: Outline | None = None
    unfolded: bool = False
    _lock: threading.Lock = field(default_factory=threading.Lock)

    def begin(self, page: Page, edit: Edit | None = None, edited: Page | None = None) -> "Run":
        """Take in an edit if it is new, and start a run of `page` that overtakes all others."""
        with self._lock:
            if edit and edit["id"] > self.edit:
                link = dict(parse_qsl(edit["query"], keep_blank_values=True))
                self.choices.follow(edited or page, link)
                self.edit = edit["id"]
            self.page, self.latest = page, max(time.time(), self.latest + 1e-6)
            read, query = self.choices.read(page), self.choices.query(page)
            return Run(self, page, *read, query, self.edit, self.latest)


@dataclass
class Run:
    """One pass over a page. The browser tells which of two runs is newer by when they `began`."""

    visit: Visit
    page: Page
    settings: Settings
    notices: list[str]
    remarks: list[str]
    query: str
    edit: int
    began: float
    #: The latest that the page has yielded.
    scene: Scene | None = None

    @property
    def outline(self) -> Outline:
        """What Streamlit would draw around this run's scene."""
        tables = tuple(self.scene.editable()) if self.scene else ()
        view = self.settings.values.get("view")
        return Outline(view, tables, bool(self.scene and self.scene.snippet))


@dataclass
class Drawing:
    """A run that Streamlit draws. `status` floats over the page; `below` follows the presets."""

    run: Run
    status: DeltaGenerator
    below: DeltaGenerator
    mounted: Counter[str] = field(default_factory=Counter)
    unfolded: bool = False


# Not in the session's state: an abandoned run may still be winding down beside its successor.
current: ContextVar[Drawing] = ContextVar("drawing")
#: By their identity, which only their own browser is told.
VISITS: WeakValueDictionary[str, Visit] = WeakValueDictionary()


def mine() -> Visit:
    """Return the visit of the session that Streamlit is running."""
    visit: Visit = st.session_state.setdefault("visit", Visit())
    VISITS[visit.identity] = visit
    return visit


def below() -> DeltaGenerator:
    """Return the place after the presets, for `with visit.below():` around secondary widgets."""
    return current.get().below


def fold(title: str, key: str, *, expanded: bool = False) -> DeltaGenerator | None:
    """Draw a fold, and return it if it is open."""
    made = st.expander(title, expanded, key=key, on_change="rerun")
    if not made.open:
        return None
    current.get().unfolded = True
    return made


def change(control: Control[T], value: T) -> NoReturn:
    """Set a control from Python, and run the page again."""
    mine().choices.set(current.get().run.page, control.name, control.format(value))
    st.rerun()
