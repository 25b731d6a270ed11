"""Give a table back as a file."""

from nngp_tables.writing.csv_text import to_csv
from nngp_tables.writing.files import is_stream, try_writing, write_whole
from nngp_tables.writing.spreadsheet import (
    MEDIA,
    Download,
    decimal_mark,
    for_program,
    for_spreadsheet,
    usual_suffix,
    visible,
)

__all__ = [
    "MEDIA",
    "Download",
    "decimal_mark",
    "for_program",
    "for_spreadsheet",
    "is_stream",
    "to_csv",
    "try_writing",
    "usual_suffix",
    "visible",
    "write_whole",
]
