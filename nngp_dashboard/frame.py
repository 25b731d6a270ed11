"""What surrounds every page: controls, title and notices before it; presets and folds after."""

from collections.abc import Iterable, Mapping, Sequence
from contextlib import nullcontext

import streamlit as st
from streamlit.navigation.page import Page as Link

from nngp_dashboard import browser, pieces, stage, visit
from nngp_dashboard.course import folds, guide, references
from nngp_dashboard.course.pages import Page, Part
from nngp_dashboard.page import terms
from nngp_dashboard.point_table import point_tables


def draw(page: Page, course: Sequence[Part], links: Mapping[Page, Link]) -> None:
    """Draw a page, whose link Streamlit has chosen, in its frame."""
    st.set_page_config(f"{page.title} · NNGP Explorer", layout="wide", initial_sidebar_state=270)
    run = _take_in(page, links)
    # Fixed places, so that nothing is drawn anew because something above it came or went.
    status, middle, presets, below = (
        st.container(key=key) for key in ("status", "stage", "presets", "below")
    )
    visit.current.set(drawing := visit.Drawing(run, status, below))
    with st.sidebar:
        browser.mount(**pieces.panel(run))
        browser.mount(**pieces.tools(run))
    with middle:
        browser.mount(**pieces.heading(run))
        with st.container(key="words"):
            intro = page.lesson.opening(run.settings.values.get("view"))
            st.markdown(terms.marked(intro, page.glossary), unsafe_allow_html=True)
            if not page.url:
                guide.ways_in(course, links)
        _editors(run)
        links[page].run()
    with presets:
        browser.mount(**pieces.presets(run))
        for source in {preset.source.split()[0] for preset in page.lesson.presets if preset.source}:
            st.caption(references.SOURCES[source])
    with below:
        point_tables(run)
        if not page.url:
            guide.contents(course, links)
    folds.draw(run)
    guide.onwards(page, links)
    run.visit.outline, run.visit.unfolded = run.outline, drawing.unfolded


def play() -> None:
    """Show the scenes of the run that Streamlit is drawing."""
    drawing = visit.current.get()
    # Streamlit can replace an element only by removing it, so scenes travel apart from their place.
    bar = drawing.status.empty()
    places = {"progress": bar, "scene": drawing.status}

    def send(piece: browser.Piece) -> None:
        with places.get(piece["kind"], nullcontext()):
            browser.mount(**piece)

    stage.play(drawing.run, send)
    bar.empty()


def _take_in(page: Page, pages: Iterable[Page]) -> visit.Run:
    """Apply the link that the visitor came by, or the one that the browser has sent since."""
    state, unknown = visit.mine(), []
    if page != state.page:
        state.outline, state.unfolded = None, False
        # The navigation's own links have no query, and leave the choices as they are.
        if st.query_params:
            unknown = state.choices.follow(page, st.query_params.to_dict())
    edit = browser.last_edit()
    # The visitor may have left the page on which they made the change.
    edited = next((other for other in pages if edit and other.name == edit["page"]), None)
    run = state.begin(page, edit, edited)
    run.notices[:0] = unknown
    return run


def _editors(run: visit.Run) -> None:
    for control in run.page.lesson.controls:
        if piece := control.editor():
            browser.mount(**piece, run=run.began)
