"""Each network beside its first-order expansion in the parameters (Lee et al. 2019)."""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from nngp_core.layers.finite.tangent_kernel import jacobians, tangent_kernel
from nngp_core.training.trainer import Trainer, half_mean_square, require_finite
from nngp_core.typing import Array


@dataclass(frozen=True, eq=False)
class Linearisation:
    """How far training stays linear: one row for each time of the `Descent`.

    A network's twin is f₀(x) + ∇f₀(x)·(θ − θ₀), and takes the same steps on the same loss. With the
    width, the difference of their outputs and the change of the weights fall as 1/√width or
    faster, and so does the change of the tangent kernel.
    """

    #: The twins' outputs at `x_new`, shaped like those of the networks.
    outputs: Array
    #: (times, networks): the twins' loss.
    loss: Array
    #: (times, networks, matrices): ‖W − W₀‖ / ‖W₀‖ for each weight matrix, in the order of use.
    weight_change: Array
    #: The networks' own tangent kernels on `x`: (times, networks, n, n), or with several outputs
    #: (times, networks, outputs, n, outputs, n).
    ntk: Array
    #: (times, networks): ‖Θ − Θ₀‖ / ‖Θ₀‖. Like the other, this is the Frobenius norm.
    ntk_change: Array


class TwinTrainer(Trainer):
    """A `Trainer` that takes each step in the linearised networks too, after `start_twins`."""

    _longest_constant = math.inf

    def start_twins(self, x_new: Array, times: int) -> None:
        """Linearise the networks as they are now, and leave room to record so many `times`."""
        (n, outputs), m = self._y.shape, len(x_new)
        weights = sum(affine.weights[0].size for affine in self._networks.affines)
        kernels = outputs**2 * n * ((2 * times + 3) * n + 2 * m)
        self._require_memory(outputs * (n + m), weights + kernels)
        at_new = self._run(self._networks, x_new)
        self._ntk = self._own_ntk()
        self._ntk_to_new = tangent_kernel(jacobians(at_new), jacobians(self._evaluation))
        self._start_outputs = self._predict(x_new)
        self._start_weights = [affine.weights.copy() for affine in self._networks.affines]
        # Both are (networks, outputs × n, 1). A twin has moved by θ − θ₀ = −∇f₀(x)ᵀ `_steps_sum`.
        self._twin_residual = self._residual.mT.reshape(self._count, -1, 1).copy()
        self._steps_sum = np.zeros_like(self._twin_residual)
        # A network's fastest mode can slow down, but its twin's cannot.
        self._longest_constant = self._time_constant

    def observe(self) -> tuple[Array, ...]:
        """Return one row of each field of `Linearisation`."""
        n, outputs = self._y.shape
        change = (self._ntk_to_new @ self._steps_sum).reshape(self._count, outputs, -1).mT
        moved = [
            _relative_change(affine.weights, start)
            for affine, start in zip(self._networks.affines, self._start_weights, strict=True)
        ]
        ntk = self._own_ntk()
        return (
            self._as_given(require_finite(self._start_outputs - change)),
            half_mean_square(self._twin_residual.reshape(self._count, outputs, n).mT),
            np.transpose(moved),
            ntk if self._one_output else ntk.reshape(self._count, outputs, n, outputs, n),
            _relative_change(ntk, self._ntk),
        )

    @property
    def settled(self) -> bool:
        twins = np.square(self._twin_residual).sum(axis=(1, 2)) / (2 * len(self._y))
        fitted = self._time_constant == math.inf or bool((twins <= self._floor).all())
        return fitted and super().settled

    def _own_ntk(self) -> Array:
        derivatives = jacobians(self._evaluation)
        return require_finite(tangent_kernel(derivatives, derivatives))

    def _step(self, rate: float) -> None:
        step = rate / len(self._y) * self._twin_residual
        self._steps_sum += step
        self._twin_residual -= self._ntk @ step
        super()._step(rate)

    def _measure(self) -> None:
        super()._measure()
        self._time_constant = min(self._time_constant, self._longest_constant)


def _relative_change(now: Array, start: Array) -> Array:
    size = np.linalg.matrix_norm(start)
    change: Array = np.linalg.matrix_norm(now - start) / np.where(size > 0, size, 1.0)
    return change
