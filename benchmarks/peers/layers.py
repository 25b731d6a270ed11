"""Neural Tangents' time for one of the architectures of `benchmarks.layers`: NAME SHAPE…"""

import json
import sys

import jax
import numpy as np

from benchmarks import measure

jax.config.update("jax_enable_x64", True)

from neural_tangents import stax  # noqa: E402  (it reads the setting above)

SCALES = {"W_std": 1.4, "b_std": 0.1}


def joined(join, first, second):
    paths = stax.parallel(stax.serial(*first), stax.serial(*second))
    return stax.serial(stax.FanOut(2), paths, join)


def residual(*branch):
    return joined(stax.FanInSum(), branch, [stax.Identity()])


def main() -> None:
    dense, relu = stax.Dense(1, **SCALES), stax.Relu()
    conv, pool = stax.Conv(1, (3, 3), padding="SAME", **SCALES), stax.AvgPool((2, 2), (2, 2))
    attention = stax.GlobalSelfAttention(1, 1, 1, 1, linear_scaling=True, b_std=0.0)
    block = [
        residual(stax.LayerNorm(), attention),
        residual(stax.LayerNorm(), dense, stax.Gelu(), dense),
    ]
    layers = {
        "residual": [dense, *[residual(relu, dense)] * 10, relu],
        "Myrtle-5": [conv, relu, *[conv, relu, pool] * 3, pool, pool, stax.Flatten()],
        "transformer": [dense, *block * 2, stax.LayerNorm(), stax.GlobalAvgPool()],
        "dropout": [dense, relu, stax.Dropout(0.75)] * 5,
        "concat": [joined(stax.FanInConcat(), [dense, relu], [dense, stax.Erf()])] * 5,
        "product": [joined(stax.FanInProd(), [dense, stax.Erf()], [dense])] * 5,
        "rates (NTK)": [stax.Dense(8, **SCALES, parameterization="standard"), relu] * 5,
    }[sys.argv[1]]
    kernel_fn = stax.serial(*layers, dense)[2]
    kernel = jax.jit(lambda x: kernel_fn(x, None, "ntk" if "NTK" in sys.argv[1] else "nngp"))
    x = jax.numpy.asarray(np.random.default_rng(0).normal(size=[*map(int, sys.argv[2:])]))
    print(json.dumps(measure.kernel_cost(lambda: kernel(x).block_until_ready(), repeats=1)))


if __name__ == "__main__":
    main()
