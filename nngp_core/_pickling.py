"""Pickles that name public classes alone, so that files can move without a migration.

By itself, pickle names a class by the module that defines it.
"""

import copyreg
import sys
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pkgutil import resolve_name
from typing import Any

_NEW: Callable[..., Any] = vars(copyreg)["__newobj__"]


@dataclass(frozen=True)
class Public:
    """Stands for a public class or function, such as "nngp_core:Network", and pickles as it."""

    path: str

    def __call__(self, *arguments: object) -> Any:
        return resolve_name(self.path)(*arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return resolve_name, (self.path,)


class _Blank(Public):
    """Makes an instance of a public class without calling `__init__`."""

    def __call__(self, *arguments: object) -> Any:
        return _NEW(resolve_name(self.path), *arguments)

    def __reduce__(self) -> tuple[Any, ...]:
        return partial, (_NEW, Public(self.path))


def by_public_names(package: str) -> None:
    """Pickle the classes that a package has exported so far under the package's name."""
    names = vars(sys.modules[package])
    for name in names["__all__"]:
        if isinstance(kind := names.get(name), type):
            by_public_name(kind, package)


def by_public_name(kind: type, package: str) -> None:
    """Pickle the instances of one class as those of a class of this `package`."""
    path = f"{package}:{kind.__name__}"

    def reduce(instance: Any) -> tuple[Any, ...]:
        make, arguments, *rest = instance.__reduce_ex__(4)
        if make is _NEW:
            return _Blank(path), arguments[1:], *rest
        return Public(path) if make is kind else make, arguments, *rest

    copyreg.pickle(kind, reduce)
