"""Measure finite networks at a ladder of widths, and picture how their kernels reach the limit."""

from collections.abc import Callable, Mapping
from typing import TypeVar

import numpy as np

from nngp_core import Network, progress
from nngp_core.experiments import KernelErrors, kernel_errors
from nngp_dashboard.cache import cached
from nngp_dashboard.figures import convergence as draw
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.lesson import Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.settings import SEED, Settings

T = TypeVar("T")

_INPUTS = [-2.0, 0.5, 1.5]
_NETWORKS = {1: 256, 4: 256, 16: 128, 64: 96, 256: 48, 1024: 24}
_QUOTED = (64, 1024)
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
    kernel, ntk = zip(*errors.values(), strict=True)
    if max(error.value for error in (*kernel, *ntk)) < 1e-12:
        raise ValueError("these networks have the kernels of the limit exactly, at every width")
    return draw.errors(list(errors), kernel, ntk)


def error_readings(network: Network, seed: int) -> list[Reading]:
    """Return both errors at two widths, between which they should fall to a quarter."""
    narrow, wide = (_errors(network, seed)[width] for width in _QUOTED)
    return [
        ensemble.reading(f"kernel at width {_QUOTED[0]:,}", narrow.kernel),
        ensemble.reading(f"at {_QUOTED[1]:,}", wide.kernel),
        ensemble.reading(f"NTK at {_QUOTED[0]:,}", narrow.ntk),
        ensemble.reading(f"at {_QUOTED[1]:,}", wide.ntk),
    ]


def error_snippet(settings: Settings) -> str:
    """Return Python that prints `error_readings`."""
    return f"""
{settings.imports("Network")}
from nngp_core.experiments import kernel_errors

net = {settings.network_code}
for width, networks in {[(width, _NETWORKS[width]) for width in _QUOTED]}:
    errors = kernel_errors(net, {_INPUTS}, width, networks, rng={settings[SEED]})
    print("kernel at width", width, errors.kernel.value)
    print("NTK at width", width, errors.ntk.value)
"""


@cached(64)
def _errors(network: Network, seed: int) -> dict[int, KernelErrors]:
    def measure(width: int, networks: int) -> KernelErrors:
        return kernel_errors(network, _INPUTS, width, networks, seed)

    return climb(network.depth, _NETWORKS, _COST, measure)
