"""The two usual networks, as recipes for layers."""

from __future__ import annotations

from dataclasses import dataclass, fields
from itertools import cycle
from typing import Literal, TypeAlias, get_args

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core.activations import catalogue
from nngp_core.activations.base import Activation
from nngp_core.activations.catalogue import ActivationLike
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.conv import Conv
from nngp_core.layers.dense import Dense
from nngp_core.layers.elementwise import Elementwise
from nngp_core.layers.finite import sampling
from nngp_core.layers.flatten import Flatten
from nngp_core.layers.fusion import small_kernel
from nngp_core.layers.infinite.matrices import Quantity
from nngp_core.layers.layer import Layer
from nngp_core.layers.pooling import GlobalAveragePool
from nngp_core.layers.sequential import Sequential
from nngp_core.typing import Array, Seed

Readout: TypeAlias = Literal["flatten", "average"]

# What the recursion holds for a layer and its activation, however few the inputs.
_BYTES_PER_LAYER = 1000


@dataclass(frozen=True, init=False, repr=False)
class _Recipe(BaseNetwork):
    """`depth` equal hidden layers with weights N(0, sigma_w² / fan-in), biases N(0, sigma_b²)."""

    depth: int
    activation: Activation
    sigma_w: float
    sigma_b: float

    def __init__(
        self, depth: int, activation: ActivationLike, sigma_w: float, sigma_b: float
    ) -> None:
        vars(self).update(
            depth=_checks.count("depth", depth),
            activation=catalogue.activation(activation),
            sigma_w=_checks.non_negative("sigma_w", sigma_w),
            sigma_b=_checks.non_negative("sigma_b", sigma_b),
        )

    def __repr__(self) -> str:
        values = {field.name: getattr(self, field.name) for field in fields(self)}
        values["activation"] = Elementwise(self.activation)  # It prints a name where there is one.
        arguments = ", ".join(f"{name}={value!r}" for name, value in values.items())
        return f"{type(self).__name__}({arguments})"

    @property
    def layers(self) -> Sequential:
        """The equal `Sequential`."""
        return Sequential(*self._layers())

    def _hidden_layers(self, weighted: Layer) -> tuple[Layer, ...]:
        what = f"a network of {self.depth:,} layers"
        memory.require(_BYTES_PER_LAYER * self.depth, what, "lower depth")
        return (weighted, Elementwise(self.activation)) * self.depth


@dataclass(frozen=True, init=False, repr=False)
class Network(_Recipe):
    """A fully connected network with `depth` hidden layers, one output, and random parameters.

    In every layer the weights are N(0, sigma_w² / fan-in) and the biases N(0, sigma_b²). Inputs
    have shape (n,) or (n, d). With (u, v) ~ N(0, K), `kernel` and `ntk` take `depth` steps of

        K⁰ = σ_β² + σ_ω² x·x′/d        K′ = σ_β² + σ_ω² E[φ(u)φ(v)]
        Θ⁰ = K⁰                        Θ′ = K′ + σ_ω² E[φ′(u)φ′(v)] Θ

    >>> Network(depth=1, activation="relu", sigma_w=1.0, sigma_b=0.5).kernel([1, 1.5]).round(4)
    array([[0.875 , 1.1253],
           [1.1253, 1.5   ]])
    """

    def __init__(
        self,
        depth: int = 1,
        activation: ActivationLike = "relu",
        sigma_w: float = 1.0,
        sigma_b: float = 0.5,
    ) -> None:
        super().__init__(depth, activation, sigma_w, sigma_b)

    def sample_layers(
        self, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
    ) -> Array:
        """Return the preactivation of each layer's first unit: (networks, depth + 1, n).

        The last layer is the output, and equals `sample_finite` with the same arguments.
        """
        return sampling.simulate(
            *self._stack(x),
            width,
            networks,
            rng,
            lambda layers: np.stack([z[..., 0].copy() for z in layers], axis=1),
        )

    def _layers(self) -> tuple[Layer, ...]:
        dense = Dense(self.sigma_w, self.sigma_b)
        return *self._hidden_layers(dense), dense

    def _inputs(self, name: str, value: ArrayLike) -> Array:
        return _checks.points(name, value)

    def _matrix(self, quantity: Quantity, x: ArrayLike, x2: ArrayLike | None) -> Array:
        if quantity == "kernel" and x2 is None:
            x, dense = self._inputs("x", x), Dense(self.sigma_w, self.sigma_b)
            if (kernel := small_kernel(self.activation, dense, self.depth, x)) is not None:
                return kernel
        return super()._matrix(quantity, x, x2)


@dataclass(frozen=True, init=False, repr=False)
class ConvNetwork(_Recipe):
    """`depth` convolutions, each with its activation, then a `readout` and one dense output.

    Images have shape (n, height, width, channels). Filters are square, with stride 1 and zero
    padding that keeps the size; the fan-in is filter_size² × channels, at the border too.
    "flatten" gives each pixel its own output weights. "average" takes the mean over the pixels
    first, which makes the kernel nearly blind to shifts and costs height × width times as much.

    >>> dot = [[[[0.0], [1.0]], [[0.0], [0.0]]]]
    >>> ConvNetwork(depth=1, sigma_w=3.0, sigma_b=0.0).kernel(dot).round(4)
    array([[4.5]])
    """

    filter_size: int
    readout: Readout

    def __init__(
        self,
        depth: int = 2,
        activation: ActivationLike = "relu",
        sigma_w: float = 1.4,
        sigma_b: float = 0.1,
        filter_size: int = 3,
        readout: Readout = "flatten",
    ) -> None:
        super().__init__(depth, activation, sigma_w, sigma_b)
        if not isinstance(readout, str) or readout not in get_args(Readout):
            raise Refusal(f"readout must be 'flatten' or 'average', not {readout!r}")
        vars(self).update(filter_size=_checks.count("filter_size", filter_size), readout=readout)

    def _layers(self) -> tuple[Layer, ...]:
        hidden = self._hidden_layers(Conv(self.sigma_w, self.sigma_b, self.filter_size))
        readout = Flatten() if self.readout == "flatten" else GlobalAveragePool()
        return *hidden, readout, Dense(self.sigma_w, self.sigma_b)

    def _inputs(self, name: str, value: ArrayLike) -> Array:
        return _checks.images(name, value)


class _NotFullyConnectedError(Refusal, TypeError):
    """What was asked has a meaning only for equal dense layers."""


def require_fully_connected(network: object) -> Network:
    """Return the `Network` that this is or equals. Unlike layers have no one map to iterate."""
    if isinstance(network, Network):
        return network
    found = f", not {type(network).__name__}"
    if isinstance(network, Sequential):
        layers = network.layers
        first, second = (*layers, None)[:2]
        dense = Dense(first.sigma_w, first.sigma_b) if isinstance(first, Dense) else None
        hidden = second if isinstance(second, Elementwise) else None
        due = enumerate(zip(layers, cycle([dense, hidden])), 1)
        stray = next((number for number, (layer, alike) in due if layer != alike), 0)
        if not stray and dense and hidden and len(layers) % 2:
            return Network(len(layers) // 2, hidden.activation, dense.sigma_w, dense.sigma_b)
        found = (
            f" or equal one, but layer {stray} of this Sequential is {layers[stray - 1]!r}"
            if stray
            else " or equal one, but this Sequential does not end in an activation and its Dense"
        )
    raise _NotFullyConnectedError(
        "this theory is about one Dense layer, at its usual rates, and one activation, repeated: "
        f"network must be a fully connected Network{found}; "
        "propagate() follows any stack"
    )
