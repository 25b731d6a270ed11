"""Which columns are worth learning from."""

import re
from collections.abc import Collection, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nngp_core.typing import Indices
from nngp_tables.learning.encoding import MOST_LEVELS
from nngp_tables.reading import Column

_SHORTEST_COUNT = 10
_COUNTER = "it counts the rows"
_IDENTIFIER = {"id", "idx", "key", "no", "nr", "row", "serial", "unnamed", "uuid", "#"}
_AXIS = {
    "t",
    "x",
    "time",
    "step",
    "second",
    "minute",
    "hour",
    "day",
    "week",
    "month",
    "year",
    "age",
}
_TIMES = [[word] for word in ("t", "time", "timestamp", "date", "period", "step", "year")]


def select(
    columns: Sequence[Column], rows: Indices, stated: Collection[str]
) -> tuple[list[Column], list[tuple[str, str]]]:
    """Return the columns worth learning from, judged on `rows`, and a remark on each decision.

    A column whose kind the user has `stated` is never taken for an ID.
    """
    reasons = {c.name: _reason_to_set_aside(c, rows, c.name in stated) for c in columns}
    # A running number is all that a plain series has to go on.
    if all(reasons.values()):
        reasons = {name: why for name, why in reasons.items() if why != _COUNTER}
    kept = [column for column in columns if not reasons.get(column.name)]
    remarks = [(name, f"set aside, because {why}") for name, why in reasons.items() if why]
    for column in kept:
        if column.is_text:
            remarks += [(column.name, remark) for remark in _on_levels(column.values[rows])]
    return kept, remarks


def is_time(column: Column) -> bool:
    """Return whether a column holds dates, or numbers under a name such as "year"."""
    return column.form.kind == "date" or (column.form.kind == "number" and _words(column) in _TIMES)


def _words(column: Column) -> list[str]:
    """Return the words of the name: PassengerId and passenger_id both end in "id"."""
    return re.findall(r"[^\W\d_]+|#", re.sub("(?<=[a-z])(?=[A-Z])", " ", column.name).lower())


def _reason_to_set_aside(column: Column, rows: Indices, is_stated: bool) -> str:
    values = column.values[rows]
    known = values[column.known[rows]]
    distinct = len(set(known))
    if not distinct:
        return "it is empty"
    if distinct == 1 and len(known) == len(values):
        return "it never changes"
    if is_stated:
        return ""
    if column.is_text:
        unique = distinct == len(values) or distinct > max(len(known) / 2, _SHORTEST_COUNT)
        return "nearly every row differs, as in names or IDs" if unique else ""
    if column.form.kind != "number" or distinct <= len(known) / 2 or np.any(known % 1):
        return ""
    words = _words(column)
    # Repeated rows repeat an ID.
    is_named_so = words == ["index"] or _IDENTIFIER.intersection(words[-1:])
    if words[-1:] == ["id"] or (is_named_so and distinct == len(values)):
        return "it is an ID"
    counts_rows = column.values[0] in (0, 1) and np.all(np.diff(column.values) == 1)
    is_axis = _AXIS.intersection(word.removesuffix("s") for word in words)
    return _COUNTER if counts_rows and len(rows) >= _SHORTEST_COUNT and not is_axis else ""


def _on_levels(values: NDArray[Any]) -> list[str]:
    remarks = ["text, encoded with a 0/1 column for each category"]
    if len(set(values)) > MOST_LEVELS:
        remarks.append(f"all but the {MOST_LEVELS} commonest categories count as one")
    return remarks
