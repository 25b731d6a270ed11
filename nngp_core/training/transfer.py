"""Adam at several learning rates, in the standard parametrisation and in µP (Yang et al. 2022)."""

from __future__ import annotations

import math
from dataclasses import dataclass
from typing import Literal, TypeAlias, cast, get_args

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import blas
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.dense import Dense
from nngp_core.layers.finite.parameters import Affine, Slot
from nngp_core.training.adam import TrainedNetwork, require_memory
from nngp_core.typing import Array, Seed

Parametrisation: TypeAlias = Literal["standard", "mup"]

# The features' change is measured on at most so many examples.
_PROBES = 128


@dataclass(frozen=True, eq=False)
class AdamSweep:
    """One network, trained from the same start at each learning rate: arrays of (rates,)."""

    learning_rates: Array
    #: The mean over all the examples of ½ ‖f(x) − y‖² at the end; infinite if it overflowed.
    loss: Array
    #: The same before training.
    initial_loss: float
    #: The root mean square change of what the output layer reads; infinite if it overflowed.
    feature_change: Array
    #: The trained networks, to call on new inputs; None where training diverged.
    networks: tuple[TrainedNetwork | None, ...]

    @property
    def diverged(self) -> np.typing.NDArray[np.bool_]:
        """Whether training left the loss higher than it found it."""
        return self.loss > self.initial_loss

    @property
    def best(self) -> float:
        """The learning rate that ends at the lowest loss."""
        if self.diverged.all():
            raise Refusal("training diverged at every learning rate; try lower ones")
        return float(self.learning_rates[self.loss.argmin()])


class _ScaledNetwork(TrainedNetwork):
    """A network that starts as a draw from the prior, but for the output weights' variance."""

    def __init__(
        self, network: BaseNetwork, x: Array, y: Array, width: int, seed: int, multiple: float
    ) -> None:
        self._multiple = multiple
        super().__init__(network, x, y, width, seed)
        # The same batches at every width.
        self._generator = np.random.default_rng([seed, 1])

    def _draw(self, slot: Slot) -> Affine:
        shape = 1, slot.fan_in + 1, slot.fan_out
        draws = cast(Array, self._generator.standard_normal(shape, np.float32))
        if slot.is_output:
            draws[:, :-1] /= math.sqrt(self._multiple)
        return Affine(slot, draws[:, :-1], draws[:, -1:])

    def _loss(self, x: Array, y: Array) -> float:
        return float(np.square(self(x) - y).sum()) / (2 * len(x))

    @np.errstate(over="ignore", invalid="ignore")
    def _features(self, x: Array) -> Array:
        evaluation = self._evaluate(x)
        return evaluation.gradients(evaluation.outputs)[0].units.astype(np.float64)


def adam_sweep(
    network: BaseNetwork,
    x: ArrayLike,
    y: ArrayLike,
    learning_rates: ArrayLike,
    width: int = 256,
    parametrisation: Parametrisation = "standard",
    *,
    base_width: int = 32,
    steps: int = 60,
    rng: Seed = None,
) -> AdamSweep:
    """Train one network by Adam at each of the constant `learning_rates`, in batches of about 64.

    In the "standard" parametrisation, the network starts as a draw from its prior, and every weight
    and bias has the same rate. In "mup", with m = width / base_width, the output weights start with
    1/m of that variance, and weights that read a hidden layer have 1/m of the rate. The two agree
    at `base_width`; in µP the best rate found there stays about the best at any width.
    """
    require_network(network)
    layers, signal, x = network._finite_stack(x)
    if not isinstance(layers[-1], Dense):
        raise Refusal("µP and the standard parametrisation need an output layer; end with a Dense")
    if not isinstance(parametrisation, str) or parametrisation not in get_args(Parametrisation):
        raise Refusal(f"parametrisation must be 'standard' or 'mup', not {parametrisation!r}")
    y = _checks.targets(y, len(x))
    rates = np.array(_checks.finite_array("learning_rates", learning_rates), ndmin=1)
    if rates.ndim != 1 or not rates.size or rates.min() <= 0:
        raise Refusal("learning_rates must be a number or a list of numbers, each above 0")
    width, steps = _checks.count("width", width), _checks.count("steps", steps)
    base_width = _checks.count("base_width", base_width)
    require_memory(signal, width, kept=len(rates))
    multiple = width / base_width if parametrisation == "mup" else 1.0
    factors = [(1 / multiple if matrix.wide else 1.0, 1.0) for matrix in signal.matrices]
    seed = int(_checks.generator(rng).integers(2**63))

    def start() -> _ScaledNetwork:
        return _ScaledNetwork(network, x, y, width, seed, multiple if len(factors) > 1 else 1.0)

    losses, changes, networks = [], [], []
    with blas.single_threaded():
        model = start()
        probes = x[:: math.ceil(len(x) / min(_PROBES, model._at_once))]
        initial, features = model._loss(x, y), model._features(probes)
        for rate in progress.steps(rates.tolist()):
            model = start()
            model._adam(x, y, [rate] * steps, factors)
            try:
                loss = model._loss(x, y)
                change = math.sqrt(np.mean((model._features(probes) - features) ** 2))
            except OutOfRangeError:
                loss = change = math.inf
            losses.append(loss)
            changes.append(change)
            networks.append(model if loss <= initial else None)
    return AdamSweep(rates, np.array(losses), initial, np.array(changes), tuple(networks))
