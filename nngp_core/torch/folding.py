"""Fold constant factors, gains and offsets into the layers beside them, as one would by hand."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple, TypeVar

from nngp_core.layers import (
    AveragePool,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePool,
    Residual,
    Scale,
)
from nngp_core.layers.layer import Layer

Weighted = TypeVar("Weighted", bound=Dense | Conv)

_AVERAGES = AveragePool | GlobalAveragePool | Flatten


class Placed(NamedTuple):
    """A layer, what the user wrote for it, and the same for the layers in its `branches`."""

    layer: Layer
    where: str
    branches: tuple[list[Placed], ...] = ()


def folded(path: Sequence[Placed]) -> list[Placed]:
    """Return a path with the same kernels, and fewer layers."""
    kept: list[Placed] = []
    for placed in path:
        layer, last = placed.layer, kept[-1].layer if kept else None
        if isinstance(layer, Scale) and isinstance(last, Scale):
            layer = Scale(layer.factor * last.factor)
            kept.pop()
        if isinstance(layer, Scale) and math.isclose(layer.factor, 1, rel_tol=1e-12):
            continue
        if isinstance(last, Dense | Conv) and (merged := _with_later(last, layer)):
            kept[-1] = kept[-1]._replace(layer=merged)
            continue
        if isinstance(layer, Dense | Conv):
            layer = _with_earlier(_with(layer, layer.sigma_w, layer.sigma_b, *_rates(layer)), kept)
        kept.append(placed._replace(layer=layer))
    return kept


def _with_later(layer: Weighted, later: Layer) -> Weighted | None:
    """Return the layer with a factor or a bias that follows it, or None if it is neither."""
    weight_rate, bias_rate = _rates(layer)
    if isinstance(later, Scale):
        c = later.factor
        return _with(
            layer, c * layer.sigma_w, c * layer.sigma_b, c**2 * weight_rate, c**2 * bias_rate
        )
    if (added := _added(later)) and not added.weight_rate:
        sigma_b = math.hypot(layer.sigma_b, added.sigma_b)
        return _with(layer, layer.sigma_w, sigma_b, weight_rate, bias_rate + _rates(added)[1])
    return None


def _with_earlier(layer: Weighted, kept: list[Placed]) -> Weighted:
    """Return the layer with the factors, gains and offsets before it, which leave `kept`."""
    # An offset is not the same at every input of the layer once some of them are zeros.
    whole = isinstance(layer, Dense) or layer.padding in ("valid", "circular")
    for place in reversed(range(len(kept))):
        earlier, (weight_rate, bias_rate) = kept[place].layer, _rates(layer)
        sigma_w, sigma_b, added = layer.sigma_w, layer.sigma_b, _added(earlier)
        if isinstance(earlier, Scale):
            c = earlier.factor
            layer = _with(layer, c * sigma_w, sigma_b, c**2 * weight_rate, bias_rate)
        elif added and not added.sigma_b and (whole or not added.bias_rate):
            gain, offset = (sigma_w**2 * rate for rate in _rates(added))
            layer = _with(layer, sigma_w, sigma_b, weight_rate + gain, bias_rate + offset)
        elif isinstance(earlier, _AVERAGES | Dropout):
            whole = whole and not isinstance(earlier, Dropout)
            continue
        else:
            break
        del kept[place]
    return layer


def _added(layer: Layer) -> Dense | None:
    """Return the branch of a block that adds only a bias, or weights that start at 0."""
    match layer:
        case Residual(branch=(Dense(sigma_w=0.0) as dense,), shortcut=()):
            return dense
    return None


def _rates(layer: Dense | Conv) -> tuple[float, float]:
    return layer.weight_rate or 0.0, layer.bias_rate or 0.0


def _with(layer: Weighted, *values: float) -> Weighted:
    """Return the layer with these σs and rates, less the digits that are rounding error."""
    sigma_w, sigma_b, weight_rate, bias_rate = (float(f"{value:.13g}") for value in values)
    return replace(
        layer, sigma_w=sigma_w, sigma_b=sigma_b, weight_rate=weight_rate, bias_rate=bias_rate
    )
