"""The layer that lays all the positions of a sequence or an image end to end."""

from dataclasses import dataclass

import numpy as np

from nngp_core.layers.finite.parameters import Backward, Gradient, Parameters
from nngp_core.layers.infinite.recursion import Recursion
from nngp_core.layers.infinite.taps import mean_over_taps
from nngp_core.layers.layer import Flaw, Layer, Signal
from nngp_core.typing import Array


@dataclass(frozen=True)
class Flatten(Layer):
    """Make one vector of all the positions, so that the next `Dense` has weights for each.

    K′ = mean K(p, p) over the positions p, and the same for Θ.
    """

    _takes_reflected = True

    def _describe(self, signal: Signal) -> Signal:
        if signal.positions == 1:
            return signal._replace(sides=())
        flaw = Flaw(
            "Flatten has joined positions of different variances", "put it before the Flatten"
        )
        return signal.mixed(flaw)._replace(sides=(), channels=signal.channels * signal.positions)

    def _infinite(self, recursion: Recursion) -> None:
        if recursion.sides:
            recursion.widths *= recursion.positions
            mean_over_taps(recursion, np.arange(recursion.positions), recursion.positions)

    def _finite(self, units: Array, parameters: Parameters) -> tuple[Array, Backward]:
        def backward(sensitivity: Array, gradients: list[Gradient]) -> Array:
            return sensitivity.reshape(len(sensitivity), *units.shape[1:])

        return units.reshape(*units.shape[:2], -1), backward
