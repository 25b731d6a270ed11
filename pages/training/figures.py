"""Trained networks beside the Bayesian posterior, and the loss on the way."""

from typing import NamedTuple

import numpy as np

from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    Trace,
    axis,
    band,
    curves,
    figure,
    line,
    rule,
    unlisted,
)
from nngp_dashboard.figures.regression import observed
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, TANGENT, THEORY

_TRAINED, _BAYES = "infinite width, trained", "Bayesian posterior"
# The loss axis spans this factor.
_LOSS_RANGE = 1e6


class Spread(NamedTuple):
    """A distribution over functions, on a grid."""

    x: Array
    mean: Array
    sd: Array


def functions(
    trained: Spread, posterior: Spread, data: Array, real: list[Trace], title: str, read_at: float
) -> Figure:
    """Picture both distributions by mean and band, under any real networks and the data."""
    x, reach = trained.x, 2.25 if np.abs(data[:, 1]).max() <= 2.25 else 3.2
    return figure(
        unlisted(band(x, *_edges(posterior), THEORY, "Bayes ± 2 sd", opacity=0.06, edged=True)),
        unlisted(band(x, *_edges(trained), TANGENT, "trained ± 2 sd", opacity=0.2)),
        line(x, posterior.mean, THEORY, "Bayes", width=2),
        line(x, trained.mean, TANGENT, _TRAINED, width=4),
        *real,
        observed(*data.T),
        title=f"{title}: mean ± 2 sd",
        x=axis("input x", (x[0], x[-1])),
        y=axis("output y", (-reach, reach)),
        shapes=[rule(x=read_at)],
        grow=1.7,
    )


def real_networks(x: Array, outputs: Array, name: str) -> Trace:
    """Return the functions that real networks compute."""
    return curves(x, outputs, EXPERIMENT, name, opacity=0.9)


def losses(times: Array, expected: Array, real_times: Array, real: Array, now: float) -> Figure:
    """Picture the expected loss and real ones, (times, networks), with a rule at `now`."""
    top = 3 * max(expected.max(), real.max(initial=0.0), 1e-6)
    # Below the axis all the same, but a log axis has no place for 0.
    floor = top / _LOSS_RANGE**2
    traces = [line(times, np.maximum(expected, floor), TANGENT, "infinite width, on average")]
    if real.size:
        traces.insert(0, real_networks(real_times, np.maximum(real.T, floor), "real networks"))
    return figure(
        *traces,
        title="Training loss",
        x=axis("time t", (times[0] / 2, times[-1] * 2), log=True),
        y=axis("½ mean squared error", (top / _LOSS_RANGE, top), log=True),
        shapes=[rule(x=float(np.clip(now, times[0], times[-1])), role=DATA)],
    )


def spreads(trained: Spread, posterior: Spread) -> Figure:
    """Picture both standard deviations."""
    return figure(
        line(posterior.x, posterior.sd, THEORY, _BAYES),
        line(trained.x, trained.sd, TANGENT, _TRAINED),
        title="Uncertainty",
        x="input x",
        y="standard deviation",
    )


def _edges(spread: Spread) -> tuple[Array, Array]:
    return spread.mean - 2 * spread.sd, spread.mean + 2 * spread.sd
