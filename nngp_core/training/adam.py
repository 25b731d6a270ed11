"""A real network, trained by Adam on the squared error that the Gaussian process fits.

This is the rival of Lee et al. (2018): it trains in minibatches, in single precision, with weight
decay, and its learning rate is chosen on examples that are held back.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from typing import cast

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import memory
from nngp_core._runtime.compilation import compiled
from nngp_core._runtime.cutting import spans
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.finite import passes
from nngp_core.layers.finite.parameters import Affine, Noise, Slot
from nngp_core.layers.layer import Signal
from nngp_core.typing import Array, Indices, Seed

_BATCH = 64
# A layer's learning rate is one of these over √fan-in.
_RATES = (0.02, 0.07, 0.25)
# Each rate is tried for a sixth of the steps, with a random fifth of the examples held back.
_TRIAL_PART, _HELD_BACK_PART = 6, 5
_WEIGHT_DECAY = 0.1
_BETA_1, _BETA_2, _EPSILON = 0.9, 0.99, 1e-8
_VALUES_AT_ONCE = 2**24


class TrainedNetwork:
    """What `train_adam` returns. Call it on inputs for its outputs, shaped like `y`."""

    def __init__(self, network: BaseNetwork, x: Array, y: Array, width: int, seed: int) -> None:
        layers, signal, _ = network._finite_stack(x)
        self._network, self._example, self._output_shape = network, x[:1].copy(), y.shape[1:]
        self._at_once = max(_VALUES_AT_ONCE // passes.values_kept(signal, 1, width), 1)
        self._generator = np.random.default_rng(seed)
        noise = Noise(np.random.default_rng([seed, 2]), 1)
        self._model = passes.FiniteNetworks(layers, width, y[0].size, self._draw, noise)
        self(self._example)  # The first pass draws the parameters.

    def __call__(self, x: ArrayLike) -> Array:
        x = self._network._more_inputs("x_new", x, self._example)
        with np.errstate(over="ignore", invalid="ignore"):
            parts = [self._evaluate(x[part]).outputs[0] for part in spans(len(x), self._at_once)]
        outputs: Array = np.concatenate(parts, dtype=np.float64)
        if not np.isfinite(outputs).all():
            raise OutOfRangeError("the network overflows single precision; lower depth or sigma_w")
        return outputs.reshape(-1, *self._output_shape)

    def _evaluate(self, x: Array, *, training: bool = False) -> passes.Evaluation:
        return self._model(x.astype(np.float32), quiet=not training)

    def _draw(self, slot: Slot) -> Affine:
        shape = 1, slot.fan_in + 1, slot.fan_out
        draws = cast(Array, self._generator.standard_normal(shape, np.float32))
        if slot.is_output:  # Its random function would remain wherever there are no examples.
            weights, biases = _frozen(slot)
            draws[:, :-1] *= weights
            draws[:, -1:] *= biases
        return Affine(slot, draws[:, :-1], draws[:, -1:])

    def _gradients(self, x: Array, y: Array) -> list[Array]:
        """Return the gradient of ½ Σ (output − y)² / n in each map's weights and its biases."""
        evaluation = self._evaluate(x, training=True)
        residual = evaluation.outputs - y.reshape(len(y), -1)
        gradients = evaluation.gradients((residual / len(x)).astype(evaluation.outputs.dtype))
        return [
            gradient
            for _, units, sensitivity in sorted(gradients, key=lambda one: one.affine.slot.place)
            for gradient in (units.mT @ sensitivity, sensitivity.sum(axis=1, keepdims=True))
        ]

    def _descend(self, x: Array, y: Array, rate: float, steps: int) -> None:
        """Train at a rate that warms up and then falls to 0."""
        done = np.arange(steps)
        schedule = rate * np.minimum(10 * (done + 1) / steps, 1.0) * (1 - done / steps)
        factors = [affine.slot.fan_in**-0.5 for affine in self._model.affines]
        self._adam(x, y, schedule.tolist(), [(factor, factor) for factor in factors], _WEIGHT_DECAY)

    @np.errstate(over="ignore", invalid="ignore")
    def _adam(
        self,
        x: Array,
        y: Array,
        rates: Sequence[float],
        factors: Sequence[tuple[float, float]],
        decay: float = 0.0,
    ) -> None:
        """Take a step at each of the rates, times each map's factors for its weights and biases."""
        state = [
            (
                values.reshape(-1),
                np.zeros((2, values.size), values.dtype),
                0.0 if frozen else factor,
            )
            for affine, pair in zip(self._model.affines, factors, strict=True)
            for values, factor, frozen in zip(
                (affine.weights, affine.biases), pair, _frozen(affine.slot), strict=True
            )
        ]
        for (step, rate), batch in zip(enumerate(rates, 1), self._batches(len(x)), strict=False):
            # The two moving averages are kept as plain sums; these are the sums of their weights.
            mean_weight, square_weight = ((1 - b**step) / (1 - b) for b in (_BETA_1, _BETA_2))
            size = rate * math.sqrt(square_weight) / mean_weight
            gradients = self._gradients(x[batch], y[batch])
            for gradient, (values, (mean, square), factor) in zip(gradients, state, strict=True):
                if factor:
                    _update(values, mean, square, gradient.ravel(), size * factor, 1 - decay * rate)
            progress.report(step / len(rates))

    def _batches(self, n: int) -> Iterator[Indices]:
        while True:
            yield from np.array_split(self._generator.permutation(n), max(n // _BATCH, 1))


def _frozen(slot: Slot) -> tuple[bool, bool]:
    """Return whether the weights, and the biases, were given a rate of 0."""
    return slot.weight_rate == 0 < slot.weight_sd, slot.bias_rate == 0 < slot.bias_sd


@compiled
def _update(
    values: Array, mean: Array, square: Array, gradient: Array, size: float, kept: float
) -> None:
    single = np.float32
    for i in range(len(values)):
        mean[i] = single(_BETA_1) * mean[i] + gradient[i]
        square[i] = single(_BETA_2) * square[i] + gradient[i] * gradient[i]
        step = single(size) * mean[i] / (np.sqrt(square[i]) + single(_EPSILON))
        values[i] = single(kept) * values[i] - step


def require_memory(signal: Signal, width: int, kept: int = 0) -> None:
    """Raise unless a network of this width can be trained while so many others are `kept`."""
    weights = width * sum(matrix.fan_in(width) for matrix in signal.matrices[:-1])
    size = 4 * ((6 + kept) * weights + 2 * passes.values_kept(signal, 2 * _BATCH, width))
    memory.require(size, f"training a network of width {width:,}", "lower width")


def train_adam(
    network: BaseNetwork,
    x: ArrayLike,
    y: ArrayLike,
    width: int = 256,
    rng: Seed = None,
    steps: int = 600,
) -> TrainedNetwork:
    """Return one network of this `width`, trained on (x, y) for so many `steps` of 64 examples.

    The hidden layers start as a draw from the prior, and the output layer at 0. Three learning
    rates are first tried briefly, and judged on a random fifth of the rows. Of a layer's own rates
    only 0 counts, which freezes it. `Dropout` acts in training, and not in the result.
    """
    require_network(network)
    _, signal, x = network._finite_stack(x)
    y = _checks.targets(y, len(x))
    width, steps = _checks.count("width", width), _checks.count("steps", steps)
    if len(x) < 2:
        raise Refusal("x has one row, but choosing a learning rate needs at least two")
    require_memory(signal, width)
    generator = _checks.generator(rng)
    # Every trial starts from the same network, and sees the same batches.
    seed = rng if isinstance(rng, int) else int(generator.integers(2**63))
    held, seen = np.split(generator.permutation(len(x)), [max(len(x) // _HELD_BACK_PART, 1)])
    trial_steps = max(steps // _TRIAL_PART, 1)

    errors: list[float] = []
    for rate in progress.steps([*_RATES, None], [trial_steps] * len(_RATES) + [steps]):
        model = TrainedNetwork(network, x, y, width, seed)
        if rate is None:
            model._descend(x, y, _RATES[int(np.argmin(errors))], steps)
        else:
            model._descend(x[seen], y[seen], rate, trial_steps)
            errors.append(float(np.mean((model(x[held]) - y[held]) ** 2)))
    return model
