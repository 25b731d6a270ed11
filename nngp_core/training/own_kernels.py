"""The kernels that one finite network has of its own."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import OutOfRangeError
from nngp_core._runtime import memory, threads
from nngp_core.layers.base_network import BaseNetwork, require_network
from nngp_core.layers.finite import passes, single_pass
from nngp_core.layers.finite.parameters import Noise
from nngp_core.layers.finite.tangent_kernel import jacobians, tangent_kernel
from nngp_core.typing import Array, Seed

# Networks are drawn in groups with about this many values in a layer.
_VALUES_PER_GROUP = 2**16


@dataclass(frozen=True, eq=False)
class FiniteKernels:
    """Two (networks, n, n) arrays, which tend to a network's `kernel` and `ntk` with width."""

    #: σ_β² + σ_ω² h·h′ / width, for the last hidden layer h: the covariance of the output given h.
    #: If the network does not end in a `Dense`, the mean of f f′ over its last layer's units.
    kernel: Array
    #: Σ ∂f(x)/∂θ ∂f(x′)/∂θ over all the parameters θ, each times its rate, by backpropagation.
    ntk: Array


def finite_kernels(
    network: BaseNetwork, x: ArrayLike, width: int = 1000, networks: int = 20, rng: Seed = None
) -> FiniteKernels:
    """Return the own kernel and NTK of each of `networks` random networks of this `width`."""
    require_network(network)
    layers, signal, x = network._finite_stack(x)
    width, networks = _checks.count("width", width), _checks.count("networks", networks)
    n, rows = len(x), x.size // x.shape[-1]
    group = min(networks, max(1, _VALUES_PER_GROUP // (width * max(rows, x.shape[-1]))))
    working = group * (single_pass.values_kept(signal, n, width) + 4 * n * n)
    what = f"differentiating {networks:,} networks of width {width:,} on {n:,} inputs"
    size = 8 * (working * threads.workers() + 4 * networks * n * n)
    memory.require(size, what, "lower width or networks")
    entropy = _checks.generator(rng).integers(2**63, size=2).tolist()

    def measure(begin: int) -> tuple[Array, Array]:
        count, stream = min(group, networks - begin), np.random.default_rng([*entropy, begin])
        draw = single_pass.drawing(count, stream)
        noise = Noise(np.random.default_rng([*entropy, begin, 1]), count)
        with np.errstate(over="ignore", invalid="ignore"):
            evaluation = passes.FiniteNetworks(layers, width, 1, draw, noise)(x)
            derivatives = jacobians(evaluation)
            ntk = tangent_kernel(derivatives, derivatives)
            if derivatives[0].slot.is_output:
                last = [derivatives[0].at_initial_variances()]
                kernel = tangent_kernel(last, last)
            else:
                kernel = evaluation.units @ evaluation.units.mT / width
        if not (np.isfinite(ntk).all() and np.isfinite(kernel).all()):
            raise FloatingPointError
        return kernel, ntk

    try:
        kernels, ntks = zip(*threads.run(measure, range(0, networks, group)), strict=True)
    except FloatingPointError:
        raise OutOfRangeError("the networks overflow float64; lower depth or sigma_w") from None
    return FiniteKernels(np.concatenate(kernels), np.concatenate(ntks))
