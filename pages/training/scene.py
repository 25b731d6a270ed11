"""Train networks on points in a plane: infinitely wide ones, and the pictures of both kinds."""

import math
from typing import NamedTuple

import numpy as np

from nngp_core import GaussianProcess, Network
from nngp_core.experiments import sample_mean
from nngp_core.training import gradient_flow
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import Figure, Trace
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes.regression import even_jitter
from nngp_dashboard.work.cache import cached
from pages.training import figures as draw
from pages.training.figures import Spread
from pages.training.lesson import READ_AT, TIME

GRID = np.linspace(-3, 3, 61)
_LOGGED_TIMES = np.array(TIME.stops[1:-1])


class History(NamedTuple):
    """Real networks' losses so far, (times, networks), and their last outputs on `GRID`."""

    time: Array
    loss: Array
    outputs: Array


@cached(64)
def trained(network: Network, points: PointList, time: float) -> Spread:
    """Return the infinitely wide ensemble at this time."""
    ensemble = gradient_flow(network, *columns(points), GRID, time)
    return Spread(GRID, ensemble.mean, np.sqrt(ensemble.variance))


@cached(64)
def posterior(network: Network, points: PointList, noise: float) -> Spread:
    """Return the Bayesian posterior under the same prior."""
    variance = noise**2 + jitter(network, points, noise)
    given = GaussianProcess(network.kernel, variance).condition(*columns(points))
    return Spread(GRID, given.mean(GRID), np.sqrt(given.variance(GRID)))


@cached(64)
def jitter(network: Network, points: PointList, noise: float) -> float:
    """Return what the posterior adds to the noise variance."""
    return even_jitter(GaussianProcess(network.kernel, noise**2), columns(points)[0])


def real_traces(history: History | None, time: float, width: int) -> list[Trace]:
    """Return the real networks as they are at the end of their history."""
    if history is None:
        return []
    reached = history.time[-1]
    stopped = f", stopped at t = {_time(float(f'{reached:.2g}'))}" if reached < time else ""
    return [draw.real_networks(GRID, history.outputs, f"real, width {width:,}{stopped}")]


def loss_figure(
    network: Network, points: PointList, history: History | None, time: float
) -> Figure:
    """Picture the loss: at all times in theory, and so far in real networks."""
    times, losses = (np.empty(0), np.empty((0, 0)))
    if history is not None:
        shown = (history.time > 0) & (history.time < math.inf)
        times, losses = history.time[shown], history.loss[shown]
    return draw.losses(_LOGGED_TIMES, _expected_loss(network, points), times, losses, time)


def title(time: float) -> str:
    """Return the title of the picture of functions."""
    return f"After training for t = {_time(time)}" if time else "Before training"


def place_on_axis(time: float) -> float:
    """Return where on the loss figure a time is picked: 0 and infinity lie at its two ends."""
    return min(max(time, _LOGGED_TIMES[0] / 1.25), _LOGGED_TIMES[-1] * 1.25)


def read_at(settings: Settings) -> int:
    """Return the place on `GRID` at which numbers are read off."""
    return int(np.abs(GRID - settings[READ_AT]).argmin())


def readings(
    trained: Spread, posterior: Spread, history: History | None, at: int, remark: str = ""
) -> list[Reading]:
    """Return each distribution's mean and spread at one place on `GRID`."""
    where = f"{round(GRID[at], 1):zg}".replace("-", "−")
    found = [
        Reading(f"at x = {where}: trained mean", trained.mean[at], scale=1),
        # The root of a variance that is only rounding is far larger than that.
        Reading("sd", trained.sd[at], scale=1e6),
        Reading("Bayesian mean", posterior.mean[at], scale=1),
        Reading("sd", posterior.sd[at], scale=1e6),
    ]
    if history is not None:
        mean = sample_mean(history.outputs[:, at])
        label = f"mean of {len(history.outputs)} real networks{remark}"
        found.insert(2, Reading(label, float(mean.value), float(mean.standard_error), scale=1))
    return found


@cached(64)
def misfit(network: Network, points: PointList) -> str:
    """Say why training will never fit these points, if it will not."""
    x, y = columns(points)
    if np.allclose(gradient_flow(network, x, y, x, math.inf).mean, y, atol=0.05):
        return ""
    if len(set(x)) < len(x):
        cause = "two of them share an input"
    elif network.sigma_b == 0:
        cause = "they have no biases with which to move their bends; raise σ<sub>β</sub> from 0"
    else:
        cause = "they are too nearly straight or flat; try another activation or σ<sub>ω</sub>"
    return f"However long they train, these networks cannot fit the points, because {cause}."


@cached(64)
def _expected_loss(network: Network, points: PointList) -> Array:
    x, y = columns(points)
    ensemble = gradient_flow(network, x, y, x, _LOGGED_TIMES)
    loss: Array = np.mean((ensemble.mean - y) ** 2 + ensemble.variance, axis=1) / 2
    return loss


def columns(points: PointList) -> tuple[Array, Array]:
    """Return the inputs and the targets."""
    x, y = np.array(points).T
    return x, y


def _time(time: float) -> str:
    return "∞" if time == math.inf else f"{time:,g}"
