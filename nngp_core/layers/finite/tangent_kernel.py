"""A finite network's own tangent kernel, Σ rate · ∂f(x)/∂θ ∂f(x′)/∂θ over its parameters θ."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nngp_core.layers.finite.parameters import Slot
from nngp_core.layers.finite.passes import Evaluation
from nngp_core.typing import Array


class Jacobian(NamedTuple):
    """The derivatives of some outputs in one affine map's parameters, as two factors."""

    slot: Slot
    #: (networks or 1, 1, n, positions, fan-in)
    units: Array
    #: (networks, outputs, n, positions, fan-out)
    sensitivity: Array

    def at_initial_variances(self) -> "Jacobian":
        """Return it with variances for rates: its `tangent_kernel` is then a covariance."""
        slot = self.slot._replace(
            weight_rate=self.slot.weight_sd**2, bias_rate=self.slot.bias_sd**2
        )
        return self._replace(slot=slot)

    def summed(self) -> "Jacobian":
        """Return the derivatives of each output's sum over the inputs."""
        units, sensitivity = (a.reshape(*a.shape[:2], 1, -1, a.shape[-1]) for a in self[1:])
        return Jacobian(self.slot, units, sensitivity)


def jacobians(
    evaluation: Evaluation, weights: Array | float = 1.0, outputs: int | None = None
) -> list[Jacobian]:
    """Differentiate the first `outputs`, or all, times the (networks, n, 1) `weights`.

    The last affine map comes first.
    """
    networks, n, count = evaluation.outputs.shape
    seeds = [np.ones((networks, n, 1)) * weights * one for one in np.eye(count)[:outputs]]
    result = []
    for same_map in zip(*map(evaluation.gradients, seeds), strict=True):
        affine, units, _ = same_map[0]
        sensitivity = np.stack([gradient.sensitivity for gradient in same_map], axis=1)
        factors = (
            a.reshape(*a.shape[:2], n, -1, a.shape[-1]) for a in (units[:, None], sensitivity)
        )
        result.append(Jacobian(affine.slot, *factors))
    return result


def tangent_kernel(first: Sequence[Jacobian], second: Sequence[Jacobian]) -> Array:
    """Return (networks, outputs × n, outputs × m), with all the inputs for one output together."""
    terms = map(_term, first, second)
    return sum(terms, start=next(terms))


def _term(first: Jacobian, second: Jacobian) -> Array:
    """Return Σ (bias rate + weight rate · h·h′) δ·δ′ over all pairs of positions."""
    networks, outputs, n, positions, fan_out = first.sensitivity.shape
    m, slot = second.sensitivity.shape[2], first.slot
    if positions > 1 and outputs * n * m * positions**2 > (n + m) * slot.fan_in * fan_out:
        # With many positions it is cheaper to form each input's gradient.
        result: Array = _flat_gradients(first) @ _flat_gradients(second).mT
        return result
    inputs = slot.bias_rate + slot.weight_rate * _gram(first.units, second.units)
    products = _gram(first.sensitivity, second.sensitivity)
    products = products.reshape(networks, outputs, n, positions, outputs, m, positions)
    products *= inputs.reshape(-1, 1, n, positions, 1, m, positions)
    summed: Array = products.sum(axis=(3, 6))
    return summed.reshape(networks, outputs * n, outputs * m)


def _gram(first: Array, second: Array) -> Array:
    rows, columns = (a.reshape(len(a), -1, a.shape[-1]) for a in (first, second))
    return rows @ columns.mT


def _flat_gradients(jacobian: Jacobian) -> Array:
    slot, units, sensitivity = jacobian
    with_one = np.concatenate(
        [slot.weight_rate**0.5 * units, np.full_like(units[..., :1], slot.bias_rate**0.5)], -1
    )
    networks, outputs, n = sensitivity.shape[:3]
    return (with_one.mT @ sensitivity).reshape(networks, outputs * n, -1)
