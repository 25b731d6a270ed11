"""Nested parameters, such as `network__depth`, for arguments that cannot be changed in place."""

import inspect
from dataclasses import is_dataclass
from numbers import Real
from typing import Any, Self

from nngp_core._errors import Refusal


class NestedParameters:
    """Lets scikit-learn reach into networks, kernels and solvers. Setting one makes a new one."""

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        """Return the arguments, and with `deep` theirs too, as `argument__name`."""
        given: dict[str, Any] = super().get_params(deep)  # type: ignore[misc]
        return _with_nested(given) if deep else given

    def set_params(self, **params: Any) -> Self:
        """Set any of the names that `get_params` gives."""
        own = self.get_params(deep=False) | params
        for name in list(params):
            head, _, rest = name.partition("__")
            if rest and head in own and not hasattr(own[head], "set_params"):
                params[head] = own[head] = _changed(own[head], rest, params.pop(name), head)
        super().set_params(**params)  # type: ignore[misc]
        return self


def _arguments(description: Any) -> dict[str, Any]:
    """Return what a frozen dataclass was made from, if all of it was given by name."""
    if not is_dataclass(description) or isinstance(description, type):
        return {}
    parameters = inspect.signature(type(description)).parameters
    if all(p.kind != p.VAR_POSITIONAL and hasattr(description, n) for n, p in parameters.items()):
        return {name: getattr(description, name) for name in parameters}
    return {}


def _with_nested(arguments: dict[str, Any]) -> dict[str, Any]:
    return arguments | {
        f"{head}__{name}": inner
        for head, value in arguments.items()
        for name, inner in _with_nested(_arguments(value)).items()
    }


def _changed(description: Any, path: str, value: Any, owner: str) -> Any:
    """Return a copy of the description that has `value` at the end of `path`."""
    arguments, (name, _, rest) = _arguments(description), path.partition("__")
    if name not in arguments:
        choice = ", ".join(arguments) or f"none, so set {owner} as a whole"
        raise Refusal(f"{owner}={description!r} has no parameter {name!r}; it has {choice}")
    if rest:
        value = _changed(arguments[name], rest, value, f"{owner}__{name}")
    elif isinstance(arguments[name], float) and isinstance(value, Real):
        value = float(value)
    return type(description)(**arguments | {name: value})
