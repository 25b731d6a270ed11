"""Remember results, for all visitors, by the parameters that made them."""

import hashlib
import threading
from collections.abc import Callable, Hashable
from dataclasses import fields, is_dataclass
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar, cast

import numpy as np

from nngp_dashboard.work import turns

P = ParamSpec("P")
T = TypeVar("T")


def cached(entries: int = 32) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keep a function's latest results. Arguments are hashable values or arrays of numbers.

    Visitors share results, so their arrays are made read-only, and each caller gets lists and
    dictionaries of its own. Never cache what a visitor uploaded.
    A class that opens one link computes it once: the others wait, or take over if it is abandoned.
    `st.cache_data` would pickle every result, and hashes only a sample of a large array.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        @lru_cache(entries)
        def entry_for(_: Hashable) -> dict[str, Any]:
            return {}

        @wraps(function)
        def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (*map(_identity, args), *((name, _identity(v)) for name, v in kwargs.items()))
            entry, mine = entry_for(key), threading.Event()
            while "result" not in entry and (ended := entry.setdefault("work", mine)) is not mine:
                # Whoever began it may be this visitor, before a reload.
                turns.wait_for(ended, "the same work is already under way")
            try:
                if "result" not in entry:
                    _freeze(result := function(*args, **kwargs))
                    entry["result"] = result
                return _own(cast("T", entry["result"]))
            finally:
                if entry.get("work") is mine:
                    del entry["work"]
                mine.set()

        return remembering

    return decorate


def _identity(value: object) -> object:
    if isinstance(value, np.ndarray):
        return (value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest())
    return value


def _freeze(value: object) -> None:
    if isinstance(value, np.ndarray):
        value.flags.writeable = False
    elif isinstance(value, tuple | list | dict):
        for part in value.values() if isinstance(value, dict) else value:
            _freeze(part)
    elif is_dataclass(value):
        _freeze([getattr(value, field.name) for field in fields(value)])


def _own(value: T) -> T:
    copy: Any = value
    if type(copy) is dict:
        copy = {key: _own(part) for key, part in copy.items()}
    elif type(copy) in (list, tuple):
        copy = type(copy)(map(_own, copy))
    own: T = copy
    return own
