"""A pandas DataFrame as a `Table`, with the cells that its CSV file would have."""

import numbers

import numpy as np
import pandas as pd

from nngp_tables import limits
from nngp_tables.messages import TableError, quote
from nngp_tables.reading import dates
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.spelling import tidy
from nngp_tables.reading.table import Cell, Table

_EXACT = 2**53


def from_frame(frame: pd.DataFrame, hints: Hints) -> Table:
    """Every row is data. Messages count the rows from 0, as `iloc` does."""
    limits.check_shape(len(frame) + limits.HEADING_ROWS, frame.shape[1])
    columns: dict[str, tuple[Cell, ...]] = {}
    for label, series in frame.items():
        if (name := " ".join(tidy(str(label)).split())) in columns:
            raise TableError(f"two columns of the DataFrame are named {quote(name)}; rename one")
        pairs = zip(series.tolist(), series.isna().tolist(), strict=True)
        columns[name] = tuple("" if is_gap else _cell(value) for value, is_gap in pairs)
    return Table("DataFrame", columns, tuple(range(len(frame))), hints, ",")


def _cell(value: object) -> Cell:
    match value:
        case bool() | np.bool_():
            return str(value)
        case numbers.Integral() if abs(int(value)) > _EXACT:
            return str(value)
        case numbers.Real():
            return float(value)
        case pd.Timedelta():
            return dates.clock(value / pd.Timedelta(days=1))
        case _:
            return tidy(str(value))
