"""From a file to typed columns.

bytes → rows (`delimited`, `workbook`) → a `Table` of cells (`layout`; or `frames`, from a
DataFrame) → a `Column` of numbers, dates or text (`columns`).
"""

from nngp_tables.reading import dates, gap_words, numerals
from nngp_tables.reading.columns import Column, describe, read_column, read_labels
from nngp_tables.reading.dates import ORDERS
from nngp_tables.reading.files import read_file, read_table
from nngp_tables.reading.frames import from_frame, to_pandas
from nngp_tables.reading.hints import Hints
from nngp_tables.reading.spelling import fold, in_order, readings
from nngp_tables.reading.table import Form, Table, show
from nngp_tables.reading.workbook import is_workbook

__all__ = [
    "ORDERS",
    "Column",
    "Form",
    "Hints",
    "Table",
    "dates",
    "describe",
    "fold",
    "from_frame",
    "gap_words",
    "in_order",
    "is_workbook",
    "numerals",
    "read_column",
    "read_file",
    "read_labels",
    "read_table",
    "readings",
    "show",
    "to_pandas",
]
