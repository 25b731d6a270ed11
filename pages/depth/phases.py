"""The phase diagram of an activation, and where one network lies in it."""

import math

import numpy as np

from nngp_core import Activation, Network, Refusal, stability
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import SIGMA_B, SIGMA_W
from nngp_dashboard.work.cache import cached
from pages.depth.figures import Plane, Point, centres

# Most critical lines cross the small rectangle; the large one has room for all that sliders reach.
_SMALL: Point = (2.5**2, 1.5**2)
_LARGE: Point = (SIGMA_W.stops[-1] ** 2, SIGMA_B.stops[-1] ** 2)
_COLUMNS, _ROWS = 50, 20

#: The values of χ₁ that count as on the critical line: the slider can come no nearer.
NEAR_LINE = (0.985, 1.015)

_REGIONS = {"unbounded": "exploding", "vanishing": "vanishing"}


def is_whole(plane: Plane) -> bool:
    """Return whether the diagram covers all that the sliders reach."""
    return plane.corner == _LARGE


def place(network: Network) -> Point:
    """Return the network's (σ_ω², σ_β²)."""
    return network.sigma_w**2, network.sigma_b**2


def plane(network: Network, *, whole: bool = False) -> Plane:
    """Return the diagram on the rectangle that holds the network and, if it can, the line."""
    weight, bias = place(network)
    small = not whole and weight <= _SMALL[0] and bias <= _SMALL[1]
    foot = critical_variance(network.activation, 0.0) or 0.0
    return _plane(network.activation, _SMALL if small and foot < _SMALL[0] else _LARGE)


@cached(64)
def fixed_point(activation: Activation, sigma_w: float, sigma_b: float) -> stability.FixedPoint:
    """Return the limit of depth, which moving the depth slider does not change."""
    return stability.fixed_point(Network(1, activation, sigma_w, sigma_b))


@cached(512)
def critical_variance(activation: Activation, sigma_b: float) -> float | None:
    """Return the critical σ_ω², or None if there is none."""
    try:
        return stability.critical_sigma_w(activation, sigma_b) ** 2
    except Refusal:
        return None


def readings(network: Network) -> list[Reading]:
    """Return the verdict on a network in words, and the numbers that it rests on."""
    limit = fixed_point(network.activation, network.sigma_w, network.sigma_b)
    critical = critical_variance(network.activation, network.sigma_b)
    nearly = limit.phase in ("ordered", "chaotic") and NEAR_LINE[0] <= limit.chi_1 <= NEAR_LINE[1]
    return [
        Reading("phase", "nearly critical" if nearly else _REGIONS.get(limit.phase, limit.phase)),
        Reading("χ₁", limit.chi_1),
        Reading("critical σ<sub>ω</sub><sup>2</sup>", critical or "none at this σ<sub>β</sub>"),
        Reading("depth scale ξ<sub>c</sub>", limit.correlation_depth),
    ]


@cached(32)
def _plane(activation: Activation, corner: Point) -> Plane:
    weights, biases = centres(corner[0], _COLUMNS), centres(corner[1], _ROWS)
    chi = stability.chi_1(activation, np.sqrt(weights), np.sqrt(biases)[:, None])

    # Even steps in σ_β follow the line's sharp bend near the axis.
    sigmas = np.linspace(0, math.sqrt(corner[1]), 31).tolist()
    found = [(critical_variance(activation, sigma), sigma**2) for sigma in sigmas]
    critical = np.array([(w, b) if w else (math.nan, math.nan) for w, b in found])
    visible = bool((critical[:, 0] < corner[0]).any())

    regions, row = {}, 17 * _ROWS // 20
    for side in (chi[row] < 1, chi[row] > 1):
        if side.sum() >= _COLUMNS // 4:
            weight, bias = float(np.median(weights[side])), float(biases[row])
            phase = fixed_point(activation, math.sqrt(weight), math.sqrt(bias)).phase
            regions[_REGIONS.get(phase, phase)] = (weight, bias)
    return Plane(corner, chi, critical if visible else critical[:0], regions)
