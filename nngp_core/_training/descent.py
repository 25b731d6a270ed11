"""Real networks trained by full-batch gradient descent, and recorded on the way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, _memory, progress
from nngp_core._network import Network, require_fully_connected
from nngp_core._training.flow import training_problem
from nngp_core._training.trainer import Trainer
from nngp_core._types import Array, Seed


@dataclass(frozen=True, eq=False)
class Descent:
    """Networks in training: one row for each time that was reached."""

    #: (times,): the sum of the learning rates of the steps taken.
    time: Array
    #: (times, networks, m): the outputs at `x_new`.
    outputs: Array
    #: (times, networks): ½ mean (f(x) − y)².
    loss: Array


def gradient_descent(
    network: Network,
    x: ArrayLike,
    y: ArrayLike,
    x_new: ArrayLike,
    time: ArrayLike,
    width: int = 256,
    networks: int = 5,
    rng: Seed = None,
    max_steps: int = 10_000,
) -> Descent:
    """Train random networks of this `width` on (x, y), and record them at each of the times given.

    Every weight and bias is trained. The learning rate adapts so that descent is stable and
    follows the flow, which it approaches as the width grows. If `max_steps` run out, the last row
    is the networks as they were left, at the time that they reached: compare `.time` with `time`.
    """
    require_fully_connected(network)
    x, y, x_new, times = training_problem(x, y, x_new, time)
    if y.size != len(x):
        raise ValueError(f"a network has one output, so y must have shape (n,), not {y.shape}")
    times = np.atleast_1d(times)
    if times.ndim != 1 or not times.size or (times[1:] < times[:-1]).any():
        raise ValueError("time must be a number or a list of numbers in increasing order")
    width, networks = _checks.count("width", width), _checks.count("networks", networks)
    max_steps = _checks.count("max_steps", max_steps)
    (n, d), m, depth = x.shape, len(x_new), network.depth
    weights = width * (2 * d + (width * (depth + 1) if depth > 1 else 0))
    size = 8 * networks * (weights + 4 * depth * width * (n + m) + 4 * n * n + 2 * times.size * m)
    what = f"training {networks:,} networks of width {width:,}"
    _memory.require(size, what, "lower width or networks")

    trainer = Trainer(network, x, y, (networks, width), _checks.generator(rng))
    return Recording(trainer, x_new, times, max_steps).until(times[-1])


class Recording:
    """Training that goes only as far through `times` as it is asked to, and can be taken up again.

    The rows are the same however the work was divided or interrupted. One thread at a time.
    """

    def __init__(self, trainer: Trainer, x_new: Array, times: Array, max_steps: int) -> None:
        self._trainer, self._x_new, self._times, self._max_steps = trainer, x_new, times, max_steps
        self._rows: list[tuple[float, Array, Array]] = []
        self._passed = 0

    def steps_left(self, time: float) -> float:
        """Estimate how many steps `until(time)` would take."""
        return min(self._trainer.steps_until(time), self._max_steps - self._trainer.steps)

    def until(self, time: float) -> Descent:
        """Return the rows up to `time`, which is one of the times."""
        trainer, rows, first = self._trainer, self._rows, self._trainer.steps
        expected = max(self.steps_left(time), 1.0)
        for stop in self._times[self._passed : np.searchsorted(self._times, time, "right")]:
            while trainer.time < stop and not trainer.settled and trainer.steps < self._max_steps:
                trainer.step(stop)
                progress.report(min((trainer.steps - first) / expected, 1.0))
            reached = stop if trainer.settled else trainer.time
            if not rows or reached == stop or reached > rows[-1][0]:
                rows.append((reached, trainer.outputs(self._x_new), trainer.loss))
            self._passed += 1
        progress.report(1.0)
        return Descent(*map(np.array, zip(*(row for row in rows if row[0] <= time), strict=True)))
