"""Print the values of Neural Tangents that `tests/core/test_neural_tangents.py` compares with.

$NT_PYTHON -m benchmarks.peers.reference_values > tests/core/neural_tangents.json
"""

import json

import jax
import numpy as np

jax.config.update("jax_enable_x64", True)

import neural_tangents  # noqa: E402  (it reads the setting above)
from neural_tangents import stax  # noqa: E402


def branches(join, *paths):
    return stax.serial(
        stax.FanOut(len(paths)), stax.parallel(*(stax.serial(*path) for path in paths)), join
    )


def models():
    """Return each model's layers before the dense output, and the shape of one input."""
    dense, relu, erf, same = stax.Dense(7, 1.3, 0.2), stax.Relu(), stax.Erf(), stax.Identity()
    conv = stax.Conv(7, (3, 3), padding="SAME", W_std=1.3, b_std=0.2)
    strided = stax.Conv(7, (3, 3), (2, 2), "CIRCULAR", W_std=1.3, b_std=0.2)
    attention = stax.GlobalSelfAttention(7, 1, 1, 1, linear_scaling=True, b_std=0.0)
    standard = stax.Dense(7, 1.3, 0.2, parameterization="standard")
    kinds = [relu, stax.LeakyRelu(0.1), stax.Abs(), erf, stax.Gelu(), stax.Sin()]
    return {
        "activations": ([layer for phi in kinds for layer in (dense, phi)], (4,)),
        "no biases": ([stax.Dense(7, 1.3), erf, stax.Dense(7, 1.3), relu], (4,)),
        "standard": ([standard, relu, standard, erf], (4,)),
        "dropout": ([dense, relu, stax.Dropout(0.75), dense, erf], (4,)),
        "gate": ([branches(stax.FanInProd(), [dense, erf], [dense])], (4,)),
        "concat": ([branches(stax.FanInConcat(), [dense, relu], [dense, erf])], (4,)),
        "flattened": ([conv, relu, strided, erf, stax.Flatten()], (4, 5, 2)),
        "pooled": (
            [conv, relu, stax.AvgPool((2, 2), (2, 2)), conv, erf, stax.GlobalAvgPool()],
            (4, 6, 2),
        ),
        "transformer": (
            [
                dense,
                branches(stax.FanInSum(), [stax.LayerNorm(eps=0.0), attention], [same]),
                stax.GlobalAvgPool(),
            ],
            (5, 3),
        ),
    }


def main() -> None:
    cases = {}
    for name, (layers, shape) in models().items():
        x = np.sin(np.arange(3.0 * np.prod(shape)) ** 2).reshape(3, *shape)
        found = stax.serial(*layers, stax.Dense(1, 1.3, 0.2))[2](x, None, ("nngp", "ntk"))
        cases[name] = {"shape": shape, "kernel": found.nngp.tolist(), "ntk": found.ntk.tolist()}
    source = f"Neural Tangents {neural_tangents.__version__}, float64"
    rows = ",\n".join(f"  {json.dumps(name)}: {json.dumps(case)}" for name, case in cases.items())
    print(f'{{"source": "{source}", "cases": {{\n{rows}\n}}}}')


if __name__ == "__main__":
    main()
