"""Measure finite networks at a ladder of widths, and picture how their kernels reach the limit."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from nngp_core import Network, progress
from nngp_core.experiments import KernelErrors, kernel_errors
from nngp_dashboard.figures import convergence as draw
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.lesson import Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.work.cache import cached

T = TypeVar("T")

INPUTS = [-2.0, 0.5, 1.5]
NETWORKS = {1: 256, 4: 256, 16: 128, 64: 96, 256: 48, 1024: 24}
QUOTED = (64, 1024)
# Backpropagation makes a unit this many times dearer than in a forward pass on one input.
_COST = 30


def climb(
    depth: int, networks: Mapping[int, int], cost: int, measure: Callable[[int, int], T]
) -> dict[int, T]:
    """Return `measure(width, count)` for each width and its count in `networks`, as one job."""
    results = {}
    done = np.cumsum([0, *(width * count for width, count in networks.items())])
    with ensemble.turn(cost * depth * done[-1]):
        for index, (width, count) in enumerate(networks.items()):
            with progress.part(done[index] / done[-1], done[index + 1] / done[-1]):
                results[width] = measure(width, count)
    return results


def error_figure(network: Network, seed: int) -> Figure:
    """Picture the error of finite networks' own kernel and NTK against width, on log axes."""
    errors = _errors(network, seed)
    kernel, ntk = [e.kernel for e in errors.values()], [e.ntk for e in errors.values()]
    if max(error.value for error in (*kernel, *ntk)) < 1e-12:
        raise ValueError("these networks have the kernels of the limit exactly, at every width")
    return draw.errors(list(errors), kernel, ntk)


def error_readings(network: Network, seed: int) -> list[Reading]:
    """Return both errors at two widths, between which they should fall to a quarter."""
    narrow, wide = (_errors(network, seed)[width] for width in QUOTED)
    return [
        ensemble.reading(f"kernel at width {QUOTED[0]:,}", narrow.kernel),
        ensemble.reading(f"at {QUOTED[1]:,}", wide.kernel),
        ensemble.reading(f"NTK at {QUOTED[0]:,}", narrow.ntk),
        ensemble.reading(f"at {QUOTED[1]:,}", wide.ntk),
    ]


@cached(64)
def _errors(network: Network, seed: int) -> dict[int, KernelErrors]:
    def measure(width: int, networks: int) -> KernelErrors:
        return kernel_errors(network, INPUTS, width, networks, seed)

    return climb(network.depth, NETWORKS, _COST, measure)
