"""Train real networks for /training."""

import math

import numpy as np

from nngp_core import Network
from nngp_core.training import Trainer
from nngp_core.typing import Array
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.training.lesson import TIME
from pages.training.scene import GRID, History, columns

NETWORKS = 5
_MOST_WEIGHTS = 300_000
_QUICK_WIDTH = 128
# Longer steps than the library's. At the page's defaults they move a curve by six pixels at most.
RELATIVE_STEP = 0.1
# A loss that has fallen this far has left its axis, and no curve moves by another pixel.
TOLERANCE = 1e-7
_MOST_STEPS = 2000
_LONGEST_SECONDS = 2.0
#: Of steps, for a first look.
FIRST_SECONDS = 0.015
# Networks are trained from the start to the first of these times that is late enough. A drag of
# the time then mostly finds its answer, and a drag of any other slider trains no further than that.
_HORIZONS = (10.0, 100.0, math.inf)


def until(
    network: Network,
    points: PointList,
    time: float,
    width: int,
    seed: int,
    seconds: float = _LONGEST_SECONDS,
) -> History:
    """Return the networks' history up to this time, or until steps worth `seconds` ran out."""
    horizon = next(horizon for horizon in _HORIZONS if time <= horizon)
    # A link may name a time between the slider's stops.
    times = tuple(sorted({time, *(stop for stop in TIME.stops if stop <= horizon)}))
    # Curves cost more than the training. A time that rests at a horizon needs only the last.
    index, first = times.index(time), len(times) - 1 if time == horizon else 0
    reached, losses, outputs = _trained(network, points, times, width, seed, first, seconds)
    distinct, rows = np.unique(reached[: index + 1], return_index=True)
    return History(distinct, losses[rows], outputs[index - first])


def first_width(network: Network, width: int) -> int:
    """Return the width for a first look."""
    return min(width, 256 if network.depth == 1 else 64)


def affordable(network: Network, width: int) -> tuple[int, str]:
    """Return the width that is trained, and the reason if it is not the one asked for."""
    if (network.depth - 1) * width**2 <= _MOST_WEIGHTS:
        return width, ""
    widest = math.isqrt(_MOST_WEIGHTS // (network.depth - 1))
    return _QUICK_WIDTH, (
        f"With {network.depth} hidden layers, widths above {widest} would take too long to train "
        f"here, so the real networks have width {_QUICK_WIDTH}."
    )


def effort(
    network: Network, examples: int, width: int, seconds: float = _LONGEST_SECONDS
) -> tuple[float, int]:
    """Return about how many seconds a step takes, and the most steps that are taken."""
    units, weights = network.depth * width * examples, (network.depth - 1) * width**2
    step = 1e-6 * (40 * (network.depth + 1) + NETWORKS * (0.01 * units + 0.0025 * weights))
    return step, min(_MOST_STEPS, round(seconds / step))


@cached(128)
def _trained(
    network: Network,
    points: PointList,
    times: tuple[float, ...],
    width: int,
    seed: int,
    first: int,
    seconds: float,
) -> tuple[Array, Array, Array]:
    """Return the times reached, their losses, and the outputs on `GRID` from the `first` on."""
    step, most = effort(network, len(points), width, seconds)
    x, y = columns(points)
    rng = np.random.default_rng(seed)
    trainer = Trainer(
        network, x, y, width, NETWORKS, rng, relative_step=RELATIVE_STEP, tolerance=TOLERANCE
    )
    reached, losses, outputs = [], [], []
    with heavy.job("Training real networks", step * min(trainer.steps_until(times[-1]), most)):
        for index, time in enumerate(trainer.through(np.array(times), most)):
            reached.append(time)
            losses.append(trainer.loss)
            if index >= first:
                outputs.append(trainer.outputs(GRID[:, None]))
    return np.array(reached), np.array(losses), np.array(outputs)
