"""Hold a layer's rule at infinite width against real networks that contain it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.experiments.statistics import sample_mean
from nngp_core.layers import Dense, Flatten, Sequential
from nngp_core.layers.elementwise import LayerLike
from nngp_core.layers.finite import passes
from nngp_core.layers.finite.parameters import Noise
from nngp_core.training.own_kernels import finite_kernels
from nngp_core.typing import Array, Seed

_MOST_ERRORS, _SLOPE_TOLERANCE, _STEP = 5.0, 1e-5, 1e-6
_INPUTS = [[0.3, -1.2], [1.6, 0.4], [-0.9, 0.8]]


@dataclass(frozen=True)
class LayerCheck:
    """How far real networks were from the theory, in standard errors, at the worst entry."""

    kernel: float
    ntk: float
    #: The largest standard error, over the largest entry: a smaller mistake would go unseen.
    resolution: float


def check_layer(
    layer: LayerLike,
    x: ArrayLike = _INPUTS,
    width: int = 1000,
    networks: int = 64,
    rng: Seed = 0,
) -> LayerCheck:
    """Test a layer between dense ones, on the inputs `x`. If it fails, a `Refusal` says how.

    Its backward pass must be the slope of its forward pass, and the mean kernel and NTK of so many
    real `networks` must lie within five standard errors of the theory.

    >>> from nngp_core.layers import LayerNorm
    >>> check_layer(LayerNorm()).resolution < 0.02
    True
    """
    network = Sequential(Dense(1.2, 0.3), layer, Dense(1.1, 0.1), "erf", Flatten(), Dense(1.3, 0.2))
    generator, x = _checks.generator(rng), network._finite_stack(x).x
    _check_backward(network, x, generator)
    real = finite_kernels(network, x, width, _checks.count("networks", networks, 8), generator)
    worst, resolution = [], 0.0
    for name, drawn, exact in (
        ("kernel", real.kernel, network.kernel(x)),
        ("NTK", real.ntk, network.ntk(x)),
    ):
        measured = sample_mean(drawn)
        errors = np.abs(measured.z_score(exact))
        i, j = np.unravel_index(errors.argmax(), errors.shape)
        if errors[i, j] > _MOST_ERRORS:
            raise Refusal(
                f"the {name} of real networks is {measured.value[i, j]:.4g} ± "
                f"{measured.standard_error[i, j]:.2g} for the inputs {i} and {j}, where the rule "
                f"gives {exact[i, j]:.4g}; check the rule for the {name}, or raise width"
            )
        worst.append(float(errors[i, j]))
        resolution = max(resolution, float(measured.standard_error.max() / exact.max()))
    return LayerCheck(worst[0], worst[1], resolution)


def _check_backward(network: Sequential, x: Array, rng: np.random.Generator) -> None:
    """Compare the gradient in each weight matrix with a difference, in a random direction."""
    stream, seed = np.random.default_rng(rng.integers(2**63)), rng.normal(size=(2, len(x), 2))
    start = stream.bit_generator.state
    model = passes.FiniteNetworks(
        network.layers, 4, 2, lambda slot: passes.draw_affine(slot, 2, rng), Noise(stream, 2)
    )

    def evaluate() -> passes.Evaluation:
        stream.bit_generator.state = start  # The same noise in every pass.
        return model(x)

    for affine, units, sensitivity in evaluate().gradients(seed):
        direction, sums = rng.normal(size=affine.weights.shape), []
        claimed = np.vdot(units.mT @ sensitivity, direction)
        for step in (_STEP, -2 * _STEP, _STEP):
            affine.weights += step * direction
            sums.append(np.vdot(seed, evaluate().outputs))
        slope = (sums[0] - sums[1]) / (2 * _STEP)
        if not np.isclose(claimed, slope, rtol=_SLOPE_TOLERANCE, atol=_SLOPE_TOLERANCE / 100):
            raise Refusal(
                f"the backward pass gives a slope of {claimed:.6g} where the forward pass has "
                f"{slope:.6g}; check backward against forward"
            )
