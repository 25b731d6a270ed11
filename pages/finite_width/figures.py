"""The real network beside the process: at one width, and against the width."""

import math
from collections.abc import Sequence

import numpy as np

from nngp_core import PiecewiseLinear
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    Trace,
    axis,
    band,
    bars,
    curves,
    figure,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.regression import observed
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, GUIDE, THEORY, Role
from nngp_dashboard.scenes.regression import Fit
from pages.finite_width.sampling import Problem, Real, distance

_BINS = 24
_WIDTH_SPAN = (0.8, 640)


def belief(x: Array, mean: Array, sd: Array, role: Role, name: str) -> list[Trace]:
    """Return a mean and its band of two standard deviations."""
    low, high = mean - 2 * sd, mean + 2 * sd
    region = band(x, low, high, role, f"{name} ± 2 sd", opacity=0.17, edged=role == EXPERIMENT)
    return [unlisted(region), line(x, mean, role, name)]


def posteriors(process: Fit, real: Real | None) -> Figure:
    """Picture both means and bands."""
    traces = belief(process.x, process.mean, process.sd, THEORY, "infinite width")
    if real:
        traces += belief(
            process.x, real.mean, real.sd, EXPERIMENT, f"width {real.width}{real.caveat}"
        )
    x, y = process.axes
    return figure(*traces, observed(*process.points.T), title="Mean ± 2 sd", x=x, y=y, grow=1.5)


def networks(problem: Problem, process: Fit, real: Real | None) -> Figure:
    """Picture networks from the posterior, with the kinks of the first."""
    x, y = process.points.T
    traces = [unlisted(points(x, y, DATA, "data", size=7, opacity=0.5))]
    if real:
        first, kinks = real.samples[0], _within(real.sample_kinks[0], process.x)
        size = 12 if real.width <= 32 else 7 if real.width <= 128 else 4
        heights = np.interp(kinks, process.x, first)
        traces += [
            curves(process.x, real.samples[1:], EXPERIMENT, "networks", opacity=0.45),
            unlisted(line(process.x, first, Role(EXPERIMENT.colour, "solid", ""), "one network")),
            points(kinks, heights, EXPERIMENT, f"the {_word(problem)} of one", size=size),
        ]
    elif not problem.points:
        traces = [curves(process.x, process.samples, THEORY, "infinite width")]
    return figure(*traces, title="Five draws", x=process.axes[0], y=process.axes[1], grow=1.15)


def kink_density(problem: Problem, process: Fit, real: Real | None) -> Figure:
    """Picture where the first layer's units have their kinks, before and after the data."""
    edges, network = np.linspace(process.x[0], process.x[-1], _BINS + 1), problem.network
    centres = (edges[1:] + edges[:-1]) / 2
    # −bias / weight is a ratio of Gaussians, so it has a Cauchy distribution.
    angles = np.arctan2(network.sigma_w * problem.data.x.to_model(edges), network.sigma_b)
    traces = [line(centres, 100 * np.diff(angles) / math.pi, THEORY, "prior")]
    if real:
        counts, _ = np.histogram(_within(real.kinks, process.x), edges)
        traces.insert(0, bars(centres, 100 * counts / real.kinks.size, EXPERIMENT, "posterior"))
    return figure(
        *traces,
        title=f"Where the {_word(problem)} are",
        x=process.axes[0],
        y=axis("% of the units", rangemode="tozero"),
        bargap=0.08,
    )


def against_width(process: Fit, reals: Sequence[Real], chosen: int) -> list[Figure]:
    """Picture the distance from the process, and the evidence, at each width sampled so far."""
    widths = np.array([real.width for real in reals])
    name = f"real network{reals[0].caveat if reals else ''}"
    readings = [distance(real, process) for real in reals], [real.evidence for real in reals]
    (far, far_error), (evidence, error) = (
        np.array([(one.value, one.error) for one in row], float).reshape(-1, 2).T
        for row in readings
    )
    # One unit can be thousands of nats behind, which would flatten all the rest.
    best = evidence.max(initial=process.log_evidence)
    floor = process.log_evidence - max(1.5 * (best - process.log_evidence), 6.0)
    shown = evidence >= floor
    arrow = Role(EXPERIMENT.colour, "solid", "triangle-down")
    lost = points(widths[~shown], np.full(sum(~shown), floor), arrow, "lower still", size=15)
    x = axis("width D", _WIDTH_SPAN, log=True, tickvals=2 ** np.arange(10))
    mark = [rule(x=chosen, role=Role(GUIDE.colour, "solid", ""))]
    return [
        figure(
            line(_WIDTH_SPAN, [1, 1], GUIDE, "one sd", width=2),
            points(widths, far, EXPERIMENT, name, size=12, error=far_error),
            title="Distance from the process",
            x=x,
            y=axis("between the means, in sd", log=True),
            shapes=mark,
        ),
        figure(
            line(_WIDTH_SPAN, [process.log_evidence] * 2, THEORY, "infinite width"),
            points(
                *(widths[shown], evidence[shown], EXPERIMENT, name),
                size=12,
                error=error[shown],
            ),
            *([] if shown.all() else [lost]),
            title="Evidence: higher is better",
            x=x,
            y="log evidence",
            shapes=mark,
        ),
    ]


def _within(kinks: Array, grid: Array) -> Array:
    inside: Array = kinks[(grid[0] <= kinks) & (kinks <= grid[-1])]
    return inside


def _word(problem: Problem) -> str:
    phi = problem.network.activation
    if isinstance(phi, PiecewiseLinear) and phi.knots == (0,) and phi.left_slope != phi.right_slope:
        return "kinks"
    return "centres"
