"""Time stacks of layers beside Neural Tangents: `python -m benchmarks.layers [NAME…]`.

Each side runs in a process of its own, on the same Gaussian inputs, in float64, after compiling.
"""

import json
import sys

import numpy as np

from benchmarks import measure
from nngp_core.layers import (
    Attention,
    AveragePool,
    Concat,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePool,
    LayerNorm,
    Product,
    Residual,
    Sequential,
)

dense, conv, pool = Dense(1.4, 0.1), Conv(1.4, 0.1), AveragePool(2)
block = Residual(LayerNorm(), Attention()), Residual(LayerNorm(), dense, "gelu", dense)
# PyTorch's parametrisation, for layers of 8 units.
standard = Dense(1.4, 0.1, weight_rate=8, bias_rate=1)
# The layers before the dense output, and the shape of the inputs.
CASES = {
    "residual": ([dense, *[Residual("relu", dense)] * 10, "relu"], (4000, 8)),
    "Myrtle-5": ([conv, "relu", *[conv, "relu", pool] * 3, pool, pool, Flatten()], (8, 32, 32, 3)),
    "transformer": ([dense, *block * 2, LayerNorm(), GlobalAveragePool()], (200, 16, 8)),
    "dropout": ([dense, "relu", Dropout(0.25)] * 5, (2000, 8)),
    "concat": ([Concat([dense, "relu"], [dense, "erf"])] * 5, (2000, 8)),
    "product": ([Product([dense, "erf"], [dense])] * 5, (2000, 8)),
    "rates (NTK)": ([standard, "relu"] * 5, (2000, 8)),
}


def ours(name: str) -> dict[str, object]:
    """Measure one case in this process."""
    layers, shape = CASES[name]
    network, x = Sequential(*layers, dense), np.random.default_rng(0).normal(size=shape)
    kernel = network.ntk if "NTK" in name else network.kernel
    return measure.kernel_cost(lambda: kernel(x), repeats=5)


def row(name: str) -> list[str]:
    """Measure both sides of one case."""
    shape = CASES[name][1]
    own = measure.isolated("benchmarks.layers", "--ours", name)
    peer = measure.neural_tangents("benchmarks.peers.layers", name, *shape)
    return [name, " × ".join(map(str, shape)), *measure.compare_kernels(own, peer)]


if __name__ == "__main__":
    if sys.argv[1:2] == ["--ours"]:
        print(json.dumps(ours(sys.argv[2])))
    else:
        measure.print_table(
            ["network", "inputs", "here", "Neural Tangents", "faster", "difference"],
            map(row, sys.argv[1:] or CASES),
        )
