"""From a person's table to predictions: behind the `/data` page, `nngp predict` and `TableModel`.

`reading` turns a file into typed columns, `learning` turns those into a model and its scores, and
`writing` gives the predictions back as a file. Each step returns notes on what it decided, or
raises `TableError`. Only the names exported here are public.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nngp_tables.messages import TableError
    from nngp_tables.reading import Hints
    from nngp_tables.table_model import TableModel

__all__ = ["Hints", "TableError", "TableModel"]

_HOMES = {"Hints": "reading", "TableError": "messages", "TableModel": "table_model"}


def __getattr__(name: str) -> object:
    """Import on first use, so that `nngp --help` does not wait for pandas and scikit-learn."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return sorted({*globals(), *__all__})
