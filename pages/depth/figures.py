"""The plane of (σ_ω², σ_β²), and what happens layer by layer at one point of it."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from nngp_core.typing import Array
from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import (
    Axis,
    Figure,
    Trace,
    awaiting,
    axis,
    curves,
    drawing,
    figure,
    heatmap,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.theme import DATA, EXPERIMENT, GUIDE, THEORY

Point = tuple[float, float]

_WEIGHT, _BIAS = "σ<sub>ω</sub><sup>2</sup>", "σ<sub>β</sub><sup>2</sup>"
_HE, _WIDE = (2.0, 0.0), 1.6
_ANGLE = axis("angle between the inputs", (0, 180), dtick=45, ticksuffix="°")
# A log axis shows nothing beyond e to the ± this power.
_LOG_REACH = 600.0
# A squared gradient that changes by more than e to this power, a hundredfold, is called lost.
_LOG_LARGE = 4.6


class Plane(NamedTuple):
    """What the theory says over a rectangle of (σ_ω², σ_β²) that starts at the origin."""

    corner: Point
    #: χ₁ at the centres of equal cells, a row for each σ_β².
    chi: Array
    #: Rows of (σ_ω², σ_β²) along the critical line; NaN in both where it has a gap.
    critical: Array
    #: The name of each region, and where to write it.
    regions: Mapping[str, Point]


def centres(length: float, cells: int) -> Array:
    """Return the centres of equal cells that cover 0 to `length`."""
    return (np.arange(cells) + 0.5) * length / cells


def phase_diagram(plane: Plane, here: Point) -> Figure:
    """Picture ln χ₁, with the regions named."""
    growth = np.log(np.clip(plane.chi, np.exp(-_LOG_REACH), np.exp(_LOG_REACH)))
    colours = heatmap(*_cells(plane, growth.shape), growth, "ln χ₁", span=(-2, 2))
    return _on_plane(colours, plane, here, "Phase diagram: ln χ₁")


def accuracy_map(plane: Plane, percent: Array, rows: int, here: Point) -> Figure:
    """Picture the rows of accuracies measured so far, out of `rows`, under the critical line."""
    weights, biases = _cells(plane, (rows, percent.shape[1]))
    colours = heatmap(weights, biases[: len(percent)], percent, "accuracy", span=(0, 100))
    # Plotly takes the height of a lone row to be 1, unless it is given by a step.
    colours |= {"zsmooth": False} if len(percent) > 1 else {"y": np.array([0, 2 * biases[0]])}
    return _on_plane(colours, plane, here, "Measured accuracy, %")


def accuracy_slice(
    plane: Plane, percent: Array, bias: float, critical: float | None, here: Point
) -> Figure:
    """Picture the accuracy along the chosen σ_β², and at the chosen σ_ω²."""
    weights = centres(plane.corner[0], len(percent))
    return figure(
        drawing(line(weights, percent, EXPERIMENT, width=2)),
        points(weights, percent, EXPERIMENT, f"at {_BIAS} = {bias:.3g}", size=11),
        points([here[0]], [here[1]], DATA, "chosen", size=15),
        title="Across the line",
        x=axis(f"weight variance {_WEIGHT}", (0, plane.corner[0])),
        y=axis("accuracy, %", (0, 102)),
        shapes=[] if critical is None else [rule(x=critical, role=THEORY)],
    )


def places_beside(view: str) -> list[Figure]:
    """Return empty axes for a view's other figures. Without them the diagram would change size."""
    layer, correlation = axis("layer"), axis("correlation c")
    empty = {
        "layers": [
            figure(title="Variance", x=layer, y=axis("variance q", log=True)),
            figure(title="Correlation", x=layer, y=correlation),
        ],
        "gradients": [
            figure(title="The gradient", x=layer, y=axis("squared gradient", log=True), grow=_WIDE)
        ],
        "flattening": [
            figure(title="Correlation by angle", x=_ANGLE, y=correlation),
            figure(title="Correlation, layer by layer", x=_ANGLE, y=layer, square=True),
        ],
    }
    return [*map(awaiting, empty[view])]


def variance_by_layer(exact: Array, real: Array, name: str, limit: float) -> Figure:
    """Picture log variances, (layers,) and (networks, layers), for as long as they fit an axis."""
    layers, shown = np.arange(len(exact)), np.abs(exact) < _LOG_REACH
    return figure(
        _on_log_axis(real, name),
        line(layers[shown], np.exp(exact[shown]), THEORY, "infinite width"),
        title="Variance " + (f"tends to {limit:.3g}" if limit < np.inf else "grows without bound"),
        x=_layer_axis(layers[-1]),
        y=axis("variance q", log=True),
        shapes=[rule(y=limit)] if 0 < limit < np.inf else [],
    )


def gradient_by_layer(exact: Array, real: Array | None, name: str) -> Figure:
    """Picture the logs of squared gradients, (layers,) and (networks, layers), likewise."""
    layers, shown = np.arange(len(exact)), np.abs(exact) < _LOG_REACH
    verdict = "vanishes" if exact[0] < -_LOG_LARGE else "explodes" if exact[0] > _LOG_LARGE else ""
    return figure(
        *([] if real is None else [_on_log_axis(real, name)]),
        line(layers[shown], np.exp(exact[shown]), THEORY, "infinite width"),
        title=f"The gradient {verdict or 'survives'} on its way back",
        x=_layer_axis(layers[-1]),
        y=axis("squared gradient", log=True),
        shapes=[rule(y=1)],
        grow=_WIDE,
    )


def correlation_by_layer(exact: Array, real: Array, limit: float | None) -> Figure:
    """Picture the correlations of two pairs: (2, layers) and (curves, layers)."""
    layers = np.arange(exact.shape[1])
    near = line(layers, exact[0], THEORY, "near twins")
    far = line(layers, exact[1], THEORY, "unrelated inputs")
    far["line"] |= {"dash": "dash"}
    return figure(
        unlisted(curves(layers[: real.shape[1]], real, EXPERIMENT, "real pair", opacity=0.5)),
        near,
        far,
        title="Correlation",
        x=_layer_axis(layers[-1]),
        y=axis("correlation c", (min(-0.1, real.min()), 1.05)),
        shapes=[] if limit is None else [rule(y=limit)],
    )


def correlation_by_angle(degrees: Array, depths: Sequence[int], correlations: Array) -> Figure:
    """Picture the correlation of two inputs against their angle, bolder with depth."""
    traces = [line(degrees, np.cos(np.radians(degrees)), GUIDE, "inputs", width=2)]
    for behind, (depth, values) in enumerate(zip(depths[::-1], correlations[::-1], strict=True)):
        trace = line(degrees, values, THEORY, f"L = {depth}", width=2 if behind else 4)
        trace["line"] |= {"dash": ("solid", "dash", "dot")[behind]}
        traces.insert(1, trace)
    return figure(
        *traces,
        title="Correlation by angle",
        x=_ANGLE,
        y=axis("correlation c", (-1.05, 1.05)),
    )


def correlation_map(degrees: Array, layers: Array, correlations: Array) -> Figure:
    """Picture the correlation against the angle, with a row for each of `layers`."""
    colours = heatmap(degrees, layers, correlations, "correlation", span=(-1, 1), zsmooth=False)
    return figure(colours, title="Correlation, layer by layer", x=_ANGLE, y=_layer_axis(layers[-1]))


def _on_plane(colours: Trace, plane: Plane, here: Point, title: str) -> Figure:
    traces = [colours]
    if len(plane.critical):
        weights, biases = plane.critical.T
        halo = {"line": {"color": theme.BACKGROUND, "width": 6}}
        traces += [
            drawing(line(weights, biases, THEORY) | halo),
            line(weights, biases, THEORY, "critical line"),
        ]
    he = points([_HE[0]], [_HE[1]], theme.TANGENT, "He init", size=20, cliponaxis=False)
    return figure(
        *traces,
        he,
        points([here[0]], [here[1]], DATA, "chosen", size=13, cliponaxis=False),
        title=title,
        x=axis(f"weight variance {_WEIGHT}", (0, plane.corner[0])),
        y=axis(f"bias variance {_BIAS}", (0, plane.corner[1])),
        annotations=[_label(name, place) for name, place in plane.regions.items()],
        grow=1.2,
    )


def _layer_axis(depth: int) -> Axis:
    return axis("layer", (0, depth)) | ({"dtick": 1} if depth < 8 else {})


def _cells(plane: Plane, shape: tuple[int, ...]) -> tuple[Array, Array]:
    return centres(plane.corner[0], shape[1]), centres(plane.corner[1], shape[0])


def _label(text: str, place: Point) -> dict[str, object]:
    style = {"showarrow": False, "bgcolor": theme.BACKGROUND, "opacity": 0.9, "borderpad": 2}
    return {"text": text, "x": place[0], "y": place[1], **style}


def _on_log_axis(logs: Array, name: str) -> Trace:
    """Return real networks' curves over the layers, with the pen lifted where no axis reaches."""
    shown = np.abs(logs) < _LOG_REACH
    layers = np.where(shown, np.arange(logs.shape[1]), np.nan)
    return curves(layers, np.exp(np.where(shown, logs, np.nan)), EXPERIMENT, name, opacity=0.5)
