"""The edge between order and chaos.

Each variance q is the fixed point of exactly one weight scale, σ_ω² = (q − σ_β²) / E[φ²]. So the
search runs along q, and never has to solve for a fixed point.
"""

from __future__ import annotations

import math
from collections.abc import Iterator
from functools import lru_cache

import numpy as np
from scipy.optimize import brentq

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.activations import catalogue
from nngp_core.activations.base import Activation
from nngp_core.stability import variance_map
from nngp_core.stability.variance_map import DECADES, LARGEST, SMALLEST, grid, power, slope_power
from nngp_core.typing import Array

# Differences from 1 below this may be errors of quadrature.
_NOISE = 1e-9


def critical_sigma_w(activation: catalogue.ActivationLike, sigma_b: float = 0.0) -> float:
    """Return the σ_ω at which the ordered phase ends with χ₁ = 1 at a stable fixed point.

    For ReLU and its kin that fixed point has receded to infinity unless sigma_b = 0. Where there is
    no such σ_ω, as for GELU with small biases, a ValueError says why.

    >>> round(critical_sigma_w("relu") ** 2, 6), round(critical_sigma_w("tanh", 1.0) ** 2, 6)
    (2.0, 3.443211)
    """
    phi = catalogue.activation(activation)
    bias = float(variance_map.scales("sigma_b", _checks.number("sigma_b", sigma_b))) ** 2
    if not phi._has_ntk:
        raise Refusal(f"{phi.name} has no critical sigma_w: its jump makes χ₁ infinite")
    unstable = []
    for weight, stable in _candidates(phi, bias):
        if stable:
            return math.sqrt(weight)
        unstable.append(math.sqrt(weight))
    reason = (
        f"χ₁ is 1 only at an unstable fixed point (sigma_w = {unstable[0]:.4g}), so order ends "
        "with a jump in the variance"
        if unstable
        else "χ₁ is not 1 at any fixed point"
    )
    raise Refusal(f"{phi.name} has no critical sigma_w at sigma_b = {sigma_b:.4g}: {reason}")


def _candidates(phi: Activation, bias: float) -> Iterator[tuple[float, bool]]:
    """Yield each σ_ω² with χ₁ = 1 at a fixed point, by rising q, and whether it attracts."""
    if bias < SMALLEST and phi(0.0) == 0 and (slope := _slope_at(phi, SMALLEST)) > SMALLEST:
        yield 1 / slope, _attracts(phi, 1 / slope, 0.0, end=-1)

    def excess(log_variance: float) -> float:
        variance = np.exp([log_variance])
        return _excess(variance, bias, power(phi, variance), slope_power(phi, variance)).item()

    # The last grid point at which χ₁ could be told from 1, and on which side it lay.
    behind, side = bias, -1.0 if bias >= SMALLEST else 0.0
    for decade in range(math.floor(math.log10(max(bias, SMALLEST))), DECADES):
        variances, powers = grid(phi, decade)
        excesses = _excess(variances, bias, powers, _slope_grid(phi, decade))
        clear = (variances > bias) & (np.abs(excesses) > _NOISE)
        for q, sign in zip(
            variances[clear].tolist(), np.sign(excesses[clear]).tolist(), strict=True
        ):
            if sign == -side:
                variance = math.exp(brentq(excess, math.log(behind), math.log(q), xtol=1e-14))
                if (slope := _slope_at(phi, variance)) > SMALLEST:
                    yield 1 / slope, variance_map.power_slope(phi, variance) < slope * (1 + 1e-7)
            behind, side = q, sign

    # Where φ ends in straight lines, χ₁ tends to 1 as the fixed point recedes.
    slope = _slope_at(phi, LARGEST)
    if side < 0 < slope and math.isclose(powers[-1], slope * LARGEST, rel_tol=1e-6):
        yield 1 / slope, _attracts(phi, 1 / slope, bias, end=1)


def _excess(variance: Array, bias: float, powers: Array, slope_powers: Array) -> Array:
    """Return χ₁ − 1 for the networks that have these variances as fixed points."""
    tiny = powers < 1e-280  # Deep inside a stretch where φ is 0; no finite σ_ω gets here.
    chi = (variance - bias) * slope_powers / np.where(tiny, 1.0, powers)
    return np.where(tiny, np.where(variance > bias * (1 + _NOISE), 0.0, -1.0), chi - 1)


def _attracts(phi: Activation, weight: float, bias: float, end: int) -> bool:
    """Return whether no variance near 0 (`end` −1) or near infinity (+1) moves away from there."""
    for decade in range(-DECADES, DECADES)[::-end]:
        variances, powers = grid(phi, decade)
        growth = ((bias + weight * powers) / variances - 1)[::-end]
        if (clear := growth[np.abs(growth) > 1e-6]).size:
            return bool(end * clear[0] > 0)
    return True


def _slope_at(phi: Activation, variance: float) -> float:
    return slope_power(phi, np.array([variance])).item()


@lru_cache(maxsize=32 * DECADES)
def _slope_grid(phi: Activation, decade: int) -> Array:
    return slope_power(phi, grid(phi, decade)[0])
