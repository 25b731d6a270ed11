"""Remember results, for all visitors, by the parameters that made them."""

import hashlib
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from functools import wraps
from typing import ParamSpec, TypeVar

import numpy as np

from nngp_dashboard.work import heavy

P = ParamSpec("P")
T = TypeVar("T")


def cached(entries: int = 32) -> Callable[[Callable[P, T]], Callable[P, T]]:
    """Keep a function's latest results. Arguments are hashable values or arrays of numbers.

    Results are shared, not copied: never change one, and never cache what a visitor uploaded.
    A class that opens one link computes it once: the others wait, or take over if it is abandoned.
    `st.cache_data` would pickle every result, and hashes only a sample of a large array.
    """

    def decorate(function: Callable[P, T]) -> Callable[P, T]:
        results: OrderedDict[Hashable, T] = OrderedDict()
        under_way: dict[Hashable, threading.Event] = {}
        lock = threading.Lock()

        @wraps(function)
        def remembering(*args: P.args, **kwargs: P.kwargs) -> T:
            key = (*map(_identity, args), *((name, _identity(v)) for name, v in kwargs.items()))
            mine = threading.Event()
            while True:
                with lock:
                    if key in results:
                        results.move_to_end(key)
                        return results[key]
                    if (ended := under_way.setdefault(key, mine)) is mine:
                        break
                heavy.wait_for(ended, "Waiting for another visitor who asked for the same")
            try:
                result = function(*args, **kwargs)
                with lock:
                    results[key] = result
                    if len(results) > entries:
                        results.popitem(last=False)
                return result
            finally:
                with lock:
                    del under_way[key]
                mine.set()

        return remembering

    return decorate


def _identity(value: object) -> object:
    if isinstance(value, np.ndarray):
        return (value.shape, value.dtype.str, hashlib.sha256(value.tobytes()).digest())
    return value
