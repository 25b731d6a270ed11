"""A run of Streamlit: it marks where each piece stands, and carries the pieces there.

It happens when a page is opened, on Back, for a page's own form, and where `moves.py` is cut off.
"""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from importlib import import_module
from itertools import count

import streamlit as st

from nngp_dashboard.course.pages import Page, Part
from nngp_dashboard.hosts import assets, forms, guide, moves, private
from nngp_dashboard.live.delivery import Message, deliver
from nngp_dashboard.live.encoding import encode
from nngp_dashboard.live.session import Edit, Run, Session
from nngp_dashboard.page.settings import Settings

_component = st.components.v2.component(
    "nngp",
    js=f"""
const main = import(new URL("{assets.STATIC}/main.js", document.baseURI));
export default async (part) => (await main).default(part, "{private.typesetter()}");
""",
    # plotly.js puts its styles in the document's head, out of a shadow root's reach.
    isolate_styles=False,
)


def draw(course: Sequence[Part]) -> None:
    """Draw the navigation, and the page that the address names."""
    links = {
        page: st.Page(lambda: None, title=page.tab, url_path=page.url or None, default=not page.url)
        for part in course
        for page in part.pages
    }
    menus = {part.title: [links[page] for page in part.pages] for part in course}
    chosen = st.navigation(menus, position="top")
    page = next(page for page in links if page.url == chosen.url_path)
    st.set_page_config(f"{page.title} · NNGP Explorer", layout="wide", initial_sidebar_state=270)

    run, status = _begin(page), st.container(key="status")
    places, bar = _lay_out(page, course, links), status.empty()

    # Streamlit can replace an element only by removing it, so pieces travel apart from their slots.
    def send(message: Message) -> None:
        is_bar = "progress" in message
        with bar if is_bar else status:
            _mount(f"bar-{next(bars)}" if is_bar else f"pieces-{message['number']}", message)

    def form(settings: Settings) -> Settings | None:
        answers = import_module(f"{page.package}.form").draw(settings, places)
        return answers and replace(settings, form=answers)

    bars = count()
    deliver(run, send, form if page.has_form else None, eager=True)


def _begin(page: Page) -> Run:
    """Apply the link that the visitor came by, or the one that the browser has sent since."""
    session: Session = st.session_state.setdefault("session", Session())
    moves.SESSIONS[session.identity] = session
    sent = st.session_state.get("slot-panel", {}).get("edit")
    edit = sent and Edit(*(sent[name] for name in Edit._fields))
    return session.begin(page, edit, st.query_params.to_dict())


def _lay_out(page: Page, course: Sequence[Part], links: Mapping[Page, st.Page]) -> forms.Places:
    """Make the same places on every page, so that none is drawn anew because another came."""
    with st.sidebar:
        _mount("slot-panel", {"slot": "panel", "pages": {one.url: one.name for one in links}})
        _slots("tools")
    _slots("marks")
    with st.container(key="stage"):
        _slots("heading")
        with st.container(key="words"):
            _slots("intro")
            if not page.url:
                guide.ways_in(course, links)
        _slots("editor")
        above = st.container(key="above")
        _slots("scene")
        under = st.container(key="under")
    _slots("aside", "presets", "sources", "tables")
    with (below := st.container(key="below")):
        if not page.url:
            guide.contents(course, links)
    _slots("folds")
    guide.onwards(page, links)
    _slots("keeping")
    return forms.Places(above, under, below)


def _slots(*names: str) -> None:
    for name in names:
        _mount(f"slot-{name}", {"slot": name})


def _mount(key: str, content: object) -> None:
    # As bytes, because Streamlit would encode a dictionary a second time to identify it.
    _component(key=key, data=encode(content).encode(), on_edit_change=lambda: None)
