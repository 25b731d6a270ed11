"""Steps of full-batch gradient descent, whose lengths keep to the clock of `gradient_flow`."""

import math
from collections.abc import Iterator

import numpy as np

from nngp_core import progress
from nngp_core._errors import OutOfRangeError
from nngp_core._network import Network
from nngp_core._training import backpropagation
from nngp_core._types import Array

# A step is at most this many time constants of the fastest mode; beyond 2, descent diverges.
_LONGEST = 1.5
# The fastest mode is measured again each time the clock has advanced by this factor.
_STALE = 1.25

# `_finite` refuses what has overflowed.
_quietly = np.errstate(over="ignore", invalid="ignore")


class Trainer:
    """A group of networks that share a learning rate, and so a clock.

    A step is at most a `share` of the time so far. That keeps each mode of the error within
    0.14 × share of the continuous flow, as a fraction of its size at the start. Training ends
    when every loss has fallen to `enough` times what it was.
    """

    @_quietly
    def __init__(
        self,
        network: Network,
        x: Array,
        y: Array,
        size: tuple[int, int],
        generator: np.random.Generator,
        share: float = 0.04,
        enough: float = 1e-20,
    ) -> None:
        networks, width = size
        fans = [x.shape[1], *[width] * network.depth, 1]
        self._layers = [
            backpropagation.draw(network, (networks, fans[k], fans[k + 1]), generator)
            for k in range(network.depth + 1)
        ]
        self._network, self._x, self._y = network, x[None], y.reshape(-1, 1)
        self.time, self.steps, self._share = 0.0, 0, share
        self._evaluate()
        self._floor = enough * self.loss
        self._measure()

    @property
    def settled(self) -> bool:
        """Whether further steps would change nothing: the data are fitted, or nothing can move."""
        return self._time_constant == math.inf or bool((self.loss <= self._floor).all())

    def steps_until(self, time: float) -> float:
        """Return about how many more steps reach `time`, if the fastest mode stays as it is."""
        if self.settled or time <= self.time:
            return 0.0
        later, now = (_steps(t / self._time_constant, self._share) for t in (time, self.time))
        return later - now

    @_quietly
    def outputs(self, x: Array) -> Array:
        """Return the (networks, m) outputs now."""
        run = backpropagation.forward(self._network, self._layers, x[None])
        return _finite(run.outputs[..., 0])

    def through(self, times: Array, max_steps: int) -> Iterator[float]:
        """Train to each time and yield it; an earlier one, once `max_steps` in all have run out.

        Work that is abandoned can be taken up again, and takes the same steps.
        """
        first, expected = self.steps, min(self.steps_until(times[-1]), max_steps - self.steps)
        for until in times.tolist():
            while self.time < until and not self.settled and self.steps < max_steps:
                self._step(until)
                progress.report(min((self.steps - first) / max(expected, 1.0), 1.0))
            yield until if self.settled else self.time
        progress.report(1.0)

    @_quietly
    def _step(self, until: float) -> None:
        """Take one step, which ends at the time `until` if not before."""
        constant, before = self._time_constant, self.loss
        rate = min(self._share * max(self.time, constant), _LONGEST * constant, until - self.time)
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


def _steps(constants: float, share: float) -> float:
    """Return the steps from the start to so many time constants: even, growing, and even again."""
    turn = _LONGEST / share
    early = min(constants, 1.0) + math.log(min(max(constants, 1.0), turn))
    return early / share + max(constants - turn, 0.0) / _LONGEST


def _finite(values: Array) -> Array:
    if not np.isfinite(values).all():
        raise OutOfRangeError(
            "the networks overflow float64 in training; lower y, depth or sigma_w"
        )
    return values
