"""The widgets that overrule the reader's guesses, and the flags that do the same in a shell."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import streamlit as st

from nngp_tables import Hints
from nngp_tables.messages import OWN_HINTS
from nngp_tables.reading import ORDERS, Table

TITLE = "How to read the file"
TITLE_TO_PREDICT = "How to read the rows to predict"

_SEPARATORS = {",": "comma", ";": "semicolon", "\t": "tab", "|": "bar", " ": "space"}
_MARKS = {".": "point: 1,234.5", ",": "comma: 1.234,5"}
_ENCODINGS = {
    "cp1252": "Western",
    "cp1250": "Central European",
    "cp1257": "Baltic",
    "cp1251": "Cyrillic",
    "cp1253": "Greek",
    "cp1254": "Turkish",
    "cp1255": "Hebrew",
    "cp1256": "Arabic",
    "cp874": "Thai",
    "cp932": "Japanese",
    "gb18030": "Chinese, simplified",
    "big5": "Chinese, traditional",
    "cp949": "Korean",
    "mac_roman": "Western, old Mac",
}
_TRUST = "Trust every cell of"
_KINDS = {"text": "Text, as typed", "number": "Numbers", "date": "Dates"}


def on_file(key: str) -> Hints:
    """Offer every hint that needs no look at the table. An empty widget leaves the guess."""
    return Hints(
        **_on_writing(key, "guess"),
        all_rows=st.checkbox(**_kept("Every row under the header is data", key)),
        missing=st.multiselect(
            **_kept("Words for a gap", key),
            options=[],
            accept_new_options=True,
            placeholder="type one",
        ),
        first_year=_number("Two-digit years start in", key, 1000, 9000),
    )


def on_file_to_predict(key: str) -> dict[str, Any]:
    """Offer the hints in which this file may differ from the training table; return those given."""
    found = _on_writing(key, "as for training")
    return {name: value for name, value in found.items() if value is not None}


def on_columns(table: Table, key: str) -> Hints:
    """Offer to say what each column holds, and which to trust. Return all the table's hints."""

    def some(label: str, otherwise: str) -> list[str]:
        return st.multiselect(**_kept(label, key), options=table.columns, placeholder=otherwise)

    kinds = {name: kind for kind, label in _KINDS.items() for name in some(label, "guess")}
    return replace(table.hints, kinds=kinds, trust=some(_TRUST, "no column"))


def trust(name: str, key: str) -> None:
    """Add a column to those that are trusted, as a button's callback."""
    widget = _kept(_TRUST, key)["key"]
    st.session_state[widget] = [*st.session_state.get(widget, []), name]


def flags(hints: Hints, to_predict: Hints | None = None) -> list[str]:
    """Return the words that give `nngp predict` these hints."""
    words = [f"--kind={name}={kind}" for name, kind in hints.kinds.items()]
    words += [f"--missing={word}" for word in hints.missing] + ["--all-rows"] * hints.all_rows
    words += [f"--trust={name}" for name in hints.trust]
    values = {name: getattr(hints, name) for name in (*OWN_HINTS, "first_year")}
    for name in OWN_HINTS if to_predict else ():
        if getattr(to_predict, name) != getattr(hints.for_another_file(), name):
            values[f"at_{name}"] = getattr(to_predict, name)
    spelt = {name: "tab" if value == "\t" else value for name, value in values.items() if value}
    return words + [f"--{name.replace('_', '-')}={value}" for name, value in spelt.items()]


def _on_writing(key: str, otherwise: str) -> dict[str, Any]:
    """Offer the hints of `OWN_HINTS`. Those on values, and not on their place, are `otherwise`."""

    def choice(label: str, options: Mapping[str, str], otherwise: str) -> str | None:
        spelt = {text: value for value, text in options.items()}
        chosen = st.selectbox(**_kept(label, key), options=spelt, index=None, placeholder=otherwise)
        return spelt.get(chosen or "")

    return {
        "sheet": st.text_input(**_kept("Sheet", key), placeholder="the largest") or None,
        "header_row": _number("Row of the header", key, 1, 100_000),
        "decimal": choice("Decimal mark", _MARKS, otherwise),
        "dates": choice("Order of dates", {o: o.replace("-", " ") for o in ORDERS}, otherwise),
        "separator": choice("Separator", _SEPARATORS, "guess"),
        "encoding": choice("Encoding, if not Unicode", _ENCODINGS, otherwise),
    }


def _number(label: str, key: str, least: int, most: int) -> int | None:
    typed: int | None = st.number_input(
        **_kept(label, key), min_value=least, max_value=most, value=None, placeholder="guess"
    )
    return typed


def _kept(label: str, key: str) -> dict[str, Any]:
    return {"label": label, "key": f"{key}/{label}", "persist_state": "session"}
