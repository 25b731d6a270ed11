"""What a page's own `form.py`, which draws Streamlit's widgets, needs of the page around it."""

from typing import Any, NamedTuple, NoReturn, TypeVar

import streamlit as st

from nngp_dashboard.page.controls import Control

T = TypeVar("T")


class Places(NamedTuple):
    """Containers for widgets: just `above` the figures, just `under` them, `below` the cards."""

    above: Any
    under: Any
    below: Any


def change(control: Control[T], value: T) -> NoReturn:
    """Set a control from Python, and run the page again."""
    st.session_state["session"].amend({control.name: control.format(value)})
    st.rerun()
