"""A DataFrame as a `Table`: the cells that its CSV file would have, and the kinds of its dtypes."""

import numbers
import re
from collections.abc import Iterator, Sequence
from datetime import timedelta
from typing import Any
from zoneinfo import available_timezones

import narwhals
import numpy as np
import pandas as pd
from pandas.api import types

from nngp_tables import limits
from nngp_tables.messages import TableError, named, quote
from nngp_tables.reading import dates, totals
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.spelling import fold, tidy
from nngp_tables.reading.table import Cell, Form, Table

_EXACT = 2**53
_TIMES = {"datetime64", "datetime", "date", "period", "timedelta64", "timedelta"}


def to_pandas(frame: object) -> pd.DataFrame:
    """Return a frame of pandas, Polars or Arrow as one of pandas, with the same dtypes."""
    if isinstance(frame, pd.DataFrame):
        return frame
    found: Any = narwhals.from_native(frame, pass_through=True)
    if isinstance(found, narwhals.LazyFrame):
        found = found.collect()
    if not isinstance(found, narwhals.DataFrame):
        raise TypeError(f"the table must be a DataFrame or a path, not {type(frame).__name__}")
    return found.to_pandas()


def from_frame(frame: pd.DataFrame, hints: Hints, features: Sequence[Form] = ()) -> Table:
    """Messages count the rows from 0, as `iloc` does. With `features` to predict from, all stay."""
    limits.check_shape(len(frame) + limits.HEADING_ROWS, frame.shape[1])
    if not len(frame.columns) and not features:
        raise TableError("the DataFrame has no columns")
    series: dict[str, pd.Series[Any]] = {}
    for label, column in frame.items():
        if (name := _name(label)) in series:
            raise TableError(f"two columns of the DataFrame are named {quote(name)}; rename one")
        series[name] = column
    indexed = dict(_in_index(frame, series, features))
    series |= indexed
    notes = [f"Took the index for the {named('column', map(quote, indexed))}."] if indexed else []

    columns = {name: _cells(column) for name, column in series.items()}
    rows = tuple(range(len(frame)))
    taken = set(map(fold, columns))
    columns |= {
        f.name: ("",) * len(rows) for f in features if f.is_index and fold(f.name) not in taken
    }
    if not (features or hints.all_rows) and (sums := totals.find(columns.values())):
        notes.append(f"Skipped {named('row', sums)}: a summary of other rows.")
        rows = tuple(np.delete(rows, sums).tolist())
        columns = {name: tuple(cells[row] for row in rows) for name, cells in columns.items()}

    is_typed = not all(map(types.is_string_dtype, frame.dtypes))
    kinds = {name: kind for name, column in series.items() if (kind := _kind(column, is_typed))}
    zones = {name: zone for name, column in series.items() if (zone := _zone(column))}
    return Table(
        "DataFrame",
        columns,
        rows,
        hints,
        ",",
        tuple(notes),
        kinds=kinds,
        zones=zones,
        indexed=frozenset(indexed),
    )


def _name(label: object) -> str:
    return " ".join(tidy(str(label)).split())


def _in_index(
    frame: pd.DataFrame, series: dict[str, "pd.Series[Any]"], features: Sequence[Form]
) -> Iterator[tuple[str, "pd.Series[Any]"]]:
    """Yield the levels of the index that hold times, unless a column has them already."""
    taken = set(map(fold, series))
    lacking = [f.name for f in features if f.kind in ("date", "time") and fold(f.name) not in taken]
    for place, label in enumerate(frame.index.names):
        level = frame.index.get_level_values(place)
        # A row of totals leaves a word at the end.
        if types.infer_dtype(level[:-1] if len(level) > 1 else level) not in _TIMES:
            continue
        name = lacking[0] if len(lacking) == 1 else "index" if label is None else _name(label)
        is_copy = any(pd.Index(column).equals(level) for column in series.values())
        if fold(name) not in taken and (lacking if features else not is_copy):
            taken.add(fold(name))
            yield name, pd.Series(level)


def _kind(column: "pd.Series[Any]", is_typed: bool) -> str:
    """Return the kind that a dtype states. Strings state little: they are what was not parsed."""
    if isinstance(column.dtype, pd.CategoricalDtype):
        is_time = types.infer_dtype(column.dtype.categories) in _TIMES
        return "" if is_time else "text"
    if types.is_numeric_dtype(column) and not types.is_bool_dtype(column):
        return "number"
    if not is_typed or types.infer_dtype(column) != "string":
        return ""
    # Beside columns of numbers, digits that were kept as strings are codes.
    codes = column.dropna().unique()
    repeat = 0 < 2 * len(codes) <= column.count()
    return "text" if repeat and all(re.fullmatch("[0-9]+", code) for code in codes) else ""


def _zone(column: "pd.Series[Any]") -> str:
    zone = column.dt.tz if types.is_datetime64_any_dtype(column) else None
    return str(zone) if zone and str(zone) in available_timezones() else ""


def _cells(column: "pd.Series[Any]") -> tuple[Cell, ...]:
    pairs = zip(column.tolist(), column.isna().tolist(), strict=True)
    return tuple("" if is_gap else _cell(value) for value, is_gap in pairs)


def _cell(value: object) -> Cell:
    match value:
        case bool() | np.bool_():
            return str(value)
        case numbers.Integral() if abs(int(value)) > _EXACT:
            return str(value)
        case numbers.Real():
            return float(value)
        case timedelta():
            return dates.clock(value / timedelta(days=1))
        case pd.Period():
            return str(value.start_time)
        case _:
            return tidy(str(value))
