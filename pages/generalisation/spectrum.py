"""The eigenvalues of both kernels, beside the waves in real networks."""

import math
from dataclasses import dataclass

import numpy as np

from nngp_core import Network, Refusal
from nngp_core.kernels import Kernel
from nngp_core.spectrum import circle, circle_spectrum
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    Trace,
    axis,
    curves,
    figure,
    line,
    points,
    rule,
)
from nngp_dashboard.figures.theme import EXPERIMENT, GUIDE, TANGENT, THEORY, Role
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.work.cache import cached
from pages.generalisation.lesson import FREQUENCY

#: A real network is read at this many angles. Fewer would fold fast waves onto those shown.
POINTS = 256
#: Hidden units to evaluate in all, and the fewest networks to draw whatever they cost.
BUDGET, FEWEST = 6_000_000, 20
DEGREES = np.linspace(0, 360, POINTS + 1)
ANGLE = axis("angle θ of the input", (0, 360), tickvals=[0, 90, 180, 270, 360], ticksuffix="°")
CHOSEN = Role(GUIDE.colour, "solid", "")
_SHOWN = np.array(FREQUENCY.stops)
# The axis goes down this far below the largest eigenvalue.
_DEEPEST = 1e-10


@dataclass(frozen=True)
class Measured:
    """A few real networks round the circle, and the mean power of many at each frequency."""

    outputs: Array
    power: Array
    error: Array


@cached(64)
def eigenvalues(kernel: Kernel) -> Array:
    """Return λ at each frequency from 0."""
    return circle_spectrum(kernel)


def tangent_eigenvalues(network: Network) -> Array | None:
    """Return those of the NTK, or None for an activation that jumps, and so has none."""
    try:
        network.ntk.diag(circle([0.0]))
    except Refusal:
        return None
    return eigenvalues(network.ntk)


def networks(network: Network, width: int) -> int:
    """Return how many real networks to draw."""
    return ensemble.affordable(_units(network, width), BUDGET, fewest=FEWEST, most=400)


@cached()
def measured(network: Network, width: int, count: int, seed: int) -> Measured:
    """Draw real networks, and take their Fourier transforms."""
    x = circle(np.radians(DEGREES[:-1]))
    with ensemble.drawing(count * _units(network, width)):
        outputs = network.sample_finite(x, width, count, seed)
    power = np.abs(np.fft.rfft(outputs)[:, _SHOWN] / POINTS) ** 2
    error = power.std(axis=0, ddof=1) / math.sqrt(count)
    return Measured(np.c_[outputs[:5], outputs[:5, 0]], power.mean(axis=0), error)


def pictures(network: Network, real: Measured | None, frequency: int) -> list[Figure]:
    """Picture networks round the circle, and the eigenvalues."""
    nngp, tangent = eigenvalues(network.kernel)[_SHOWN], tangent_eigenvalues(network)
    both = nngp if tangent is None else np.r_[nngp, tangent[_SHOWN]]
    floor, sd = _DEEPEST * (both.max() or 1.0), math.sqrt(network.kernel.diag(circle([0.0]))[0])
    traces = [] if tangent is None else [_joined(tangent[_SHOWN], floor, TANGENT, "NTK")]
    traces.append(_joined(nngp, floor, THEORY, "NNGP"))
    bounds = np.array([[2 * sd] * 2, [-2 * sd] * 2])
    functions = [curves([0, 360], bounds, THEORY, "± 2 sd at infinite width", opacity=1)]
    if real:
        kept = real.power > floor
        values = _SHOWN[kept], real.power[kept]
        traces.append(points(*values, EXPERIMENT, "real networks", error=real.error[kept]))
        functions.append(curves(DEGREES, real.outputs, EXPERIMENT, "real networks", opacity=0.9))
    lowest = np.r_[both[both > floor], both.max() or 1.0].min() / 10
    for name, lost in (("0", nngp == 0), ("smaller still", (nngp > 0) & (nngp <= floor))):
        sign = Role(THEORY.colour, "", "x" if name == "0" else "triangle-down")
        if lost.any():
            traces.append(points(_SHOWN[lost], np.full(sum(lost), lowest), sign, name, size=10))
    return [
        figure(*functions, title="Random networks round the circle", x=ANGLE, y="output"),
        figure(
            *traces,
            title="Eigenvalues",
            x=axis("frequency k", (-0.6, _SHOWN[-1] + 0.6)),
            y=axis("λ<sub>k</sub>", log=True, exponentformat="power"),
            shapes=[rule(x=frequency, role=CHOSEN)],
            grow=1.3,
        ),
    ]


def readings(network: Network, real: Measured | None, frequency: int) -> list[Reading]:
    """Return the eigenvalues at one frequency."""
    nngp, tangent = eigenvalues(network.kernel)[frequency], tangent_eigenvalues(network)
    ntk = "none, as the activation jumps" if tangent is None else tangent[frequency]
    found = [Reading(f"λ<sub>{frequency}</sub>: NNGP", nngp), Reading("NTK", ntk)]
    if real:
        power, error = real.power[frequency], real.error[frequency]
        # A power is a square, and so is what rounding leaves of one.
        found.insert(1, Reading("real networks", power, error, scale=1e-13 * real.power.max()))
    return found


def _joined(values: Array, floor: float, role: Role, name: str) -> Trace:
    kept, marker = values > floor, {"symbol": role.symbol, "size": 7, "color": role.colour}
    return line(_SHOWN[kept], values[kept], role, name, mode="lines+markers", marker=marker)


def _units(network: Network, width: int) -> int:
    # A deeper layer also multiplies by its weights.
    return POINTS * width * (1 + (network.depth - 1) * (1 + width // 100))
