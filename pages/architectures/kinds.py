"""The layers on offer, by their names in a link, and the bounds of their settings."""

from collections.abc import Callable
from typing import Any, NamedTuple

from nngp_core import ACTIVATIONS
from nngp_core.layers import (
    Attention,
    AveragePool,
    Conv,
    Dense,
    Flatten,
    GlobalAveragePool,
    LayerNorm,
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


def _activation(name: str) -> Kind:
    return Kind(ACTIVATION.options[name], lambda: name)


KINDS = {
    "dense": Kind("Dense", Dense, _SCALES),
    "conv": Kind("Conv", Conv, (*_SCALES, *_FILTER)),
    "attention": Kind("Attention", Attention, (*_SCALES, _SHARPNESS)),
    "norm": Kind("LayerNorm", LayerNorm),
    "pool": Kind("AveragePool", AveragePool, (Slider("size", "size", 2, (2, 3, 4)),)),
    "average": Kind("GlobalAveragePool", GlobalAveragePool),
    "flatten": Kind("Flatten", Flatten),
} | {name: _activation(name) for name in ACTIVATIONS}

WEIGHTED = ("dense", "conv", "attention")
#: After one of these, the positions are no longer the input's.
JOINING = ("pool", "average", "flatten")
