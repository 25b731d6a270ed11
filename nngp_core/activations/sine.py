"""The sine. With c = 1 − gap,

E[sin u sin v] = exp(−(s² + s′²)/2) sinh(s s′ c)        E[cos u cos v] = the same with cosh
"""

import math
from dataclasses import dataclass

import numpy as np

from nngp_core._errors import OutOfRangeError
from nngp_core._numerics.elementary import decay, rise
from nngp_core._numerics.lanes import widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.activations.pairs import Products, Tile
from nngp_core.activations.smooth import Smooth
from nngp_core.typing import Array, Indices

# The result depends on s − s′, and log s leaves an error of about 4e-15 s in that.
_LARGEST_RESOLVED_SD = 1e10


@dataclass(frozen=True, repr=False)
class Sine(Smooth):
    name = "sin"
    _parity = -1

    def _value(self, z: Array) -> Array:
        return np.sin(z)

    def _slope(self, z: Array) -> Array:
        return np.cos(z)

    def _moments(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        damping, lost = np.exp(-(sigma**2) / 2), -np.expm1(-(sigma**2))
        gain = damping * np.cos(mu)
        return damping * np.sin(mu), lost * (lost / 2 + gain**2), gain

    def _products(self, sd: Array) -> Products:
        return _SinePairs(sd)


class _SinePairs(Products):
    def __init__(self, sd: Array) -> None:
        self.table, self._unresolved = sd[None], sd.max() > _LARGEST_RESOLVED_SD

    def curvature(self) -> Array:
        # The variance of the degree k of sin(s·), whose Hermite weights are s²ᵏ / k! for odd k.
        q = np.maximum(self.table[0] ** 2, 1e-8)
        variance: Array = q / np.tanh(q) - (q / np.sinh(np.minimum(q, 700))) ** 2
        return np.maximum(variance, 0.0)

    def fill(self, tile: Tile, gap: Array, value: Array, slope: Array) -> None:
        if self._unresolved and self._has_unresolved_pair(tile, gap):
            raise OutOfRangeError(
                "sin cannot tell near inputs apart at a standard deviation above "
                f"{_LARGEST_RESOLVED_SD:.0e}; scale the inputs or sigma_w down"
            )
        _sine(self.table[0], *tile, gap, value, slope)

    def _has_unresolved_pair(self, tile: Tile, gap: Array) -> bool:
        """Return whether two points beyond the limit are too near to count as uncorrelated."""
        columns = tile.starts[:, None] + np.arange(gap.shape[1])
        own, others = self.table[0, tile.rows, None], self.table[0, columns]
        apart = np.maximum(np.abs(own - others) - 1e-13 * own, 0.0)
        near = apart**2 / 2 + own * others * np.minimum(gap, 2 - gap) < 40
        return bool(np.any(near & (own > _LARGEST_RESOLVED_SD) & (columns != tile.rows[:, None])))


@compiled
def _sine(
    sd: Array, rows: Indices, starts: Indices, gap: Array, value: Array, slope: Array
) -> None:
    widest_vectors()
    for r in range(len(rows)):
        own, others, gaps, values = sd[rows[r]], sd[starts[r] :], gap[r], value[r]
        # The larger exponential is factored out, because sinh alone overflows at s = 27.
        for j in range(len(gaps)):
            g, both = gaps[j], own * others[j]
            exponent = (own - others[j]) ** 2 / 2 + both * min(g, 2 - g)
            values[j] = decay(exponent) / 2 if exponent < 300 else 0.0
        if slope.size:
            slopes = slope[r]
            for j in range(len(gaps)):
                slopes[j] = values[j] * (2 - rise(2 * own * others[j] * abs(1 - gaps[j])))
        for j in range(len(gaps)):
            c = 1 - gaps[j]
            values[j] *= math.copysign(rise(2 * own * others[j] * abs(c)), c)
