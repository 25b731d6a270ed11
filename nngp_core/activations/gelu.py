"""GELU, z Φ(z) (Hendrycks and Gimpel 2016).

With e = 1 / (1 + s²), ρ² = (1 − e)(1 − e′), c = 1 − gap, z = ρc and w² = 1 − z² (Tsuchida et al.
2021),

    E[φ(u)φ(v)]   = s s′ (c/4 + (c asin z + ρw + c z e e′ / w) / 2π)
    E[φ′(u)φ′(v)] = 1/4 + (asin z + z (e + e′ + e e′) / w + z³ e e′ / w³) / 2π

For z Φ(a z) the same holds with e = 1 / (1 + a²s²).
"""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy import special

from nngp_core._numerics.elementary import arcsine
from nngp_core._numerics.lanes import interleaved, widest_vectors
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core.activations.pairs import Products, Tile
from nngp_core.activations.smooth import Smooth
from nngp_core.typing import Array, Indices


@dataclass(frozen=True, repr=False)
class Gelu(Smooth):
    name = "gelu"

    def _value(self, z: Array) -> Array:
        value: Array = z * special.ndtr(z)
        return value

    def _slope(self, z: Array) -> Array:
        z = np.clip(z, -40, 40)
        slope: Array = special.ndtr(z) + z * np.exp(-z * z / 2) / math.sqrt(2 * math.pi)
        return slope

    def _products(self, sd: Array) -> Products:
        return GeluSum([1.0], [1.0], sd)


class GeluSum(Products):
    """φ(u) = Σ weight · u Φ(scale · u)."""

    def __init__(self, weights: Sequence[float], scales: Sequence[float], sd: Array) -> None:
        self._weights, steep = np.array(weights), np.outer(scales, sd)
        rest = 1 / (1 + steep**2)
        self.table = np.vstack([steep * np.sqrt(rest), rest, sd])

    def fill(self, tile: Tile, gap: Array, value: Array, slope: Array) -> None:
        _gelu_sum(self.table, self._weights, *tile, gap, value, slope)


@compiled
def _gelu_sum(
    table: Array,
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
        sd, sds = table[-1, i], table[-1, start:]
        values[:], slope[row : row + 1] = 0.0, 0.0
        for a in range(terms):
            r, e = table[a, i], table[terms + a, i]
            for b in range(terms):
                rs, es, weight = table[b, start:], table[terms + b, start:], weights[a] * weights[b]
                if slope.size:
                    slopes = slope[row]
                    for j in interleaved(len(gaps)):
                        product, slope_product = _products(gaps[j], r, rs[j], e, es[j])
                        values[j] += weight * sd * sds[j] * product
                        slopes[j] += weight * slope_product
                else:
                    for j in interleaved(len(gaps)):
                        values[j] += (
                            weight * sd * sds[j] * _products(gaps[j], r, rs[j], e, es[j])[0]
                        )


@inlined
def _products(gap: float, r: float, r2: float, e: float, e2: float) -> tuple[float, float]:
    """Return E[φ(u)φ(v)] / (s s′) and E[φ′(u)φ′(v)], where r² = 1 − e."""
    c, rho, both = 1 - gap, r * r2, e * e2
    z, w_squared = rho * c, e + r * r * e2 + rho * rho * gap * (2 - gap)
    w, angle = math.sqrt(w_squared), arcsine(z, w_squared)
    tangent = z / w
    curved = c * angle + rho * w + c * both * tangent
    curved_slope = angle + tangent * (e + e2 + both + both * tangent * tangent)
    return c / 4 + curved * (0.5 / math.pi), 0.25 + curved_slope * (0.5 / math.pi)
