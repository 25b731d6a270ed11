"""The activations that have names. One added here is offered everywhere, and tested."""

from __future__ import annotations

import copyreg
from collections.abc import Callable
from typing import TypeAlias

from numpy.typing import ArrayLike

from nngp_core._errors import Refusal
from nngp_core._pickling import Public
from nngp_core.activations import elu, erf, gelu, logistic, sine, step, tanh
from nngp_core.activations.base import Activation
from nngp_core.activations.custom import SmoothActivation
from nngp_core.activations.piecewise import PiecewiseLinear
from nngp_core.typing import Array

ActivationLike: TypeAlias = str | Activation | Callable[[Array], ArrayLike]

_CATALOGUE: dict[str, Activation] = {
    phi.name: phi
    for phi in (
        PiecewiseLinear([0], [0], 0, 1, name="relu"),
        PiecewiseLinear([0], [0], 0.1, 1, name="leaky_relu"),
        PiecewiseLinear([0], [0], -1, 1, name="abs"),
        PiecewiseLinear([0], [0], 1, 1, name="linear"),
        PiecewiseLinear([-1, 1], [-1, 1], name="hard_tanh"),
        PiecewiseLinear([-1, 1], [0, 1], name="hard_sigmoid"),
        PiecewiseLinear([0, 6], [0, 6], name="relu6"),
        tanh.Tanh(),
        tanh.Sigmoid(),
        erf.Erf(),
        gelu.Gelu(),
        sine.Sine(),
        elu.Elu(),
        elu.Selu(),
        logistic.Silu(),
        logistic.Softplus(),
        step.Step(),
        step.Sign(),
    )
}
_ALIASES = {"mixture_relu": "relu", "mixture_tanh": "hard_tanh", "mixture_sigmoid": "hard_sigmoid"}

# These classes have one instance each, which a pickle calls by its name.
for _kind in {type(phi) for phi in _CATALOGUE.values()} - {PiecewiseLinear}:
    copyreg.pickle(_kind, lambda phi: (Public("nngp_core:activation"), (phi.name,)))

#: The names that `activation` knows, without their aliases.
ACTIVATIONS = tuple(_CATALOGUE)


def activation(name: ActivationLike) -> Activation:
    """Return the activation of this name: one of `ACTIVATIONS`, or an alias of one.

    An `Activation` is returned as it is, and a function becomes a `SmoothActivation`.

    >>> print(f"{activation('relu').moments(mu=0.0, sigma=1.0).mean:.6f}")
    0.398942
    """
    if isinstance(name, Activation):
        return name
    if callable(name):
        return SmoothActivation(name)
    if not isinstance(name, str):
        raise TypeError(f"activation must be a name, an Activation or a function, not {name!r}")
    try:
        return _CATALOGUE[_ALIASES.get(name, name)]
    except KeyError:
        raise Refusal(f"unknown activation {name!r}; use {', '.join(ACTIVATIONS)}") from None
