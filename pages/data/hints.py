"""The widgets that overrule the reader's guesses, and the flags that do the same in a shell."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

import streamlit as st

from nngp_tables import Hints
from nngp_tables.reading import ORDERS, Table

TITLE = "How to read the file"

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
_KINDS = {"text": "Text, as typed", "number": "Numbers", "date": "Dates"}


def on_file(key: str) -> Hints:
    """Offer every hint that needs no look at the table. An empty widget leaves the guess."""

    def kept(label: str) -> dict[str, Any]:
        return {"label": label, "key": f"{label}/{key}", "persist_state": "session"}

    def choice(label: str, options: Mapping[str, str]) -> str | None:
        spelt = {text: value for value, text in options.items()}
        chosen = st.selectbox(**kept(label), options=spelt, index=None, placeholder="guess")
        return spelt.get(chosen or "")

    def number(label: str, least: int, most: int) -> int | None:
        typed: int | None = st.number_input(
            **kept(label), min_value=least, max_value=most, value=None, placeholder="guess"
        )
        return typed

    return Hints(
        header_row=number("Row of the header", 1, 100_000),
        all_rows=st.checkbox(**kept("Every row under it is data")),
        decimal=choice("Decimal mark", _MARKS),
        missing=st.multiselect(
            **kept("Words for a gap"), options=[], accept_new_options=True, placeholder="type one"
        ),
        dates=choice("Order of dates", {order: order.replace("-", " ") for order in ORDERS}),
        first_year=number("Two-digit years start in", 1000, 9000),
        sheet=st.text_input(**kept("Sheet"), placeholder="the largest") or None,
        separator=choice("Separator", _SEPARATORS),
        encoding=choice("Letters, if not Unicode", _ENCODINGS),
    )


def on_kinds(table: Table, key: str) -> dict[str, str]:
    """Offer to say what each column holds."""
    kinds: dict[str, str] = {}
    for kind, label in _KINDS.items():
        names = st.multiselect(
            label, table.columns, key=f"{kind}/{key}", placeholder="guess", persist_state="session"
        )
        kinds |= dict.fromkeys(names, kind)
    return kinds


def flags(hints: Hints) -> list[str]:
    """Return the words that give `nngp predict` these hints."""
    words = [f"--kind={name}={kind}" for name, kind in hints.kinds.items()]
    words += [f"--missing={word}" for word in hints.missing] + ["--all-rows"] * hints.all_rows
    for field in fields(hints):
        if type(value := getattr(hints, field.name)) in (str, int):
            spelt = "tab" if value == "\t" else value
            words.append(f"--{field.name.replace('_', '-')}={spelt}")
    return words
