"""What a page's script calls: read the settings, show figures and numbers, offer a snippet."""

from collections.abc import Sequence
from typing import NoReturn, TypeVar

import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from nngp_dashboard import browser, visit
from nngp_dashboard.controls import Control
from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.lesson import Reading
from nngp_dashboard.settings import Settings

T = TypeVar("T")


def settings() -> Settings:
    """Return the values of this page's controls."""
    return visit.current.get().settings


def show(*figures: Figure, height: int = 380, name: str = "") -> None:
    """Show figures side by side, or stacked on a phone, updating them in place.

    `height` is that of each plot in pixels; 380 leaves room for the numbers on a projector.
    To fill a row in as work advances, give it a `name` and show it repeatedly in one `st.empty()`.
    """
    run = visit.current.get()
    row = name or run.mounted["chart"]
    browser.mount(
        "chart",
        name=f"{run.page.name}/{run.settings.values.get('view', '')}/{row}",
        figures=[browser.encode(figure) for figure in figures],
        height=height,
        dark=theme.DARK,
    )


def numbers(*readings: Reading) -> None:
    """Show a line of live numbers."""
    browser.mount(
        "numbers",
        readings=[
            {"label": reading.label, "text": str(reading), "value": str(reading.value)}
            for reading in readings
        ],
    )


def numbers_under(*columns: Sequence[Reading]) -> None:
    """Show live numbers under each figure of a row whose figures are equally wide."""
    for column, readings in zip(st.columns(len(columns)), columns, strict=True):
        with column:
            numbers(*readings)


def below() -> DeltaGenerator:
    """Return the place after the presets, for `with page.below():` around what is secondary."""
    return visit.current.get().below


def snippet(code: str) -> None:
    """Offer Python, folded away, whose every printed line ends with one of the page's numbers."""
    visit.current.get().snippet = code.strip()


def change(control: Control[T], value: T) -> NoReturn:
    """Set a control from Python, and run the page again."""
    state: visit.Visit = st.session_state["visit"]
    state.choices.update(visit.current.get().page, {control.name: control.format(value)})
    st.rerun()


def contents() -> None:
    """Show a link to each of the other pages, in the order of the lesson."""
    run = visit.current.get()
    run.below.subheader("The lesson", anchor=False)
    with run.below.container(key="contents", horizontal=True):
        for number, (other, link) in enumerate(run.links.items()):
            if other != run.page:
                st.page_link(link, label=f"**{number} · {other.title}** {other.summary}")
