"""Train networks on points in a plane: infinitely wide ones at any time, and real ones once."""

import math
import textwrap
from contextlib import nullcontext

import numpy as np

from nngp_core import GaussianProcess, Network
from nngp_core.experiments import sample_mean
from nngp_core.training import Descent, gradient_descent, gradient_flow
from nngp_dashboard import heavy
from nngp_dashboard.cache import cached
from nngp_dashboard.controls import Pairs
from nngp_dashboard.figures import training as draw
from nngp_dashboard.figures.primitives import Array, Figure, Trace
from nngp_dashboard.figures.training import Spread
from nngp_dashboard.lesson import Reading
from nngp_dashboard.lessons.training import NOISE, TIME
from nngp_dashboard.settings import Settings

_GRID = np.linspace(-3, 3, 61)
# Numbers are read off at x = −0.5.
_READ_AT = 25
_NETWORKS = 5
_LOGGED_TIMES = np.array(TIME.stops[1:-1])

# Networks are trained to the first of these horizons, in time constants of the fastest mode, that
# covers the time asked for. So an early time is quick, and dragging the time seldom trains again.
_HORIZONS = (100.0, 200.0, 400.0, 800.0, math.inf)
_MOST_WEIGHTS = 300_000
# The work allowed, the work above which it queues, and the most steps; work is in microseconds.
_BUDGET, _HEAVY, _MOST_STEPS = 2e6, 0.15e6, 2000


@cached(64)
def trained(network: Network, points: Pairs, time: float) -> Spread:
    """Return the infinitely wide ensemble at this time."""
    ensemble = gradient_flow(network, *_columns(points), _GRID, time)
    return Spread(_GRID, ensemble.mean, np.sqrt(ensemble.variance))


@cached(64)
def posterior(network: Network, points: Pairs, noise: float) -> Spread:
    """Return the Bayesian posterior under the same prior."""
    given = GaussianProcess(network.kernel, noise_variance=noise**2).condition(*_columns(points))
    return Spread(_GRID, given.mean(_GRID), np.sqrt(given.variance(_GRID)))


def real(network: Network, points: Pairs, time: float, width: int, seed: int) -> Descent | None:
    """Return real networks' history up to this time or until work ran out; None if too large."""
    if (network.depth - 1) * width**2 > _MOST_WEIGHTS:
        return None
    fastest = float(network.ntk.diag(_columns(points)[0]).mean())  # An upper bound.
    constant = 1 / max(fastest, 0.01)
    horizon = next(horizon for horizon in _HORIZONS if time <= horizon * constant)
    # A link may name a time between the slider's stops.
    times = sorted({time, *(stop for stop in TIME.stops if stop <= horizon * constant)})
    history = _train(network, points, tuple(times), horizon, width, seed)
    return Descent(*(rows[history.time <= time] for rows in history))


def too_large(network: Network) -> str:
    """Say why no real networks are shown."""
    widest = math.isqrt(_MOST_WEIGHTS // (network.depth - 1))
    return (
        f"Real networks this large would take too long to train here. With {network.depth} hidden "
        f"layers, choose a width of at most {widest}."
    )


def real_traces(history: Descent | None, time: float, width: int) -> list[Trace]:
    """Return the real networks as they are at the end of their history."""
    if history is None:
        return []
    reached = history.time[-1]
    stopped = f", stopped at t = {_time(float(f'{reached:.2g}'))}" if reached < time else ""
    return [draw.real_networks(_GRID, history.outputs[-1], f"real, width {width:,}{stopped}")]


def loss_figure(network: Network, points: Pairs, history: Descent | None, time: float) -> Figure:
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


def readings(trained: Spread, posterior: Spread, history: Descent | None) -> list[Reading]:
    """Return each distribution's mean and spread at one input."""
    found = [
        Reading("at x = −0.5: trained mean", trained.mean[_READ_AT]),
        Reading("sd", trained.sd[_READ_AT]),
        Reading("Bayesian mean", posterior.mean[_READ_AT]),
        Reading("sd", posterior.sd[_READ_AT]),
    ]
    if history is not None:
        mean = sample_mean(history.outputs[-1, :, _READ_AT])
        label = f"mean of {_NETWORKS} real networks"
        found.insert(2, Reading(label, float(mean.value), float(mean.standard_error)))
    return found


def snippet(settings: Settings, points: Pairs) -> str:
    """Return Python that prints the numbers of the theory."""
    pairs = textwrap.indent(textwrap.fill(" ".join(f"({x},{y})," for x, y in points), 84), "    ")
    time = "np.inf" if settings[TIME] == math.inf else settings[TIME]
    return f"""
import numpy as np
{settings.imports("GaussianProcess", "Network")}
from nngp_core.training import gradient_flow

x, y = np.array([
{pairs}
]).T
net = {settings.network_code}
at = [{_GRID[_READ_AT]:g}]

trained = gradient_flow(net, x, y, at, time={time})
print("trained mean", trained.mean[0])
print("trained sd", np.sqrt(trained.variance[0]))

posterior = GaussianProcess(net.kernel, noise_variance={settings[NOISE]}**2).condition(x, y)
print("Bayesian mean", posterior.mean(at)[0])
print("Bayesian sd", np.sqrt(posterior.variance(at)[0]))
"""


@cached(64)
def _train(
    network: Network, points: Pairs, times: tuple[float, ...], horizon: float, width: int, seed: int
) -> Descent:
    units, weights = network.depth * width * len(points), (network.depth - 1) * width**2
    step = 60 * (network.depth + 1) + _NETWORKS * (0.015 * units + 0.004 * weights)
    steps = min(_MOST_STEPS, round(_BUDGET / step))
    expected = step * min(steps, 100 + horizon)  # About a step for each time constant.
    with heavy.job("Training real networks") if expected > _HEAVY else nullcontext():
        x, y = _columns(points)
        return gradient_descent(network, x, y, _GRID, times, width, _NETWORKS, seed, steps)


@cached(64)
def _expected_loss(network: Network, points: Pairs) -> Array:
    x, y = _columns(points)
    ensemble = gradient_flow(network, x, y, x, _LOGGED_TIMES)
    loss: Array = np.mean((ensemble.mean - y) ** 2 + ensemble.variance, axis=1) / 2
    return loss


def _columns(points: Pairs) -> tuple[Array, Array]:
    x, y = np.array(points).T
    return x, y


def _time(time: float) -> str:
    return "∞" if time == math.inf else f"{time:,g}"
