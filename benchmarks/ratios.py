"""Costs that should stay near another's: `python -m benchmarks.ratios`. The two take turns."""

import math
from collections.abc import Callable, Iterator
from functools import partial

import numpy as np

from benchmarks import measure
from benchmarks.kernel import SIGMA_B, SIGMA_W, inputs
from benchmarks.layers import CASES, dense
from nngp_core import GaussianProcess, Network
from nngp_core.layers import Sequential

Work = Callable[[], object]


def comparisons() -> Iterator[tuple[str, Work, str, Work]]:
    """Yield two pieces of work, each after its name."""
    network = Network(10, "relu", SIGMA_W, SIGMA_B)

    layers, shape = CASES["Myrtle-5"]
    images = np.random.default_rng(0).normal(size=shape)
    # Each pair of images has (side²)² pairs of pixels at each of the four activations.
    steps = math.comb(len(images) + 1, 2) * sum(side**4 for side in (32, 32, 16, 8))
    n = math.isqrt(2 * steps // network.depth)
    yield (
        f"Myrtle-5, {len(images)} images",
        partial(Sequential(*layers, dense).kernel, images),
        f"dense ReLU with as many activation steps, {n:,} points",
        partial(network.kernel, inputs(n, 8)),
    )

    x = inputs(1000, 8)
    first, second = (
        partial(GaussianProcess(net.kernel, 0.01).condition(x, x[:, 0]).mean_gradient, x + 0.1)
        for net in (network.layers, network)
    )
    yield "`mean_gradient` of `net.layers`, 1,000 points", first, "that of `net`", second

    first, second = (partial(net.kernel, inputs(200, 1)) for net in (network.layers, network))
    yield "100 kernels of 200 points, by tiles", _often(first), "by `small_kernel`", _often(second)


def _often(work: Work) -> Work:
    return lambda: all(work() is not None for _ in range(100))


def rows() -> Iterator[list[str]]:
    """Measure each comparison."""
    for name, work, other_name, other in comparisons():
        own, theirs = measure.in_turn([work, other], 5)
        yield [name, f"{own:.3g} s", other_name, f"{theirs:.3g} s", f"{own / theirs:.2f}"]


if __name__ == "__main__":
    measure.print_table(["Work", "Time", "Beside", "Time", "Ratio"], rows())
