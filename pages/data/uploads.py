"""The two uploads of /data. They stay in memory, for their own tab alone."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import streamlit as st

from nngp_dashboard.hosts import forms, tab_memory, uploads
from nngp_dashboard.hosts.tab_memory import Upload
from nngp_dashboard.page import escape
from nngp_dashboard.work import heavy
from nngp_tables import Hints, TableError, limits
from nngp_tables.learning import Problem
from nngp_tables.messages import of_file_to_predict, quote
from nngp_tables.reading import Table, is_workbook, read_table
from pages.data import hints as hint_widgets
from pages.data.lesson import TABLE
from pages.data.study import Study

OWN, TO_PREDICT = "own", "new"
# What is made of each file, and goes with it.
_DERIVED = {OWN: ("own table", "study", "outcome"), TO_PREDICT: ("new table", "outcome")}
_PROMISE = "It stays in this server's memory, for this tab alone, and is never written to disk."
# Even a tiny workbook may take its whole allowance of memory.
_one_workbook = threading.Lock()


def offer(slot: str, label: str, is_needed: bool = True) -> Upload | None:
    """Offer an upload, and return the last file that came, until the visitor forgets it."""
    if uploads.offer(slot, label, _PROMISE, is_needed):
        tab_memory.mine().forget(*_DERIVED[slot])
        if slot == OWN:
            forms.change(TABLE, "own")
        st.rerun()
    upload: Upload | None = tab_memory.mine().get(slot)
    return upload


def offer_to_forget(slot: str, upload: Upload) -> None:
    label = escape.markdown(f"Forget {quote(upload.name)}")
    forget, slots = tab_memory.mine().forget, (slot, *_DERIVED[slot])
    st.button(label, key=f"forget/{slot}", on_click=forget, args=slots, icon=":material/close:")


def own_study(upload: Upload) -> Study:
    """Offer the ways to overrule the reader, and return the study of the visitor's table."""
    place, key = st.sidebar.expander(hint_widgets.TITLE), uploads.key(upload)
    with place:
        hints = hint_widgets.on_file(key)
    table = _read(OWN, upload, hints)
    with place:
        hints = hint_widgets.on_columns(table, key)
    return tab_memory.mine().remember(
        "study", (upload, hints), lambda: Study(replace(table, hints=hints)), lambda _: 0
    )


def to_predict(upload: Upload, problem: Problem) -> Table:
    """Read the file to predict like the training table, but for the hints that it is given."""
    with st.sidebar.expander(hint_widgets.TITLE_TO_PREDICT):
        own = hint_widgets.on_file_to_predict(f"{uploads.key(upload)}/new")
    hints = replace(problem.table.hints.for_another_file(), **own)
    try:
        return _read(TO_PREDICT, upload, hints, tuple(c.name for c in problem.columns))
    except TableError as error:
        raise of_file_to_predict(error) from error


def _read(slot: str, upload: Upload, hints: Hints, features: Sequence[str] = ()) -> Table:
    def read() -> Table:
        alone = _one_workbook if is_workbook(upload.data) else nullcontext()
        with (
            heavy.job("Reading the file", 0.3 * len(upload.data) / limits.MEGABYTE, limited=False),
            alone,
        ):
            return read_table(upload.data, upload.name, hints, features)

    return tab_memory.mine().remember(f"{slot} table", (upload, hints, features), read, Table.size)
