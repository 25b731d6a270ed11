"""The error function. With r² = 2a²s² / (1 + 2a²s²), ρ = r r′ and c = 1 − gap (Williams 1998),

    E[erf(au) erf(bv)] = (2/π) asin(ρc)

1 − ρ²c² is formed as (1 − ρ²) + ρ² gap (2 − gap), with no subtraction of nearly equal numbers.
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nngp_core._numerics.elementary import arcsine
from nngp_core._numerics.lanes import interleaved, widest_vectors
from nngp_core._runtime.compilation import compiled
from nngp_core.activations.pairs import Products, Tile
from nngp_core.activations.smooth import Smooth
from nngp_core.typing import Array, Indices


@dataclass(frozen=True, repr=False)
class Erf(Smooth):
    name = "erf"
    _parity = -1

    def _value(self, z: Array) -> Array:
        value: Array = special.erf(z)
        return value

    def _slope(self, z: Array) -> Array:
        return 2 / math.sqrt(math.pi) * np.exp(-(np.clip(z, -40, 40) ** 2))

    def _products(self, sd: Array) -> Products:
        return ErfSum(0.0, [1.0], [1.0], sd)


class ErfSum(Products):
    """φ(u) = offset + Σ weight · erf(scale · u)."""

    def __init__(
        self, offset: float, weights: Sequence[float], scales: Sequence[float], sd: Array
    ) -> None:
        self._offset = offset
        self._weights = np.multiply(weights, math.sqrt(2 / math.pi))
        steepness = np.multiply(scales, math.sqrt(2))[:, None]
        rest = 1 / (1 + (steepness * sd) ** 2)
        r_per_sd = steepness * np.sqrt(rest)
        self.table = np.concatenate([r_per_sd * sd, rest, r_per_sd * self._weights[:, None]])

    def fill(self, tile: Tile, gap: Array, value: Array, slope: Array) -> None:
        _erf_sum(self.table, self._offset, self._weights, *tile, gap, value, slope)


@compiled
def _erf_sum(
    table: Array,
    offset: float,
    weights: Array,
    rows: Indices,
    starts: Indices,
    gap: Array,
    value: Array,
    slope: Array,
) -> None:
    widest_vectors()
    terms = len(weights)
    for row in range(len(rows)):
        i, start, gaps, values = rows[row], starts[row], gap[row], value[row]
        values[:], slope[row : row + 1] = offset**2, 0.0
        for a in range(terms):
            r, rest, steep = table[a, i], table[terms + a, i], table[2 * terms + a, i]
            for b in range(terms):
                rs, rests, weight = (
                    table[b, start:],
                    table[terms + b, start:],
                    weights[a] * weights[b],
                )
                for j in interleaved(len(gaps)):
                    g, rho = gaps[j], r * rs[j]
                    cosine_squared = rest + r * r * rests[j] + rho * rho * g * (2 - g)
                    values[j] += weight * arcsine(rho * (1 - g), cosine_squared)
                if slope.size:
                    slopes, steeps = slope[row], table[2 * terms + b, start:]
                    for j in range(len(gaps)):
                        g, rho = gaps[j], r * rs[j]
                        cosine_squared = rest + r * r * rests[j] + rho * rho * g * (2 - g)
                        slopes[j] += steep * steeps[j] / math.sqrt(cosine_squared)
