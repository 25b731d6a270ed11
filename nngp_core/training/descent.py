"""Real networks trained by full-batch gradient descent, and recorded on the way."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core.layers.base_network import BaseNetwork
from nngp_core.training.linearised import Linearisation, TwinTrainer
from nngp_core.training.trainer import Trainer, increasing_times
from nngp_core.typing import Array, Seed

_MOST_STEPS = 10_000
# Once the loss has fallen by this factor, no later time would change the fourth digit of a fit.
_FITTED = 1e-8


@dataclass(frozen=True, eq=False)
class Descent:
    """Networks in training: one row for each time that was reached."""

    #: (times,): the sum of the learning rates of the steps taken.
    time: Array
    #: The outputs at `x_new`: (times, networks, m), and a last axis if there are several.
    outputs: Array
    #: (times, networks): the mean over the examples of ½ ‖f(x) − y‖².
    loss: Array
    #: The linearised twins, and how far weights and tangent kernels moved, if that was asked for.
    linearisation: Linearisation | None = None


def gradient_descent(
    network: BaseNetwork,
    x: ArrayLike,
    y: ArrayLike,
    x_new: ArrayLike,
    time: ArrayLike,
    width: int = 256,
    networks: int = 5,
    rng: Seed = None,
    max_steps: int | None = None,
    *,
    linearise: bool = False,
    richness: float | None = None,
) -> Descent:
    """Train random networks of this `width` on (x, y), and record them at each of the times given.

    Every weight and bias is trained, and there is an output for each column of `y`. The learning
    rate adapts so that descent is stable and follows the flow, which it approaches as the width
    grows. With `linearise`, the result has a `linearisation`.

    With a `richness` γ₀, a network F of width D predicts f = (F − F at the start) / (γ₀ √D), at the
    learning rate γ₀² D. That is µP: features move by about γ₀ at any width. See `mean_field`.

    Training that needs more than 10,000 steps is refused. If you give `max_steps` and they run out,
    the last row is the networks as they were left, and `.time` says how far they got.
    """
    times = increasing_times(time)
    most = _MOST_STEPS if max_steps is None else _checks.count("max_steps", max_steps)
    kind = TwinTrainer if linearise else Trainer
    trainer = kind(network, x, y, width, networks, rng, richness=richness)
    fitted = _FITTED * trainer.loss
    x_new = network._more_inputs("x_new", x_new, trainer._x)
    record = 16 * times.size * trainer.loss.size * len(x_new) * trainer._y.shape[1]
    memory.require(record, f"recording {times.size:,} times", "ask for fewer times or inputs")
    if isinstance(trainer, TwinTrainer):
        trainer.start_twins(x_new, times.size)

    rows: list[tuple[float, Array, Array]] = []
    twins = []
    for until, reached in zip(times, trainer.through(times, most), strict=True):
        if reached < until and max_steps is None:
            if (trainer.loss > fitted).any():
                raise Refusal(
                    f"{most:,} steps reach only time {reached:.3g} of {until:g}, with a loss of "
                    f"{trainer.loss.max():.2g}; ask for an earlier time, or give max_steps to take "
                    "more and accept the time that they reach"
                )
            reached = until
        if not rows or reached == until or reached > rows[-1][0]:
            rows.append((reached, trainer.outputs(x_new), trainer.loss))
            if isinstance(trainer, TwinTrainer):
                twins.append(trainer.observe())
    reached_times, outputs, loss = map(np.array, zip(*rows, strict=True))
    linearisation = Linearisation(*map(np.array, zip(*twins, strict=True))) if twins else None
    return Descent(reached_times, outputs, loss, linearisation)
