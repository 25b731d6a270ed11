"""The pictures. Each shows the visitor's network and, where it has one, its twin."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeAlias, TypeVar

import numpy as np

from nngp_core.experiments import sample_mean
from nngp_core.stability import Backpropagation, Propagation
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Axis,
    Figure,
    Trace,
    axis,
    figure,
    heatmap,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.theme import APPROXIMATION, DATA, EXPERIMENT, GUIDE, THEORY
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Picture, Reading
from pages.architectures import inputs
from pages.architectures.lesson import SHIFT
from pages.architectures.stack import Design

#: Below this, 1 − correlation is lost in rounding.
FLOOR = 1e-12
_LEAST_VARIANCE = 1e-30
_GAP, _GRADIENT = "1 − correlation", "squared gradient"
_MAP_MARGIN = {"l": 44, "r": 8, "t": 10, "b": 44}

_Signal = TypeVar("_Signal", Propagation, Backpropagation)
#: Takes a number, or a row of them, from each network.
Quantity: TypeAlias = Callable[[_Signal], Array]


@dataclass(frozen=True)
class Passage(Generic[_Signal]):
    """One design's results. A twin, which differs from the visitor's in one way, has a `name`."""

    design: Design
    exact: _Signal
    name: str = ""
    real: _Signal | None = None
    width: int = 0


def variance(signal: Propagation) -> Array:
    """Return the first input's variance in each row."""
    return signal.variance[..., 0]


def gap(signal: Propagation) -> Array:
    """Return 1 − correlation in each row, averaged over all pairs."""
    n = signal.gap.shape[-1]
    return np.asarray(signal.gap.sum(axis=(-2, -1)) / (n * (n - 1)))


def likeness(signal: Propagation) -> Array:
    """Return the output's correlation between the first input and each input."""
    return signal.correlation[..., -1, 0, :]


def own_kernels(real: Propagation) -> Array:
    """Return the mean of f(x) f(x′) over the output units of each network."""
    sd = np.sqrt(real.variance[:, -1])
    return real.correlation[:, -1] * sd[:, :, None] * sd[:, None]


def depth(passages: Sequence[Passage[Propagation]]) -> Picture:
    """Picture two inputs on their way through the network."""
    figures = [
        _through(passages, variance, _LEAST_VARIANCE, "How large is the signal?", "variance"),
        _through(passages, gap, FLOOR, "How different are two inputs?", _GAP),
    ]
    return figures, [
        *_readings(passages[:1], "output variance", variance, -1),
        *_readings(passages, _GAP, gap, -1, FLOOR),
    ]


def gradients(passages: Sequence[Passage[Backpropagation]]) -> Picture:
    """Picture the gradient on its way back through the network."""

    def size(signal: Backpropagation) -> Array:
        return signal.squared_norm[..., 0]

    curve = _through(passages, size, _LEAST_VARIANCE, "How large is the gradient?", _GRADIENT)
    return [curve], list(_readings(passages, f"{_GRADIENT} in the first layer", size, 0))


def tokens(passages: Sequence[Passage[Propagation]]) -> Picture:
    """Picture the tokens of one input on their way, and at its end."""
    curve = _through(passages, gap, FLOOR, "How different are the tokens?", _GAP, of_tokens=True)
    places = np.arange(1, inputs.LENGTH + 1)
    maps = [
        figure(
            heatmap(places, places, passage.exact.correlation[-1], "correlation", span=(-1, 1)),
            title=passage.name.capitalize() or "At the end",
            x="token",
            y="token",
            grow=0.55,
            margin=_MAP_MARGIN,
        )
        for passage in passages
    ]
    return [curve, *maps], list(_readings(passages, f"mean {_GAP}", gap, -1, FLOOR))


def shifts(passages: Sequence[Passage[Propagation]], shift: int) -> Picture:
    """Picture a bump as it moves, and whether the network notices."""
    places, patterns = np.arange(float(inputs.LENGTH)), inputs.patterns()[..., 0]
    shown = figure(
        line(places + 1, patterns[-1], GUIDE, "notch", width=2),
        line(places + 1, patterns[0], DATA, "bump"),
        line(places + 1, patterns[shift], THEORY, f"shifted by {shift}"),
        title="The inputs",
        x="position",
        y="value",
        grow=0.7,
    )
    traces = [
        t for passage in passages for t in _traces(passage, places, lambda s: likeness(s)[..., :-1])
    ]
    notch = line(places[[0, -1]], [likeness(passages[0].exact)[-1]] * 2, GUIDE, "notch", width=2)
    alike = figure(
        *traces,
        notch,
        title="Correlation with the unshifted bump",
        x=axis("shift", dtick=1),
        y="correlation",
        shapes=[rule(x=shift)],
    )
    return [shown, picking(alike, x=SHIFT)], [
        *_readings(passages, f"correlation at shift {shift}", likeness, shift),
        Reading("with the notch", likeness(passages[0].exact)[-1]),
    ]


def kernel(exact: Array, own: Array | None, width: int, symbol: str) -> Picture:
    """Picture a kernel, that of one real network, and the mean of several along one row."""
    angles, across = np.array(inputs.ANGLES), inputs.ANGLES.index(90)
    both = exact if own is None else np.stack([exact, own[0]])
    reach = (min(float(both.min()), 0.0), float(both.max()))

    def degrees(title: str) -> Axis:
        return axis(title, tickvals=[0, 90, 180], ticksuffix="°")

    def square(title: str, z: Array, **more: float) -> Figure:
        colours = heatmap(angles, angles, z, symbol, reach=reach) | more
        return figure(colours, title=title, x=degrees("x"), y=degrees("x′"), grow=0.7)

    cut = [line(angles, exact[0], THEORY, "infinite width")]
    rounding = abs(exact[0, across]) < FLOOR * exact[0, 0]
    readings = [Reading(f"{symbol}(0°, 90°)", 0.0 if rounding else exact[0, across])]
    # The empty map keeps the place of the one that is coming.
    drawn = square(f"One network, width {width}", np.zeros_like(exact), opacity=0)
    if own is not None:
        mean = sample_mean(own[:, 0])
        name = f"{len(own)} networks"
        cut.append(points(angles, mean.value, EXPERIMENT, name, error=mean.standard_error))
        readings.append(Reading("measured", mean.value[across], mean.standard_error[across]))
        drawn = square(f"One network, width {width}", own[0])
    row = figure(*cut, title="The bottom row", x=degrees("x"), y=f"{symbol}(x, 0°)")
    return [square("Infinite width", exact), drawn, row], readings


def _through(
    passages: Sequence[Passage[_Signal]],
    quantity: Quantity[_Signal],
    floor: float,
    title: str,
    label: str,
    *,
    of_tokens: bool = False,
) -> Figure:
    def traces(passage: Passage[_Signal]) -> Iterator[Trace]:
        rows = passage.design.rows(of_tokens=of_tokens)
        kept = list(rows.values())
        return _traces(passage, list(rows), lambda s: np.maximum(quantity(s)[..., kept], floor))

    blocks = passages[0].design.blocks
    step = 1 if blocks <= 8 else 2 if blocks <= 16 else 4
    ticks: list[int] = list(range(0, blocks + 2 - step, step))
    x = axis("after block", tickvals=[*ticks, blocks + 1], ticktext=[*map(str, ticks), "last"])
    drawn = [trace for passage in passages for trace in traces(passage)]
    return figure(*drawn, title=title, x=x, y=axis(label, log=True))


def _traces(
    passage: Passage[_Signal], x: Sequence[int] | Array, quantity: Quantity[_Signal]
) -> Iterator[Trace]:
    role = APPROXIMATION if passage.name else THEORY
    # A line through one point would not be seen.
    mode = "lines" if len(x) > 1 else "markers"
    yield line(x, quantity(passage.exact), role, passage.name or "infinite width", mode=mode)
    if passage.real is not None:
        mean = sample_mean(quantity(passage.real))
        name = f"width {passage.width}, {passage.name}".removesuffix(", ")
        dots = points(x, mean.value, EXPERIMENT, name, size=7, error=mean.standard_error)
        yield unlisted(dots) if passage.name else dots


def _readings(
    passages: Sequence[Passage[_Signal]],
    label: str,
    quantity: Quantity[_Signal],
    index: int,
    floor: float = -np.inf,
) -> Iterator[Reading]:
    def reading(name: str, value: float, error: float | None = None) -> Reading:
        if value < floor:
            return Reading(name, "under 10<sup>−12</sup>")
        # Networks that agree but for rounding have no error worth printing.
        return Reading(name, value, error if error and error > FLOOR * abs(value) else None)

    for passage in passages:
        yield reading(passage.name or label, quantity(passage.exact)[index])
        if passage.real is not None and not passage.name:
            mean = sample_mean(quantity(passage.real)[:, index])
            yield reading("measured", float(mean.value), float(mean.standard_error))
