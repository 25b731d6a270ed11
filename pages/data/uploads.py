"""The two uploads of /data. They stay in memory, for their own tab alone."""

import threading
from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace

import streamlit as st

from nngp_dashboard.hosts import forms, tab_memory
from nngp_dashboard.hosts.tab_memory import Upload
from nngp_dashboard.page import escape
from nngp_dashboard.work import heavy
from nngp_tables import Hints, limits
from nngp_tables.messages import quote
from nngp_tables.reading import Table, is_workbook, read_table
from pages.data import hints as hint_widgets
from pages.data.lesson import TABLE
from pages.data.study import Study

OWN, TO_PREDICT = "own", "to predict"
# What is made of each file, and goes with it.
_DERIVED = {OWN: ("own table", "study", "outcome"), TO_PREDICT: ("to predict table", "outcome")}
_PROMISE = "It stays in this server's memory, for this tab alone, and is never written to disk."
_TURNED_AWAY = (
    '<p class="nngp-turned-away" role="alert">This file was not taken. It is larger than {} MB, '
    "which is the limit, or the server has no room for it. Use a sample of its rows.</p>"
)
# Even a tiny workbook may take its whole allowance of memory.
_one_workbook = threading.Lock()


def offer(slot: str, label: str) -> Upload | None:
    """Offer an upload, and return the last file that came, until the visitor forgets it.

    The widget is emptied at once: it would drop its file on a look at another view or page.
    """
    with st.container(key=f"upload-{slot.replace(' ', '-')}", gap="xsmall"):
        key = f"{slot}/{count(slot)}"
        file = st.file_uploader(label, key=key, help=_PROMISE)
        # Shown by private.css, when the widget has only a red chip to say that it refused a file.
        st.html(_TURNED_AWAY.format(st.get_option("server.maxUploadSize")))
        if file:
            st.session_state[f"{slot}/count"] = count(slot) + 1
            del st.session_state[key]
            _forget(slot)
            tab_memory.mine().take(slot, file)
            if slot == OWN:
                forms.change(TABLE, "own")
            st.rerun()
        upload: Upload | None = tab_memory.mine().get(slot)
    return upload


def offer_to_forget(slot: str, upload: Upload) -> None:
    label = escape.markdown(f"Forget {quote(upload.name)}")
    st.button(label, key=f"forget/{slot}", on_click=_forget, args=(slot,), icon=":material/close:")


def count(slot: str) -> int:
    """Return how many files have come, which tells one from the next."""
    return int(st.session_state.get(f"{slot}/count", 0))


def own_study(upload: Upload) -> Study:
    """Offer the ways to overrule the reader, and return the study of the visitor's table."""
    place = st.sidebar.expander(hint_widgets.TITLE)
    with place:
        hints = hint_widgets.on_file(f"{OWN}/{count(OWN)}")
    table = _read(OWN, upload, hints)
    with place:
        hints = replace(hints, kinds=hint_widgets.on_kinds(table, f"{OWN}/{count(OWN)}"))
    return tab_memory.mine().remember(
        "study", (upload, hints), lambda: Study(replace(table, hints=hints)), lambda _: 0
    )


def to_predict(upload: Upload, study: Study, features: Sequence[str]) -> Table:
    """Read the file to predict as the visitor's own table was read, or else offer the ways."""
    if study is tab_memory.mine().get("study"):
        hints = study.table.hints.for_another_file()
    else:
        with st.sidebar.expander(hint_widgets.TITLE):
            hints = hint_widgets.on_file(f"{TO_PREDICT}/{count(TO_PREDICT)}")
    return _read(TO_PREDICT, upload, hints, tuple(features))


def _read(slot: str, upload: Upload, hints: Hints, features: tuple[str, ...] = ()) -> Table:
    def read() -> Table:
        alone = _one_workbook if is_workbook(upload.data) else nullcontext()
        with (
            heavy.job("Reading the file", 0.3 * len(upload.data) / limits.MEGABYTE, limited=False),
            alone,
        ):
            return read_table(upload.data, upload.name, hints, features)

    return tab_memory.mine().remember(f"{slot} table", (upload, hints, features), read, Table.size)


def _forget(slot: str) -> None:
    tab_memory.mine().forget(slot, *_DERIVED[slot])
