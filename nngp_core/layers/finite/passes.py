"""The one forward pass and the one backward pass."""

from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import numpy as np

from nngp_core._errors import Refusal
from nngp_core.layers.dense import Dense
from nngp_core.layers.finite.parameters import Affine, Backward, Gradient, Noise, Parameters, Slot
from nngp_core.layers.layer import Layer, Signal
from nngp_core.typing import Array


def forward(
    layers: Sequence[Layer], units: Array, parameters: Parameters, outputs: int | None = None
) -> tuple[Array, Backward]:
    """Apply the layers in turn. A `Dense` at the end is given this many `outputs`."""
    ways_back = []
    for layer in with_outputs(layers, parameters, outputs):
        units, way_back = layer._finite(units, parameters)
        ways_back.append(way_back)

    def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
        for way_back in reversed(ways_back):
            sensitivity = way_back(sensitivity, gradients)
        return sensitivity

    return units, backward


def with_outputs(
    layers: Sequence[Layer], parameters: Parameters, outputs: int | None
) -> Iterator[Layer]:
    """Yield the layers, and tell `parameters` when the output layer's turn has come."""
    for place, layer in enumerate(layers, 1):
        if place == len(layers) and isinstance(layer, Dense):
            parameters.outputs = outputs
        yield layer


def require_outputs(signal: Signal) -> None:
    """Raise unless each unit at the end of a stack is a draw of the same random function."""
    if not signal.wide or signal.channels > 1:
        cause = "ends in a Flatten or a Concat" if signal.wide else "has no weights"
        raise Refusal(f"the network {cause}, so it has no random output; add a Dense at the end")


def values_kept(signal: Signal, n: int, width: int) -> int:
    """Return about how many numbers one network holds in a pass over n inputs and back."""
    return sum(n * m.positions * (m.fan_in(width) + 4 * width) for m in signal.matrices)


class Evaluation(NamedTuple):
    """A group of networks on n inputs."""

    #: (networks, n, channels): the last layer, whose first channels are the outputs.
    units: Array
    #: (networks, n, outputs)
    outputs: Array
    backward: Backward

    def gradients(self, seed: Array) -> list[Gradient]:
        """Return the gradient of Σ seed · outputs in each affine map, the last map first."""
        if (spare := self.units.shape[2] - seed.shape[2]) > 0:
            seed = np.pad(seed, [(0, 0), (0, 0), (0, spare)])
        gradients: list[Gradient] = []
        self.backward(seed, gradients)
        return gradients


class FiniteNetworks:
    """A group of networks that keep their parameters, which `draw` makes during the first pass."""

    _noise: Noise | None = None  # A network that was pickled with version 0.2.0 has none.

    def __init__(
        self,
        layers: Sequence[Layer],
        width: int,
        outputs: int,
        draw: Callable[[Slot], Affine],
        noise: Noise | None = None,
    ) -> None:
        if outputs > width and not isinstance(layers[-1], Dense):
            raise Refusal(f"a width of {width} cannot give {outputs} outputs; end with a Dense")
        self._layers, self._width, self._outputs, self._draw = layers, width, outputs, draw
        self._noise = noise
        self.affines: list[Affine] = []

    def __call__(self, x: Array, *, quiet: bool = False) -> Evaluation:
        """Run every network on the inputs `x`, of shape (n, *sides, channels).

        A `quiet` pass has no dropout.
        """
        parameters = Parameters(self._find, self._width, None if quiet else self._noise)
        units, backward = forward(self._layers, x[None], parameters, self._outputs)
        return Evaluation(units, units[..., : self._outputs], backward)

    def _find(self, slot: Slot) -> Affine:
        if slot.place == len(self.affines):
            self.affines.append(self._draw(slot))
        return self.affines[slot.place]


def draw_affine(slot: Slot, networks: int, stream: np.random.Generator) -> Affine:
    """Return a map with fresh parameters for each of a group of networks."""
    draws = stream.standard_normal((networks, 1 + slot.fan_in, slot.fan_out))
    return Affine(slot, draws[:, 1:], draws[:, :1])
