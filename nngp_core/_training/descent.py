"""Real networks trained by full-batch gradient descent, on the clock of `gradient_flow`."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, _memory, progress
from nngp_core._errors import OutOfRangeError
from nngp_core._network import Network, require_fully_connected
from nngp_core._training import backpropagation
from nngp_core._training.flow import training_problem
from nngp_core._types import Array, Seed

# A step is at most this share of the time so far, which keeps it close to the continuous flow,
_SHARE = 0.04
# and at most this many time constants of the fastest mode; beyond 2, descent diverges.
_LONGEST = 1.5
# The fastest mode is measured again each time the clock has advanced by this factor.
_STALE = 1.25
_SETTLED_LOSS = 1e-20


class Descent(NamedTuple):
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

    rows: list[tuple[float, Array, Array]] = []
    with np.errstate(over="ignore", invalid="ignore"):
        trainer = _Trainer(network, x, y, (networks, width), _checks.generator(rng))
        for until in times:
            while trainer.time < until and not trainer.settled and trainer.steps < max_steps:
                trainer.step(until)
                progress.report(max(trainer.steps / max_steps, trainer.time / times[-1]))
            reached = until if trainer.settled else trainer.time
            if not rows or reached == until or reached > rows[-1][0]:
                rows.append((reached, trainer.outputs(x_new), trainer.loss))
            if reached < until:
                break
    return Descent(*map(np.array, zip(*rows, strict=True)))


class _Trainer:
    """A group of networks that share a learning rate, and so a clock."""

    def __init__(
        self,
        network: Network,
        x: Array,
        y: Array,
        size: tuple[int, int],
        generator: np.random.Generator,
    ) -> None:
        networks, width = size
        fans = [x.shape[1], *[width] * network.depth, 1]
        self._layers = [
            backpropagation.draw(network, (networks, fans[k], fans[k + 1]), generator)
            for k in range(network.depth + 1)
        ]
        self._network, self._x, self._y = network, x[None], y.reshape(-1, 1)
        self.time, self.steps = 0.0, 0
        self._evaluate()
        self._floor = _SETTLED_LOSS * self.loss
        self._measure()

    @property
    def settled(self) -> bool:
        """Whether further steps would change nothing: the data are fitted, or nothing can move."""
        return self._time_constant == math.inf or bool((self.loss <= self._floor).all())

    def outputs(self, x: Array) -> Array:
        """Return the (networks, m) outputs now."""
        run = backpropagation.forward(self._network, self._layers, x[None])
        return _finite(run.outputs[..., 0])

    def step(self, until: float) -> None:
        """Take one step, which ends at the time `until` if not before."""
        constant, before = self._time_constant, self.loss
        rate = min(_SHARE * max(self.time, constant), _LONGEST * constant, until - self.time)
        seed = rate / len(self._y) * self._residual
        for k, gradient in backpropagation.backward(self._network, self._layers, self._run, seed):
            self._layers[k].descend(self._run.units[k], gradient)
        self.time = until if rate == until - self.time else self.time + rate
        self.steps += 1
        self._evaluate()
        if self.time > _STALE * self._measured or (self.loss > 1.01 * before + self._floor).any():
            self._measure()

    def _evaluate(self) -> None:
        self._run = backpropagation.forward(self._network, self._layers, self._x)
        self._residual = self._run.outputs - self._y
        self.loss = _finite(np.square(self._residual).sum(axis=(1, 2)) / (2 * len(self._y)))

    def _measure(self) -> None:
        ntk = _finite(backpropagation.kernels(self._network, self._layers, self._x)[1])
        fastest = float(np.linalg.eigvalsh(ntk).max()) / len(self._y)
        self._time_constant = 1 / fastest if fastest > 0 else math.inf
        self._measured = self.time


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise OutOfRangeError(
            "the networks overflow float64 in training; lower y, depth or sigma_w"
        )
    return values
