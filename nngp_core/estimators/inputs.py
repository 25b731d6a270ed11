"""From what a caller passes as `X` to an array of numbers."""

import datetime
from typing import Any, TypeAlias

import narwhals.stable.v2 as nw
import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.utils.validation import check_array, check_X_y, validate_data

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.typing import Array

#: For each column of dates or durations, its position and the NumPy type in whose unit it counts.
TimeColumns: TypeAlias = list[tuple[int, str]]

_TIMES = (np.datetime64, np.timedelta64, datetime.date, datetime.timedelta)


def for_fit(estimator: Any, X: Any, y: Any, **options: Any) -> tuple[Array, Any]:
    """Return `X` and `y` checked, and leave a record of the columns in the estimator."""
    _require_table(X)
    numbers, estimator._time_columns = _count_time(X, None)
    checked = check_X_y(numbers, y, dtype=np.float64, estimator=estimator, **options)
    validate_data(estimator, checked[0], skip_check_array=True)
    if names := _names(X):  # Which libraries' names scikit-learn sees depends on its version.
        estimator.feature_names_in_ = np.array(names, dtype=object)
    return checked  # type: ignore[no-any-return]


def for_prediction(estimator: Any, X: Any, **options: Any) -> Array:
    """Return `X` checked against that record."""
    _require_table(X)
    names, known = _names(X), list(getattr(estimator, "feature_names_in_", ()))
    if names and known and names != known:
        validate_data(estimator, X, reset=False, skip_check_array=True)  # its message, if it can
        raise Refusal(f"X must have the columns {known}, in the same order, but it has {names}")
    numbers, _ = _count_time(X, estimator._time_columns)
    x: Array = check_array(
        numbers, dtype=np.float64, input_name="X", estimator=estimator, **options
    )
    if not (names and known):
        validate_data(estimator, X if names else x, reset=False, skip_check_array=True)
    return x


def _names(X: Any) -> list[str]:
    """Return the names of a DataFrame's columns, if all are text."""
    names = [] if (frame := _frame(X)) is None else frame.columns
    return names if all(isinstance(name, str) for name in names) else []


def _frame(X: Any) -> Any:
    """Return a DataFrame of any library as one of narwhals, and None for anything else."""
    frame = nw.from_native(X, eager_only=True, pass_through=True)
    return frame if isinstance(frame, nw.DataFrame) else None


def _require_table(X: Any) -> None:
    """Refuse a single row or column, and say how to make a table of it."""
    shape = getattr(X, "shape", None) or (
        np.asarray(X, dtype=object).shape if isinstance(X, list | tuple) else ()
    )
    if len(shape) == 1:
        cure = (
            "pass row.to_frame().T for one row, or column.to_frame() for one feature"
            if hasattr(X, "to_frame")
            else "pass [row] for one row, or np.reshape(X, (-1, 1)) for one feature"
        )
        raise Refusal(f"X must be a table, but it has shape {shape}. Reshape your data: {cure}")


def _count_time(X: Any, expected: TimeColumns | None) -> tuple[Any, TimeColumns]:
    """Return `X` with its dates and durations as numbers, and the unit that each column counts.

    With `expected`, the columns are converted to those units, whichever they are stored in.
    """
    if (frame := _frame(X)) is not None:
        names, columns = frame.columns, [column.to_numpy() for column in frame.iter_columns()]
    elif isinstance(X, np.ndarray | list | tuple) and len(X):
        rows_are_arrays = isinstance(X[0], np.ndarray) and X[0].dtype.kind in "mM"
        table = np.asarray(X, dtype=None if rows_are_arrays or hasattr(X, "dtype") else object)
        if table.ndim != 2:
            return X, []
        names, columns = range(table.shape[1]), list(table.T)
    else:
        return X, []
    found = [i for i, c in enumerate(columns) if any(isinstance(cell, _TIMES) for cell in c[:1])]
    units = dict(expected or ())
    if expected is not None:
        for index in set(found) ^ {index for index in units if index < len(names)}:
            now, then = ("dates", "numbers") if index in found else ("numbers", "dates")
            raise Refusal(f"column {names[index]!r} of X holds {now}, but held {then} in training")
    if not found:
        return X, []
    for index in found:
        times = _times(columns[index])
        columns[index], units[index] = _counts(times, units.get(index), names[index])
    return np.column_stack(columns), list(units.items())


def allow_unrecorded_times(state: dict[str, Any]) -> None:
    """Let a model of 0.2.0, which saw the dates of pandas' frames alone, take others as it did."""
    if "feature_names_in_" in state and not state.get("_time_columns"):
        state["_time_columns"] = None


def sample_weights(sample_weight: ArrayLike | None, rows: int) -> Array:
    """Return a weight of at least 0 for each row."""
    if sample_weight is None:
        return np.ones(rows)
    weights = _checks.finite_array("sample_weight", sample_weight)
    if weights.shape not in ((), (rows,)):
        raise Refusal(f"sample_weight has shape {weights.shape} but X has {rows} rows")
    if weights.min() < 0 or not weights.any():
        raise Refusal("no sample_weight may be negative, and the weights may not all be zero")
    return np.full(rows, weights)


def _times(times: NDArray[Any]) -> NDArray[Any]:
    if times.dtype.kind == "O":
        duration = isinstance(times[0], np.timedelta64 | datetime.timedelta)
        cells = [time if time == time else None for time in times]  # NumPy cannot read pandas' NaT
        return np.array(cells, dtype="timedelta64" if duration else "datetime64")
    return times


def _counts(times: NDArray[Any], unit: str | None, name: object) -> tuple[Array, str]:
    """Return the times as multiples of the unit of the type `unit`, or else of their own."""
    if np.isnat(times).any():
        row = np.isnat(times).argmax()
        raise Refusal(f"column {name!r} of X is NaT in row {row}; fill or drop that row")
    if np.datetime_data(times.dtype)[0] in ("Y", "M"):  # which are not all of one length
        times = times.astype(f"{times.dtype.kind}8[D]")
    wanted = np.dtype(unit or times.dtype)
    if wanted.kind != times.dtype.kind:
        raise Refusal(f"column {name!r} of X holds {times.dtype}, but held {wanted} in training")
    own, other = (
        np.ones(1, str(each).replace("datetime", "timedelta")) for each in (times.dtype, wanted)
    )
    return np.asarray(times.astype(np.int64) * (own / other)), str(wanted)
