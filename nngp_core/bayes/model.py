"""A network of finite width and its data, with the output layer integrated out.

Many networks are held at once. A hidden layer is an array of standard normal draws, of shape
(networks, width, 1 + fan-in): each unit's bias, then its weights. Units' values at n inputs have
shape (networks, width, n).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nngp_core._errors import Refusal
from nngp_core.layers.network import Network
from nngp_core.typing import Array


@dataclass(frozen=True, eq=False)
class Model:
    """Given last hidden units h, y ~ N(0, A) with A = σ_p² (σ_β² + σ_ω² hᵀh / width) + σ_n² I."""

    network: Network
    width: int
    x: Array
    y: Array
    noise_variance: float
    signal_variance: float

    @property
    def fan_ins(self) -> list[int]:
        """The number of inputs to each hidden layer."""
        return [self.x.shape[1]] + [self.width] * (self.network.depth - 1)

    @property
    def weight_variance(self) -> float:
        """The prior variance of an output weight."""
        return self.signal_variance * self.network.sigma_w**2 / self.width

    @property
    def bias_variance(self) -> float:
        """The prior variance of the output bias."""
        return self.signal_variance * self.network.sigma_b**2

    def scales(self, fan_in: int) -> Array:
        """Return the prior standard deviations of a hidden unit's bias and weights."""
        return np.array([self.network.sigma_b] + [self.network.sigma_w / fan_in**0.5] * fan_in)

    def forward(self, layers: Sequence[Array], units: Array) -> Array:
        """Carry `units`, or inputs of shape (d, n), through these hidden layers."""
        for draws in layers:
            *networks, fan_in, n = units.shape
            inputs = np.concatenate([np.ones((*networks, 1, n)), units], axis=-2)
            units = self.network.activation._value(draws @ (self.scales(fan_in)[:, None] * inputs))
        return units

    def factorise(self, units: Array) -> Array:
        """Return each network's Cholesky factor L of A, above a last row L⁻¹y: (·, n + 1, n)."""
        n = len(self.y)
        bordered = np.empty((len(units), n + 1, n + 1))
        bordered[:, :n, :n] = self.weight_variance * (units.mT @ units)
        bordered[:, :n, :n] += self.bias_variance + self.noise_variance * np.eye(n)
        bordered[:, n, :n] = bordered[:, :n, n] = self.y
        # The corner is thrown away. It need only exceed yᵀA⁻¹y.
        bordered[:, n, n] = 1 + 2 * (self.y @ self.y) / self.noise_variance
        try:
            return np.array(np.linalg.cholesky(bordered)[:, :, :n], np.float64, order="C")
        except np.linalg.LinAlgError:
            raise Refusal(
                "some networks are so large beside the noise that float64 loses it; raise "
                "noise_variance, or lower sigma_w or depth"
            ) from None


def log_likelihood(factor: Array) -> Array:
    """Return log N(y; 0, A) for each result of `Model.factorise`."""
    whitened, diagonal = factor[:, -1], np.diagonal(factor, axis1=1, axis2=2)
    total: Array = -np.sum(whitened**2 / 2 + np.log(diagonal) + math.log(math.tau) / 2, axis=1)
    return total
