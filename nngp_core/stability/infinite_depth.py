"""What an infinitely deep network does to its inputs."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike
from scipy.optimize import brentq

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core.activations import catalogue
from nngp_core.activations.pairs import UNWANTED, Tile
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.network import Network, require_fully_connected
from nngp_core.stability import variance_map
from nngp_core.typing import Array

# χ₁ is known to about this, so nothing nearer to 1 can be told from 1.
_CRITICAL = 1e-8

_SENTENCES = {
    "unbounded": "the variance grows without bound, so there is no fixed point",
    "vanishing": "the variance vanishes",
    "ordered": "the variance settles at {:.4g}, and all inputs come to look alike",
    "critical": "the variance settles at {:.4g}, on the edge between order and chaos",
    "chaotic": "the variance settles at {:.4g}, and the nearest inputs drift apart",
}


@dataclass(frozen=True)
class FixedPoint:
    """The limit of infinite depth. `str()` says it in words."""

    #: The first two name what the variance does; the others compare χ₁ with 1 where it settles.
    phase: Literal["unbounded", "vanishing", "ordered", "critical", "chaotic"]
    #: q*, the variance of the preactivations; inf where there is no fixed point.
    variance: float
    #: c*, the correlation of two distinct inputs; None where that depends on the inputs.
    correlation: float | None
    #: χ₁ = σ_ω² E[φ′²] at q*: what a layer multiplies a small squared distance, or gradient, by.
    chi_1: float
    #: ξ_q: in this many layers the variance comes e times nearer to q*, or grows e times.
    variance_depth: float
    #: ξ_c: the same for the correlation; inf where it converges more slowly than exponentially.
    correlation_depth: float

    def __str__(self) -> str:
        return _SENTENCES[self.phase].format(self.variance)


def fixed_point(network: BaseNetwork, input_variance: float = 1.0) -> FixedPoint:
    """Return the limit of the network, whatever its depth, for inputs of this mean square.

    The inputs matter only where there are several fixed points, as GELU can have.

    >>> print(fixed_point(Network(activation="relu", sigma_w=3**0.5)))
    the variance grows without bound, so there is no fixed point
    """
    network = require_fully_connected(network)
    phi, weight = network.activation, network.sigma_w * network.sigma_w
    limits = _limits(phi, network.sigma_w, network.sigma_b, input_variance)
    variance, chi = (float(value) for value in limits)
    if not 0 < variance < math.inf:
        return _without_scale(network, variance, chi)
    variance_depth = _depth_scale(weight * variance_map.power_slope(phi, variance))
    if chi > 1 + _CRITICAL:
        correlation, slope = _decorrelated(network, variance, chi)
        return FixedPoint(
            "chaotic", variance, correlation, chi, variance_depth, _depth_scale(slope)
        )
    if chi < 1 - _CRITICAL:
        return FixedPoint("ordered", variance, 1.0, chi, variance_depth, _depth_scale(chi))
    merged = _merges(network, variance)
    return FixedPoint("critical", variance, merged, chi, variance_depth, math.inf)


def chi_1(
    activation: catalogue.ActivationLike,
    sigma_w: ArrayLike,
    sigma_b: ArrayLike,
    input_variance: float = 1.0,
) -> Array:
    """Return `fixed_point(...).chi_1` for many networks at once. The two σ broadcast.

    >>> chi_1("relu", sigma_w=[1.0, 2.0], sigma_b=0.5).round(6)
    array([0.5, 2. ])
    """
    return _limits(activation, sigma_w, sigma_b, input_variance)[1][()]


def _limits(
    activation: catalogue.ActivationLike,
    sigma_w: ArrayLike,
    sigma_b: ArrayLike,
    input_variance: float,
) -> tuple[Array, Array]:
    """Return q* and χ₁."""
    phi = catalogue.activation(activation)
    sigmas = [variance_map.scales(*named) for named in (("sigma_w", sigma_w), ("sigma_b", sigma_b))]
    try:
        grid = np.broadcast(*sigmas)
    except ValueError as error:
        shapes = f"sigma_w has shape {sigmas[0].shape} and sigma_b {sigmas[1].shape}"
        raise Refusal(f"{shapes}, which do not broadcast") from error
    memory.require(4000 * grid.size, f"finding {grid.size:,} fixed points", "ask for fewer")
    weight, bias = (np.broadcast_to(sigma**2, grid.shape).ravel() for sigma in sigmas)
    mean_square = min(_checks.non_negative("input_variance", input_variance), 1e200)
    variance = variance_map.limit(phi, weight, bias, bias + weight * mean_square)
    return variance.reshape(grid.shape), variance_map.chi(phi, weight, variance).reshape(grid.shape)


def _without_scale(network: Network, variance: float, chi: float) -> FixedPoint:
    """Describe a variance that runs to 0 or to infinity, where φ has its limiting shape."""
    far = variance_map.LARGEST if variance else variance_map.SMALLEST
    factor = network.sigma_w**2 * float(variance_map.power(network.activation, np.array(far))) / far
    if factor == 0:
        return FixedPoint("vanishing", 0.0, 1.0, chi, 0.0, 0.0)
    # Unless φ is linear on each side out there, its limiting shape may separate inputs too.
    correlation = _merges(network, far) if math.isclose(factor, chi, rel_tol=1e-6) else None
    if network.sigma_b > 0 and abs(chi - 1) <= _CRITICAL:  # The shared bias piles up.
        correlation = 1.0
    depth = _depth_scale(factor if chi < math.inf else chi)
    return FixedPoint(
        "unbounded" if variance else "vanishing", variance, correlation, chi, depth, math.inf
    )


def _merges(network: Network, variance: float) -> float | None:
    """Return c* where the correlation map has slope 1 at 1: 1, unless the map is the identity."""
    moments = network.activation.moments(0.0, math.sqrt(variance))
    shared = (network.sigma_b / network.sigma_w) ** 2 + moments.mean**2
    return 1.0 if shared > variance_map.ROUNDING * moments.variance else None


def _decorrelated(network: Network, variance: float, chi: float) -> tuple[float, float]:
    """Return the fixed correlation below 1, and the slope of the correlation map there."""
    pairs = network.activation._pairs(np.array([math.log(variance) / 2]))
    # The weights' part of the variance. The rest is the bias, which both inputs share.
    weighted = network.sigma_w**2 * math.exp(2 * pairs.log_rms.item())
    weighted /= weighted + network.sigma_b**2
    itself = Tile(np.zeros(1, np.intp), np.zeros(1, np.intp))

    def spreading(gap: float) -> float:
        gaps = np.array([[gap]])
        pairs.carry(itself, gaps, UNWANTED)
        return weighted * gaps.item() / gap - 1 if gap else chi - 1

    # The map is convex for correlations from 0 to 1, so there is one root.
    gap = brentq(spreading, 0.0, 1.0, xtol=1e-14) if spreading(1.0) < 0 else 1.0
    slope = np.zeros((1, 1))
    pairs.carry(itself, np.array([[gap]]), slope)
    return 1 - gap, network.sigma_w**2 * slope.item()


def _depth_scale(factor: float) -> float:
    """Return how many layers change something e times, if each multiplies it by `factor`."""
    if abs(factor - 1) <= _CRITICAL:
        return math.inf
    return 1 / abs(math.log(abs(factor))) if factor else 0.0
