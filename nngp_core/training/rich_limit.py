"""The other infinite-width limit, in which one hidden layer learns its features."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import blas, memory
from nngp_core._runtime.cutting import spans
from nngp_core.activations.base import Activation
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.layers.dense import Dense
from nngp_core.layers.sequential import Sequential
from nngp_core.training.flow import gradient_flow_marginals
from nngp_core.training.particles import Flow, draw, features, outputs
from nngp_core.training.shallow import Shallow, require_shallow
from nngp_core.training.trainer import increasing_times, require_finite, resolvable
from nngp_core.typing import Array, Seed

_SETS = 4
_MOST_FEATURES = 8
# Unless told how many, it tries these in turn until the error is this share of the largest y.
_PARTICLES, _AIM = (2**14, 2**16), 2e-3
# The steps' tolerance is this over √particles, which makes the two errors about equal.
_TOLERANCE = 0.6
# The particles' error forgets what it was at the start once they move by this share of their size.
_MEMORY = 0.05
_VALUES_AT_ONCE = 2**18


@dataclass(frozen=True, eq=False)
class MeanField:
    """An infinitely wide network that learns features: one row for each time."""

    #: (times,)
    time: Array
    #: (times, m): f at `x_new`.
    outputs: Array
    #: (times, m): how far `outputs` may be from the exact limit. It joins the scatter between four
    #: independent sets of particles and the change when the time steps are halved.
    standard_error: Array
    #: (times,): ½ mean (f(x) − y)².
    loss: Array
    #: The particles, each a unit that adds a φ(w·x + β) to the output: w is (times, particles, d),
    #: and β and a are (times, particles). At time 0, a has the standard deviation σ_ω.
    weights: Array
    biases: Array
    output_weights: Array
    _activation: Activation = field(repr=False)
    _output: Dense = field(repr=False)
    _x_new: Array = field(repr=False)

    @cached_property
    def kernel(self) -> Array:
        """σ_β² + σ_ω² E[φ(h) φ(h′)] at `x_new`: (times, m, m). At time 0 it is the NNGP's."""
        (times, count), m = self.biases.shape, len(self._x_new)
        what = f"the kernel of {m:,} inputs at {times:,} times"
        memory.require(8 * (times + 1) * m * m, what, "ask for fewer of either")
        activation, output = self._activation, self._output
        kernel = np.zeros((times, m, m))
        for row in progress.steps(range(times)):
            for part in spans(count, max(_VALUES_AT_ONCE // m, 256)):
                h = self._x_new @ self.weights[row, part].T + self.biases[row, part]
                hidden = activation._value(h)
                kernel[row] += hidden @ hidden.T
        return require_finite(output.sigma_b**2 + output.sigma_w**2 / count * kernel)


def mean_field(
    network: BaseNetwork,
    x: ArrayLike,
    y: ArrayLike,
    x_new: ArrayLike,
    time: ArrayLike,
    richness: float = 1.0,
    *,
    particles: int | None = None,
    check_steps: bool = True,
    rng: Seed = 0,
) -> MeanField:
    """Return the limit of `gradient_descent(…, richness=γ₀)` as one hidden layer grows wide.

    A network F of width D predicts f = (F − F at the start) / (γ₀ √D), and descends ½ mean (f − y)²
    at the learning rate γ₀² D. Its units then move by about γ₀ at any width, and as D → ∞ they
    become independent particles (Chizat, Oyallon and Bach 2019; Bordelon and Pehlevan 2022). As
    γ₀ → 0, f becomes the mean of `gradient_flow`. The last `time` may be infinite.

    The limit is not random, but is computed from so many `particles`, a power of two. More of
    them also take shorter steps. The default is 16,384, or 65,536 if `standard_error` would be
    above 0.2% of the largest y. Without `check_steps` it takes half as long, and `standard_error`
    leaves out the error of the time steps, which can be as large as the rest.

    >>> from nngp_core import Network
    >>> limit = mean_field(Network(), [-1.0, 1.0], [1.0, 1.0], [0.0, 1.0], [0, 100], richness=4.0)
    >>> limit.outputs.round(1) + 0
    array([[0. , 0. ],
           [0.5, 1. ]])
    """
    layers = require_shallow(
        network,
        "in any other the units do not move independently, and the limit is no longer a cloud of "
        "particles; gradient_descent(…, richness=) trains real networks of any kind",
    )
    x = network._stack(x).x
    y, x_new = _checks.targets(y, len(x)), network._more_inputs("x_new", x_new, x)
    if y.size > len(x):
        raise Refusal(f"y has {y.shape[1]} columns, but the limit is that of one output")
    if x.shape[1] > _MOST_FEATURES and particles is None:
        raise Refusal(
            f"x has {x.shape[1]} columns, and above {_MOST_FEATURES} the particles cover the "
            "weights hardly better than a random network's units; train a wide network with "
            "gradient_descent(…, richness=), or give particles and mind the standard_error"
        )
    y, times, generator = y.ravel(), increasing_times(time), _checks.generator(rng)
    scale = math.sqrt(progress.aside(network.ntk.diag)(x).max())
    richness = resolvable(_checks.non_negative("richness", richness), y, scale)
    for count in _PARTICLES if particles is None else [_power_of_two(particles)]:
        limit = _solve(layers, x, y, x_new, times, richness, count, check_steps, generator)
        if limit.standard_error.max() <= _AIM * np.abs(y).max():
            break
    return limit


def _power_of_two(value: int) -> int:
    count = _checks.count("particles", value, minimum=16 * _SETS)
    if count.bit_count() > 1:
        raise Refusal(f"particles must be a power of two, such as {2 ** count.bit_length():,}")
    return count


@np.errstate(over="ignore", invalid="ignore")
def _solve(
    layers: Shallow,
    x: Array,
    y: Array,
    x_new: Array,
    times: Array,
    richness: float,
    count: int,
    check_steps: bool,
    generator: np.random.Generator,
) -> MeanField:
    (n, d), m = x.shape, len(x_new)
    values = count * (8 * n + (d + 3) * (2 * len(times) + 6)) + (n + m) * (24 * n + 16 * len(times))
    what = f"moving {count:,} particles on {n:,} examples to {len(times):,} times"
    memory.require(8 * values, what, "use fewer of any")

    both = np.vstack([x_new, x])
    parts = [both[part] for part in spans(m + n, max(_VALUES_AT_ONCE // count, 1))]

    def predict(state: Array) -> Array:
        each = (outputs(features(layers.activation, state, at), state, richness) for at in parts)
        return require_finite(np.hstack(list(each)))

    flow = Flow(layers, x, y, richness, _TOLERANCE / math.sqrt(count))
    start = draw(layers, d, _SETS, count // _SETS, generator)
    finer, rows = start[:1], []
    with blas.single_threaded():
        # What the same particles get wrong in lazy training is known exactly. As a control variate,
        # it is taken away for as long as they have hardly moved.
        ntk = np.concatenate([flow.ntk(start, at) for at in parts], axis=1)
        exact = progress.aside(gradient_flow_marginals)(Sequential(*layers), x, y, both, times)[0]
        lazy_errors = (ntk @ flow.lazily(start, times)[..., None])[..., 0] - exact[:, None]
        for (state, lengths), lazy_error in zip(
            flow.through(start, times), lazy_errors, strict=True
        ):
            raw = predict(state)
            each = raw - lazy_error / (1 + (flow.distance(start, state) / _MEMORY) ** 2)
            mean, error = each.mean(axis=0), each.std(axis=0, ddof=1) / math.sqrt(_SETS)
            if check_steps:
                finer = flow.in_half_steps(finer, lengths)
                error = np.hypot(error, predict(finer)[0] - raw[0])
            rows.append(
                (mean[:m], error[:m], np.mean((mean[m:] - y) ** 2) / 2, np.hstack(list(state)).T)
            )
    means, errors, losses, cloud = (
        require_finite(np.array(column)) for column in zip(*rows, strict=True)
    )
    units = cloud[..., :d], cloud[..., d], cloud[..., d + 1]
    return MeanField(times, means, errors, losses, *units, *layers[1:], x_new.copy())
