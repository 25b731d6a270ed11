"""The function, the loss, the units and the kernel of a network on a line."""

from dataclasses import dataclass

import numpy as np

from nngp_core.experiments import sample_mean
from nngp_core.training import MeanField
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    Trace,
    awaiting,
    axis,
    bars,
    curves,
    figure,
    heatmap,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.regression import observed
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, GUIDE, TANGENT, THEORY
from pages.feature_learning.line import GRID, Real, Task, Units, lazy, limit_units
from pages.feature_learning.measures import own_kernel

_INPUT = axis("input x", (GRID[0], GRID[-1]))
_KINK = axis("kink, at the input x", (GRID[0], GRID[-1]))
_EDGES = np.linspace(-3.1, 3.1, 32)
# Sobol's first points are spread evenly by themselves, so each set's first few stand for it.
_DOTS = 512
# The limit's line is broad and pale, so that it and those that lie on it all show.
_BROAD, _PALE = 10, 0.5
# The loss axis spans this factor.
_LOSS_RANGE = 1e5


@dataclass(frozen=True)
class Moment:
    """A task at one of its times, with as much as has been computed of it."""

    task: Task
    row: int
    width: int
    limit: MeanField
    #: Whether that is only a sketch, whose numbers are not to be quoted.
    sketched: bool
    real: Real | None = None

    @property
    def time(self) -> float:
        """The time."""
        return self.task.times[self.row]

    @property
    def when(self) -> str:
        """The time, for a title."""
        return f"t = {self.time:,g}"

    @property
    def reached(self) -> float:
        """The time at which the real networks are, which is earlier if their steps ran out."""
        return self.time if self.real is None else float(self.real.reached[self.row])

    @property
    def lag(self) -> str:
        """That time, for the end of a label, if it is earlier."""
        return f", at t = {self.reached:.3g}" if self.reached < self.time else ""

    def real_units(self, row: int) -> Units:
        """Return the real networks' units at the time of this row."""
        assert self.real is not None
        return Units(*(column[row] for column in self.real.units))


def functions(now: Moment) -> Figure:
    """Picture both limits, under any real networks and the data."""
    task, name = now.task, f"real, width {now.width:,}{now.lag}"
    real = (
        [curves(GRID, now.real.outputs[now.row], EXPERIMENT, name, opacity=0.9)] if now.real else []
    )
    reach = 2.25 if np.abs(task.y).max() <= 1.5 else 3.5
    return figure(
        line(GRID, now.limit.outputs[now.row], THEORY, "mean field", width=_BROAD, opacity=_PALE),
        line(GRID, lazy(task)[0][now.row], TANGENT, "NTK"),
        *real,
        observed(task.x, task.y),
        title=f"After training for {now.when}" if now.time else "Before training",
        x=_INPUT,
        y=axis("output y", (-reach, reach)),
        grow=1.7,
    )


def losses(now: Moment) -> Figure:
    """Picture the loss at all times, with a rule at the present one."""
    times, top = np.array(now.task.times[1:]), 3 * max(now.limit.loss[0], 1e-6)

    def shown(loss: Array) -> Array:
        # Below the axis all the same, but a log axis has no place for 0.
        return np.maximum(loss[1:], top / _LOSS_RANGE**2)

    traces = [
        line(times, shown(now.limit.loss), THEORY, "mean field", width=_BROAD, opacity=_PALE),
        line(times, shown(lazy(now.task)[1]), TANGENT, "NTK"),
    ]
    if now.real:
        traces.append(
            curves(now.real.reached[1:], shown(now.real.loss).T, EXPERIMENT, "real", opacity=0.9)
        )
    return figure(
        *traces,
        title="Training loss",
        x=axis("time t", (0.06, 420), log=True, tickvals=[0.1, 1, 10, 100]),
        y=axis("½ mean squared error", (top / _LOSS_RANGE, top), log=True, exponentformat="power"),
        shapes=[rule(x=place_on_axis(now.time), role=DATA)],
    )


def place_on_axis(time: float) -> float:
    """Return where on the loss figure a time is picked: 0 lies at its left end."""
    return max(time, 0.07)


def particles(now: Moment) -> Figure:
    """Picture some of the limit's units by kink and strength, at the start and now."""
    count = now.limit.biases.shape[1]
    some = np.arange(count) % (count // 8) < _DOTS // 8  # Four sets, each with its twins.

    def dots(row: int) -> tuple[Array, Array]:
        kinks, strengths = (values[some] for values in _kinks(limit_units(now.limit, row)))
        seen = (np.abs(kinks) < _EDGES[-1]) & (strengths > 0)
        return kinks[seen], strengths[seen]

    # An axis that fitted each picture would hide the growth.
    usual = now.task.network.sigma_w**2 or 1.0
    strength = axis("strength", (usual / 30, 500 * max(usual, 1.0)), log=True, dtick=1)
    return figure(
        points(*dots(0), GUIDE, "at the start", size=6, opacity=0.7),
        points(*dots(now.row), THEORY, f"at {now.when}", size=6, opacity=0.75),
        _examples(now.task.x, usual / 30),
        title="Units of the infinite network",
        x=_KINK,
        y=strength,
        shapes=_rules(now.task.x),
    )


def kink_shares(now: Moment) -> Figure:
    """Picture how the units' strength is spread over the places of their kinks."""
    x = (_EDGES[1:] + _EDGES[:-1]) / 2
    start, limit = (_shares(limit_units(now.limit, row)) for row in (0, now.row))
    traces = [
        bars(x, limit, THEORY, "mean field"),
        line(x, start, GUIDE, "at the start", width=2),
    ]
    if now.real:
        each = zip(*now.real_units(now.row), strict=True)
        mean = sample_mean([_shares(Units(*units)) for units in each])
        name = f"real, width {now.width:,}{now.lag}"
        traces.append(points(x, mean.value, EXPERIMENT, name, size=8, error=mean.standard_error))
    return figure(
        *traces,
        unlisted(_examples(now.task.x, 0.0)),
        title="Where their strength lies",
        x=_KINK,
        y=axis("share of all strength", rangemode="tozero"),
        shapes=_rules(now.task.x),
    )


def kernels(now: Moment) -> list[Figure]:
    """Picture the correlations of the hidden layer: at the start, now, and in a real network."""
    net = now.task.network

    def picture(kernel: Array, title: str) -> Figure:
        scale = np.sqrt(np.diag(kernel) + 1e-300)
        values = kernel / scale[:, None] / scale
        span = (-1.0 if lowest < -0.05 else 0.0, 1.0)
        examples = unlisted(points(now.task.x, now.task.x, DATA, "examples", size=10))
        y = axis("input x′", (GRID[0], GRID[-1]))
        return figure(
            heatmap(GRID, GRID, values, "correlation", span=span),
            examples,
            title=title,
            x=_INPUT,
            y=y,
        )

    before = net.kernel(GRID)
    lowest = net.correlation(GRID).min()
    learnt = own_kernel(net, *limit_units(now.limit, now.row)[:2], GRID)
    real = awaiting(picture(np.zeros_like(before), f"Real, width {now.width:,}"))
    if now.real:
        w, beta, _ = now.real_units(now.row)
        real = picture(own_kernel(net, w[0], beta[0], GRID), f"Real, width {now.width:,}{now.lag}")
    return [
        picture(before, "Correlation at the start: NNGP"),
        picture(learnt, f"Mean field, {now.when}"),
        real,
    ]


def _examples(x: Array, height: float) -> Trace:
    return points(x, np.full(len(x), height), DATA, "examples", size=12, cliponaxis=False)


def _rules(x: Array) -> list[Trace]:
    return [rule(x=place) | {"layer": "below"} for place in x]


def _kinks(units: Units) -> tuple[Array, Array]:
    """Return each unit's kink and strength. One with no input weight has its kink far away."""
    w, beta, a = units
    return np.divide(-beta, w, out=np.full_like(w, 1e9), where=w != 0), np.abs(a * w)


def _shares(units: Units) -> Array:
    kinks, strengths = _kinks(units)
    totals = np.histogram(kinks, _EDGES, weights=strengths)[0]
    shares: Array = totals / (strengths.sum() or 1.0)
    return shares
