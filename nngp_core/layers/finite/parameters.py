"""The random affine map, of which every layer with weights is made.

Every parameter starts as a standard normal, and the map is σ_ω h W / √fan-in + σ_β b: the NTK
parametrisation. Networks come in groups, along the first axis of every array.
"""

from collections.abc import Callable
from typing import NamedTuple, TypeAlias

import numpy as np

from nngp_core.typing import Array


class Scales(NamedTuple):
    """The sizes of an affine map's parameters, and of their steps: see `Slot`."""

    weight_sd: float
    bias_sd: float
    weight_rate: float
    bias_rate: float


class Slot(NamedTuple):
    """The place of an affine map in a network, and its size."""

    #: It counts from 0, in the order in which the maps are applied.
    place: int
    #: Whether it is the `Dense` that ends the network.
    is_output: bool
    #: The number of vectors that it is applied to: inputs × positions.
    rows: int
    #: The number of a convolution's taps, whose channels lie side by side; otherwise None.
    taps: int | None
    fan_in: int
    fan_out: int
    #: σ_ω / √fan-in, and σ_β.
    weight_sd: float
    bias_sd: float
    #: What a step of gradient descent multiplies the gradient in W and in b by. Unless the layer
    #: has rates of its own, these are the squares of the two above. A network that was pickled
    #: with version 0.2.0 has none, and needs none to predict.
    weight_rate: float = 0.0
    bias_rate: float = 0.0


class Affine:
    """z = h W + b for each network of a group.

    It is made from standard normal `weights`, (networks, fan-in, fan-out), and `biases`,
    (networks, 1, fan-out), and holds them multiplied by the slot's standard deviations.
    """

    def __init__(self, slot: Slot, weights: Array, biases: Array) -> None:
        self.slot = slot
        self.weights = np.multiply(slot.weight_sd, weights, order="C")
        self.biases = slot.bias_sd * biases

    def forward(self, units: Array) -> Array:
        """Map (networks or 1, …, fan-in) to (networks, …, fan-out)."""
        z = self._times_weights(_rows(units))
        z += self.biases
        return z.reshape(len(z), *units.shape[1:-1], -1)

    def backward(self, units: Array, sensitivity: Array, gradients: "list[Gradient]") -> Array:
        """Turn ∂/∂z into ∂/∂h, and note in `gradients` what the parameters' gradient is made of."""
        shape = (len(sensitivity), *units.shape[1:])
        gradients.append(Gradient(self, _rows(units), _rows(sensitivity)))
        if self.slot.place == 0:  # Nothing before it has parameters.
            return np.zeros(shape, units.dtype)
        return self._times_transpose(gradients[-1].sensitivity).reshape(shape)

    def _times_weights(self, rows: Array) -> Array:
        return _product(rows, self.weights)

    def _times_transpose(self, rows: Array) -> Array:
        return _product(rows, self.weights.mT)


class Gradient(NamedTuple):
    """The gradient in one affine map's weights, as its two factors: unitsᵀ sensitivity."""

    affine: Affine
    #: (networks or 1, inputs × positions, fan-in)
    units: Array
    #: (networks, inputs × positions, fan-out)
    sensitivity: Array


#: Turns the gradient in a layer's output into that in its input, and lists its `Gradient`s.
Backward: TypeAlias = Callable[[Array, list[Gradient]], Array]


class Noise(NamedTuple):
    """A stream of random numbers for a group of so many `networks`."""

    stream: np.random.Generator
    networks: int


class Parameters:
    """Hands the layers their affine maps during one pass; `draw` makes or finds each.

    Layers that are random at every pass take their draws from `noise`, and rest if there is none.
    """

    def __init__(self, draw: Callable[[Slot], Affine], width: int, noise: Noise | None) -> None:
        self._draw, self._width, self._count, self.noise = draw, width, 0, noise
        #: Set this before the `Dense` that ends the network, to its number of outputs.
        self.outputs: int | None = None

    def affine(self, units: Array, scales: Scales, taps: int | None = None) -> Affine:
        """Return the next map, which reads the channels of `units` at one position or at `taps`."""
        channels, is_output = units.shape[-1], self.outputs is not None
        fans = channels * (taps or 1), self.outputs or self._width
        rows = units[0].size // channels
        self._count += 1
        return self._draw(Slot(self._count - 1, is_output, rows, taps, *fans, *scales))


def _rows(values: Array) -> Array:
    return values.reshape(len(values), -1, values.shape[-1])


def _product(left: Array, right: Array) -> Array:
    # A matrix product is slow where it has only one term.
    return left * right if left.shape[-1] == 1 else left @ right
