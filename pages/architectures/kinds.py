"""The layers on offer, by their names in a link, and the bounds of their settings."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nngp_core import ACTIVATIONS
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
)
from nngp_dashboard.page.controls import Choice, Control, Slider, evenly
from nngp_dashboard.page.settings import ACTIVATION


class Kind(NamedTuple):
    """A kind of layer. `make` takes a value for each of the `fields`, by its name."""

    label: str
    make: Callable[..., Any]
    #: Links give the values in this order and leave out defaults, so neither may ever change.
    fields: tuple[Control[Any], ...] = ()


_SCALES = (
    Slider("sigma_w", "σ<sub>ω</sub>", 1.0, evenly(0, 4, 0.05)),
    Slider("sigma_b", "σ<sub>β</sub>", 0.0, evenly(0, 3, 0.05)),
)
_FILTER = (
    Slider("filter_size", "filter", 3, (1, 2, 3, 4, 5)),
    Choice("padding", "padding", "circular", {"circular": "circular", "same": "zeros"}),
)
_SHARPNESS = Slider("sharpness", "sharpness", 1.0, evenly(0, 20, 0.25))
_RATES = tuple(
    Choice(name, label, "usual", {"usual": "σ²", "0": "frozen", "1": "1", "10": "10"})
    for name, label in (("weight_rate", "weights' rate"), ("bias_rate", "biases' rate"))
)
_INNER = Choice("inner", "φ", "relu", {n: ACTIVATION.options[n] for n in ("relu", "gelu", "erf")})


def _with_rates(kind: Callable[..., Dense | Conv]) -> Callable[..., Dense | Conv]:
    def make(**values: Any) -> Dense | Conv:
        rates = {rate.name: values[rate.name] for rate in _RATES}
        return kind(**values | {n: None if r == "usual" else float(r) for n, r in rates.items()})

    return make


def _gate(inner: str, **scales: float) -> Product:
    return Product([Dense(**scales), inner], [Dense(**scales)])


def _concat(inner: str, **scales: float) -> Concat:
    return Concat([], [Dense(**scales), inner])


def _activation(name: str) -> Kind:
    return Kind(ACTIVATION.options[name], lambda: name)


KINDS = {
    "dense": Kind("Dense", _with_rates(Dense), (*_SCALES, *_RATES)),
    "conv": Kind("Conv", _with_rates(Conv), (*_SCALES, *_FILTER, *_RATES)),
    "attention": Kind("Attention", Attention, (*_SCALES, _SHARPNESS)),
    "gate": Kind("Product", _gate, (*_SCALES, _INNER)),
    "concat": Kind("Concat", _concat, (*_SCALES, _INNER)),
    "dropout": Kind("Dropout", Dropout, (Slider("rate", "rate", 0.2, evenly(0, 0.9, 0.05)),)),
    "norm": Kind("LayerNorm", LayerNorm),
    "pool": Kind("AveragePool", AveragePool, (Slider("size", "size", 2, (2, 3, 4)),)),
    "average": Kind("GlobalAveragePool", GlobalAveragePool),
    "flatten": Kind("Flatten", Flatten),
} | {name: _activation(name) for name in ACTIVATIONS}

WEIGHTED = ("dense", "conv", "attention", "gate", "concat")
#: After one of these, the positions are no longer the input's.
JOINING = ("pool", "average", "flatten")
