"""tanh, and the logistic sigmoid ½ + ½ tanh(z/2).

Pair expectations come from Mehler's series, or, for wide inputs, from tanh(z) = Σ w erf(a z).
"""

from dataclasses import dataclass

import numpy as np
from scipy import special

from nngp_core._numerics import constants
from nngp_core.activations import hermite
from nngp_core.activations.erf import ErfSum
from nngp_core.activations.pairs import Products
from nngp_core.activations.smooth import Smooth
from nngp_core.typing import Array

#: The series of tanh(s·) needs about 45 s² terms. Past this s the error functions are cheaper.
LARGEST_SERIES_SD = 4.0


class _ScaledTanh(Smooth):
    """φ(z) = 1 − scale + scale · tanh(scale · z)."""

    _scale: float

    @property
    def _parity(self) -> int:
        return -1 if self._scale == 1 else 0

    def _slope(self, z: Array) -> Array:
        # 1 − tanh² would round to 0 in the tails.
        slope: Array = np.multiply(z, self._scale, out=np.empty(np.shape(z)))
        with np.errstate(over="ignore"):
            np.cosh(slope, out=slope)
        np.divide(self._scale, slope, out=slope)
        return np.square(slope, out=slope)[()]

    def _products(self, sd: Array) -> Products:
        offset = 1 - self._scale
        if self._scale * sd.max() <= LARGEST_SERIES_SD:
            return hermite.series(self._slope, sd, np.full_like(sd, offset), stride=2)
        weights = [self._scale * weight for weight in constants.TANH_WEIGHTS]
        scales = [self._scale * scale for scale in constants.TANH_SCALES]
        return ErfSum(offset, weights, scales, sd)


@dataclass(frozen=True, repr=False)
class Tanh(_ScaledTanh):
    name = "tanh"
    _scale = 1.0

    def _value(self, z: Array) -> Array:
        return np.tanh(z)


@dataclass(frozen=True, repr=False)
class Sigmoid(_ScaledTanh):
    name = "sigmoid"
    _scale = 0.5

    def _value(self, z: Array) -> Array:
        value: Array = special.expit(z)
        return value
