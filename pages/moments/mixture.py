"""Follow a Gaussian through an activation, piece by piece."""

import math
from itertools import pairwise

import numpy as np
from scipy.special import ndtr

from nngp_core import Activation, Moments, PiecewiseLinear
from nngp_core.experiments import output_histogram
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, Span
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Reading
from pages.moments import figures as draw
from pages.moments.figures import Piece

_BINS = 160
# In standard deviations of the input.
_REACH = 5.0


def input_span(phi: Activation, handles: PointList = ()) -> Span:
    """Return a range of inputs that shows every bend of the activation, and every handle."""
    places = [*(x + side for x in knots_of(phi) for side in (-1, 1)), *(x for x, _ in handles)]
    return min([-4.0, *places]), max([4.0, *places])


def spans(phi: Activation, handles: PointList) -> tuple[Span, Span]:
    """Return the ranges of the activation's graph."""
    across = input_span(phi, handles)
    if handles:  # The ground must not move under a handle, whatever the graph does.
        high = max(3.0, *(abs(y) for _, y in handles))
        up = (-high, high)
    else:
        values = phi(np.linspace(*across, 161))
        margin = 0.12 * np.ptp(values)
        up = (values.min() - margin, values.max() + margin)
    return across, up


def pictures(phi: Activation, mu: float, sigma: float, handles: PointList) -> list[Figure]:
    """Picture input, activation and output. `handles` are the points of the user's own one."""
    across, up = spans(phi, handles)
    parts, edges = pieces(phi, mu, sigma, across, up)
    z = mu + np.array([-1.5, 1.5])
    tangent = np.array([z, phi(mu) + phi.slope(mu) * (z - mu)])
    title = "Drag, add or remove a point" if handles else "The activation"
    return [
        draw.input_density(parts, across),
        draw.graph(parts, tangent, (across, up), handles, title),
        draw.output_density(parts, edges, up),
    ]


def pieces(
    phi: Activation, mu: float, sigma: float, across: Span, up: Span
) -> tuple[list[Piece], Array]:
    """Return the pieces from left to right, and the edges of the bins that they spread over."""
    bulk = mu + sigma * np.linspace(-_REACH, _REACH, 2001)
    knots = knots_of(phi)
    z, shown = np.union1d(bulk, knots), np.union1d(bulk[::20], [*np.linspace(*across, 81), *knots])
    reached = np.clip(phi(z)[(bulk[0] <= z) & (z <= bulk[-1])], *up)
    edges = np.linspace(reached.min(), max(reached.max(), reached.min() + 1e-3), _BINS + 1)
    weights = np.diff(ndtr((np.array([-np.inf, *knots, np.inf]) - mu) / sigma))
    parts = []
    for weight, (low, high) in zip(weights, pairwise([-np.inf, *knots, np.inf]), strict=True):
        along = shown[(low <= shown) & (shown <= high)]
        # At a jump, each piece ends on its own side.
        values = phi(np.clip(along, np.nextafter(low, high), np.nextafter(high, low)))
        density = np.exp(-(((along - mu) / sigma) ** 2) / 2) / (sigma * math.sqrt(2 * math.pi))
        level = None if np.ptp(values) else float(values[0])
        spread = output_histogram(phi, mu, sigma, edges, (low, high)) / np.diff(edges)
        spread *= level is None
        parts.append(Piece(float(weight), along, density, values, level, spread))
    return parts, edges


def exact_reading(label: str, moments: Moments, value: Array) -> Reading:
    """Return a value that follows from exact moments, as 0 where it is only rounding."""
    # Far in a tail a tiny mean is no rounding. It is then tiny beside the sd, but not the variance.
    return Reading(label, float(value), scale=float(moments.variance))


def readings(phi: Activation, mu: float, sigma: float) -> list[Reading]:
    """Return the output's mean and variance, exact and linearised."""
    exact, linearised = phi.moments(mu, sigma), phi.linearised_moments(mu, sigma)
    return [
        exact_reading("mean of A", exact, exact.mean),
        Reading("linearised", float(linearised.mean)),
        Reading("variance of A", float(exact.variance)),
        Reading("linearised", float(linearised.variance)),
    ]


def knots_of(phi: Activation) -> tuple[float, ...]:
    if isinstance(phi, PiecewiseLinear):
        return phi.knots
    return (0.0,) if phi.name in ("step", "sign") else ()
