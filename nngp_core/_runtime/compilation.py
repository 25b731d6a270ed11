"""How the hot loops are compiled.

Numba keeps compiled code beside the source or, if that is read-only, in the user's cache folder;
`NUMBA_CACHE_DIR` overrides both. Its keys include the processor, so a cache can be shared safely.
"""

import hashlib
import sys
from collections.abc import Callable
from functools import cache
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar, cast

import numba

_Function = TypeVar("_Function", bound=Callable[..., Any])

# Fused multiply-add is the only liberty taken with IEEE arithmetic. Without NumPy's error model
# every division carries a branch, and no loop that divides would vectorise.
_FUSED = {"contract"}


def compiled(function: _Function) -> _Function:
    """Compile a loop that releases the GIL."""
    return _jit(function, fastmath=_FUSED)


def compiled_unfused(function: _Function) -> _Function:
    """Compile a loop in which a·b − a·b must be exactly 0."""
    return _jit(function)


def compiled_in_place(function: _Function) -> _Function:
    """Compile a loop that allocates nothing, so that its slices need no reference counts."""
    return _jit(function, fastmath=_FUSED, _nrt=False)


def inlined(function: _Function) -> _Function:
    """Compile a scalar function into its callers, so that their loops can vectorise."""
    decorate = numba.njit(fastmath=_FUSED, error_model="numpy", forceinline=True)
    return cast(_Function, decorate(function))


def _jit(function: _Function, **options: Any) -> _Function:
    options |= {"nogil": True, "error_model": "numpy"}
    # Numba notices a change only in the file that defines a function, and its cache outlives an
    # upgrade. So all else that the function can be compiled from goes into the cached code's name.
    function.__qualname__ += f"_{_edition(function.__module__)}"
    try:
        return cast(_Function, numba.njit(cache=True, **options)(function))
    except RuntimeError:  # No folder is writable: compile afresh in each process.
        return cast(_Function, numba.njit(**options)(function))


@cache
def _edition(name: str) -> str:
    """Return a digest of this file, and of the modules, loops and numbers that a module imports."""
    digest = hashlib.sha256(_source(__name__))
    for value in vars(sys.modules[name]).values():
        if isinstance(value, int | float):
            digest.update(repr(value).encode())
        elif (home := _home(value)).startswith("nngp_core.") and home != name:
            digest.update(_source(home) + _edition(home).encode())
    return digest.hexdigest()[:8]


def _home(value: object) -> str:
    """Return the name of a module, or of the module that defines a loop; for anything else, ""."""
    if isinstance(value, ModuleType):
        return value.__name__
    return value.__module__ if type(value).__module__.startswith("numba.") else ""


@cache
def _source(name: str) -> bytes:
    return Path(str(sys.modules[name].__file__)).read_bytes()
