"""Activations with one kink, at the origin: the arc-cosine kernel (Cho and Saul 2009).

With slopes a and b, κ = (b − a)² / (a² + b²) and t the angle between u and v,

    gap′ = gap − κ (sin t − t cos t) / π        E[φ′(u)φ′(v)] = (1 − κ t / π) (a² + b²) / 2
"""

import math

import numpy as np

from nngp_core._numerics import constants
from nngp_core._numerics.elementary import horner
from nngp_core._numerics.lanes import interleaved, widest_vectors
from nngp_core._runtime.compilation import compiled, inlined
from nngp_core.activations.pairs import Mask, Pairs, Tile
from nngp_core.typing import Array


class ArcCosine(Pairs):
    """φ(u) = left · u below 0 and right · u above. Scale drops out, so no variance is too large."""

    def __init__(self, left: float, right: float, log_sd: Array) -> None:
        self._kink, self._power = kink_and_power(left, right)
        self.log_rms = log_sd + log_gain(self._power)
        self.sd_over_rms = np.full(len(log_sd), self._power**-0.5)
        self.nbytes = 2 * log_sd.nbytes

    def carry(self, tile: Tile, gap: Array, slope: Array) -> None:
        _carry(self._kink, self._power, gap, slope)

    def carry_reflected(self, tile: Tile, gap: Array, slope: Array, reflected: Mask) -> None:
        _carry_reflected(self._kink, self._power, reflected, gap, slope)


def kink_and_power(left: float, right: float) -> tuple[float, float]:
    """Return κ and (a² + b²) / 2."""
    power = (left**2 + right**2) / 2
    return (right - left) ** 2 / (2 * power), power


def log_gain(power: float) -> float:
    """Return log(rms / s)."""
    return math.log(power) / 2


@compiled
def _carry(kink: float, power: float, gap: Array, slope: Array) -> None:
    widest_vectors()
    gaps, slopes = gap.reshape(gap.size), slope.reshape(slope.size)
    for k in interleaved(len(slopes)):  # If the slope is wanted, both share one square root.
        slopes[k], gaps[k] = power * slope_correlation(kink, gaps[k]), next_gap(kink, gaps[k])
    for k in range(len(gaps) - len(slopes)):
        gaps[k] = next_gap(kink, gaps[k])


@compiled
def _carry_reflected(kink: float, power: float, reflected: Mask, gap: Array, slope: Array) -> None:
    """Take the angle π − t for the `reflected` pairs, with all the digits that t has."""
    widest_vectors()
    gaps, slopes = gap.reshape(gap.size), slope.reshape(slope.size)
    mask = reflected.reshape(reflected.size)
    for k in range(len(slopes)):
        acute = slope_correlation(kink, gaps[k])
        slopes[k] = power * (2 - kink - acute if mask[k] else acute)
    for k in range(len(gaps)):
        gaps[k] = next_gap(kink, gaps[k]) + ((2 - kink) * (1 - gaps[k]) if mask[k] else 0.0)


@inlined
def next_gap(kink: float, gap: float) -> float:
    """Return gap′."""
    # An obtuse angle is reflected to π − t, which keeps sin²(t/2) within the polynomials' range.
    h = min(gap, 2 - gap) / 2
    excess = h * math.sqrt(h) * horner(constants.ARC_EXCESS, h) + max(gap - 1, 0.0)
    return max(gap - kink * excess, 0.0)


@inlined
def slope_correlation(kink: float, gap: float) -> float:
    """Return 1 − κ t / π."""
    h = min(gap, 2 - gap) / 2
    turn = 2 / math.pi * math.sqrt(h) * horner(constants.ARCSINE, h)
    return 1 - kink * (turn if gap <= 1 else 1 - turn)
