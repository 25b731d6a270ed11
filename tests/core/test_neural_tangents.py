"""The same numbers as Neural Tangents, whose values `benchmarks/peers/reference_values.py` made."""

import json
from pathlib import Path

import numpy as np
import pytest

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
from tests.core.oracles import scaled_error

CASES = json.loads(Path(__file__).with_name("neural_tangents.json").read_text("utf-8"))["cases"]
DENSE, CONV = Dense(1.3, 0.2), Conv(1.3, 0.2)
MODELS = {
    "activations": [(DENSE, phi) for phi in ("relu", "leaky_relu", "abs", "erf", "gelu", "sin")],
    "no biases": [Dense(1.3, 0), "erf", Dense(1.3, 0), "relu"],
    "standard": [Dense(1.3, 0.2, 4, 1), "relu", Dense(1.3, 0.2, 7, 1), "erf"],
    "dropout": [DENSE, "relu", Dropout(0.25), DENSE, "erf"],
    "gate": [Product([DENSE, "erf"], [DENSE])],
    "concat": [Concat([DENSE, "relu"], [DENSE, "erf"])],
    "flattened": [CONV, "relu", Conv(1.3, 0.2, stride=2, padding="circular"), "erf", Flatten()],
    "pooled": [CONV, "relu", AveragePool(2), CONV, "erf", GlobalAveragePool()],
    "transformer": [DENSE, Residual(LayerNorm(), Attention()), GlobalAveragePool()],
}


@pytest.mark.parametrize("name", CASES)
@pytest.mark.parametrize("view", ["kernel", "ntk"])
def test_the_numbers_are_those_of_neural_tangents(name, view):
    shape = CASES[name]["shape"]
    x = np.sin(np.arange(3.0 * np.prod(shape)) ** 2).reshape(3, *shape)
    found = getattr(Sequential(MODELS[name], DENSE), view)(x)
    # Its arccos loses half the digits of a correlation of 1, which its NTK feels.
    assert scaled_error(found, np.array(CASES[name][view])) < (1e-7 if view == "ntk" else 1e-12)
