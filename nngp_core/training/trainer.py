"""Steps of full-batch gradient descent, whose lengths keep to the clock of `gradient_flow`."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import memory
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.finite import passes
from nngp_core.layers.finite.parameters import Noise
from nngp_core.layers.finite.tangent_kernel import jacobians, tangent_kernel
from nngp_core.training.flow import training_times
from nngp_core.typing import Array, Seed

# A step is at most this many time constants of the fastest mode; beyond 2, descent diverges.
_LONGEST = 1.5
# A longer step is safe if the next damps what it stirs up: this pair multiplies a mode of relative
# rate z by (1 − 3.6 z)(1 − z), which lies within ±1 up to z = 1.27.
_PAIR = (3.6, 1.0)
# That holds for a loss that is nearly quadratic. With fewer units for each example, or in all, a
# long step can carry a unit over a kink and send the network another way.
_UNITS_FOR_PAIRS, _FEWEST_UNITS_FOR_PAIRS = 12, 60
# The fastest mode is measured again each time the clock has advanced by this factor.
_STALE = 1.25
# In rich training single units can be stiffer than any mode of the tangent kernel, and swing to
# and fro. A step that gains less than this share of what its gradient promised shortens the next
# ones by a factor, and any other lengthens them. A ReLU's kink on an example disappoints at any
# length, so there is a least.
_DISAPPOINTING, _SHORTEN, _LENGTHEN, _SHORTEST = 0.1, 0.7, 1.1, 0.1
# Training that moves the weights by less than this is lazy to six digits, and any lazier would
# be lost in their rounding.
_LEAST_MOVE = 1e-6

# `require_finite` refuses what has overflowed.
_quietly = np.errstate(over="ignore", invalid="ignore")


class Trainer:
    """Random networks in training on (x, y), which can be looked at and then trained on.

    The networks share a learning rate, and so a clock. A step is at most `relative_step` times the
    time so far, which keeps each mode of the error within 0.14 × relative_step of the continuous
    flow, as a fraction of its size at the start. Training ends when every loss has fallen to
    `tolerance` times what it was. If `y` has several columns, each network has as many outputs.

    With a `richness` γ₀, a network F of width D predicts f = (F − F at the start) / (γ₀ √D), and
    its learning rate is γ₀² D for each unit of time. Under `Dropout` an example keeps its mask
    throughout, as `gradient_flow` has it; the inputs of `outputs` get other masks.

    >>> from nngp_core import Network
    >>> trainer = Trainer(Network(), [-1.0, 1.0], [0.0, 2.0], width=64, networks=2, rng=0)
    >>> for time in trainer.through([1.0, 100.0]):
    ...     print(time, trainer.outputs([1.0]).round(1).ravel() == 2)
    1.0 [False False]
    100.0 [ True  True]
    """

    #: The sum of the learning rates so far, and the number of steps.
    time: float
    steps: int
    #: (networks,): the mean over the examples of ½ ‖f(x) − y‖².
    loss: Array

    # With a richness: the networks as they began, their outputs on x, and γ₀ √D.
    _start: passes.FiniteNetworks | None = None
    _offset: Array | float = 0.0
    _divisor = 1.0
    # Whether the units have far to move, and the share of the usual step that they then take.
    _rich = False
    _caution = 1.0

    @_quietly
    def __init__(
        self,
        network: BaseNetwork,
        x: ArrayLike,
        y: ArrayLike,
        width: int = 256,
        networks: int = 5,
        rng: Seed = None,
        *,
        relative_step: float = 0.04,
        tolerance: float = 1e-20,
        richness: float | None = None,
    ) -> None:
        require_network(network)
        layers, self._signal, self._x = network._finite_stack(x)
        n, targets = len(self._x), _checks.targets(y, len(self._x))
        self._network, self._y, self._one_output = (
            network,
            targets.reshape(n, -1),
            targets.size == n,
        )
        self._width = width = _checks.count("width", width)
        self._count = networks = _checks.count("networks", networks)
        self._relative_step = _checks.non_negative("relative_step", relative_step)
        if not 0 < relative_step <= 1:
            raise Refusal(f"relative_step must be above 0 and at most 1, not {relative_step}")
        # The output layer is narrow, and drawing the largest layer takes its room twice.
        fans = [matrix.fan_in(width) for matrix in self._signal.matrices]
        weights = width * (sum(fans[:-1]) + max(fans[:-1], default=0))
        self._require_memory(n, weights * (1 if richness is None else 2) + 4 * n * n)

        generator = _checks.generator(rng)
        self._noise, self._masks = _masks(generator)
        self._networks = passes.FiniteNetworks(
            layers,
            width,
            self._y.shape[1],
            lambda slot: passes.draw_affine(slot, networks, generator),
            Noise(self._noise, networks),
        )
        self.time, self.steps = 0.0, 0
        self._wide = width >= max(_UNITS_FOR_PAIRS * n, _FEWEST_UNITS_FOR_PAIRS)
        self._evaluate()
        if richness is not None:
            self._centre(_checks.non_negative("richness", richness))
        self._floor = _checks.non_negative("tolerance", tolerance) * self.loss
        self._measure()

    @property
    def settled(self) -> bool:
        """Whether further steps would change nothing: the data are fitted, or nothing can move."""
        return self._time_constant == math.inf or bool((self.loss <= self._floor).all())

    def steps_until(self, time: float) -> float:
        """Return about how many more steps reach `time`, if the fastest mode stays as it is."""
        if self.settled or time <= self.time:
            return 0.0
        longest = sum(_PAIR) / 2 if self._wide else _LONGEST
        later, now = (
            _steps(t / self._time_constant, self._relative_step, longest) for t in (time, self.time)
        )
        return later - now

    @_quietly
    def outputs(self, x: ArrayLike) -> Array:
        """Return the outputs now: (networks, m), or (networks, m, outputs) if there are several."""
        x = self._network._more_inputs("x_new", x, self._x)
        self._require_memory(len(x), 0)
        return self._as_given(require_finite(self._predict(x)))

    def parameters(self) -> list[tuple[Array, Array]]:
        """Return each layer's W and b, in the order of use, such that it computes h W + b.

        They are copies, of the shapes (networks, fan-in, fan-out) and (networks, fan-out).
        """
        return [(one.weights.copy(), one.biases[:, 0].copy()) for one in self._networks.affines]

    def through(self, time: ArrayLike, max_steps: int = 10_000) -> Iterator[float]:
        """Train to each time and yield it; an earlier one, once `max_steps` in all have run out.

        Work that is abandoned can be taken up again, and takes the same steps.
        """
        times, max_steps = increasing_times(time), _checks.count("max_steps", max_steps)
        first, expected = self.steps, min(self.steps_until(times[-1]), max_steps - self.steps)
        for until in times.tolist():
            while self.time < until and not self.settled and self.steps < max_steps:
                self._advance(until, may_pair=self._wide and self.steps + 1 < max_steps)
                progress.report(min((self.steps - first) / max(expected, 1.0), 1.0))
            yield until if self.settled else self.time
        progress.report(1.0)

    def _centre(self, richness: float) -> None:
        """Subtract the networks' first function from now on, and divide the rest by γ₀ √D."""
        self._start, self._offset = copy.copy(self._networks), self._evaluation.outputs
        self._start.affines = copy.deepcopy(self._networks.affines)
        scale = float(np.abs(self._offset).max())
        self._divisor = resolvable(richness * math.sqrt(self._width), self._y, scale)
        self._rich = True
        self._evaluate()

    def _predict(self, x: Array) -> Array:
        start = 0.0 if self._start is None else self._run(self._start, x).outputs
        return (self._run(self._networks, x).outputs - start) / self._divisor

    def _run(self, networks: passes.FiniteNetworks, x: Array | None = None) -> passes.Evaluation:
        """Run on the examples or else on `x`. Dropout has one set of masks for each of the two."""
        if self._signal.noisy:
            self._noise.bit_generator.state = self._masks[x is None]
        return networks(self._x if x is None else x)

    def _as_given(self, outputs: Array) -> Array:
        return outputs[..., 0] if self._one_output else outputs

    def _require_memory(self, inputs: int, further_values: int) -> None:
        values = further_values + passes.values_kept(self._signal, inputs, self._width)
        what = f"training {self._count:,} networks of width {self._width:,}"
        memory.require(8 * self._count * values, what, "lower width or networks")

    @_quietly
    def _advance(self, until: float, *, may_pair: bool) -> None:
        """Take a step or a pair of them, and end at the time `until` if not before."""
        constant, before, left = self._time_constant, self.loss, until - self.time
        room = min(self._relative_step * max(self.time, constant), left)
        rates = [min(room, _LONGEST * constant * self._caution)]
        if may_pair and sum(_PAIR) * constant < room:
            rates = [length * constant for length in _PAIR]
        for rate in rates:
            self._step(rate)
        self.time = until if sum(rates) >= left else min(self.time + sum(rates), until)
        if self.time > _STALE * self._measured or (self.loss > 1.01 * before + self._floor).any():
            self._measure()

    def _step(self, rate: float) -> None:
        seed = rate * self._divisor / len(self._y) * self._residual
        before, promised = self.loss, np.zeros(self._count)
        for affine, units, sensitivity in self._evaluation.gradients(seed):
            weight_rate, bias_rate = affine.slot.weight_rate, affine.slot.bias_rate
            weights, biases = units.mT @ (weight_rate * sensitivity), sensitivity.sum(axis=1)
            affine.weights -= weights
            affine.biases -= bias_rate * biases[:, None]
            if self._rich:
                promised += np.vecdot(weights, weights).sum(axis=1) / (weight_rate or 1.0)
                promised += bias_rate * np.vecdot(biases, biases)
        self.steps += 1
        self._evaluate()
        if self._rich:
            gained = (before - self.loss + 1e-9 * before + self._floor) * rate * self._divisor**2
            factor = _SHORTEN if (gained < _DISAPPOINTING * promised).any() else _LENGTHEN
            self._caution = min(max(factor * self._caution, _SHORTEST), 1.0)

    def _evaluate(self) -> None:
        self._evaluation = self._run(self._networks)
        self._residual = (self._evaluation.outputs - self._offset) / self._divisor - self._y
        self.loss = half_mean_square(self._residual)

    def _measure(self) -> None:
        """Find the time constant of the fastest mode: n over the NTK's largest eigenvalue."""
        derivatives = jacobians(self._evaluation, outputs=1)
        ntk = require_finite(tangent_kernel(derivatives, derivatives))
        if not self._one_output:
            # All outputs have nearly the same fastest mode, so only their mixture is left to find.
            mode = np.linalg.eigh(ntk)[1][..., -1:]
            derivatives = [jacobian.summed() for jacobian in jacobians(self._evaluation, mode)]
            ntk = require_finite(tangent_kernel(derivatives, derivatives))
        fastest = float(np.linalg.eigvalsh(ntk).max()) / len(self._y)
        # A unit's parameters, of size 1, move at up to γ₀ √(2 loss × fastest), and the tangent
        # kernel changes with them. Without a richness γ₀ is 1/√D, and large targets make up for it.
        speed = self._divisor * math.sqrt(2 * self.loss.max() * max(fastest, 0) / self._width)
        if self._rich or (self.steps == 0 and 2 * speed > fastest):
            self._rich, self._wide, fastest = True, False, max(fastest, speed)
        self._time_constant = 1 / fastest if fastest > 0 else math.inf
        self._measured = self.time


def increasing_times(time: ArrayLike) -> Array:
    """Return the times at which real networks are to be looked at."""
    times = np.atleast_1d(training_times(time))
    if times.ndim != 1 or not times.size or (times[1:] < times[:-1]).any():
        raise Refusal("time must be a number or a list of numbers in increasing order")
    return times


def _masks(generator: np.random.Generator) -> tuple[np.random.Generator, list[Mapping[str, Any]]]:
    """Return a stream and two places in it, without advancing the `generator`."""
    stream = np.random.default_rng(copy.deepcopy(generator).integers(2**63, size=2))
    return stream, [child.bit_generator.state for child in stream.spawn(2)]


def resolvable(richness: float, y: Array, scale: float) -> float:
    """Return the richness, or the least that float64 resolves in outputs of this `scale`."""
    largest = float(np.abs(y).max())
    return max(richness, _LEAST_MOVE * scale / largest) if largest and scale else richness or 1.0


def half_mean_square(residual: Array) -> Array:
    """Return the loss of each network from its (networks, n, outputs) residuals."""
    return require_finite(np.square(residual).sum(axis=(1, 2)) / (2 * residual.shape[1]))


def require_finite(values: Array) -> Array:
    """Return the values, unless training has overflowed."""
    if not np.isfinite(values).all():
        raise OutOfRangeError(
            "the networks overflow float64 in training; lower y, depth or sigma_w"
        )
    return values


def _steps(constants: float, relative_step: float, longest: float) -> float:
    """Return the steps from the start to so many time constants: even, growing, and even again."""
    turn = longest / relative_step
    early = min(constants, 1.0) + math.log(min(max(constants, 1.0), turn))
    return early / relative_step + max(constants - turn, 0.0) / longest
