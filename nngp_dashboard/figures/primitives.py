"""Traces, axes and figures, as the dictionaries that Plotly reads.

`plotly.graph_objects` would spend longer validating a figure than the core spends computing it;
the tests validate instead. There are no subplots: a `Scene` lays figures side by side.
Keyword arguments that a trace does not name are Plotly's own, and replace the defaults.
"""

from collections.abc import Sequence
from typing import Any, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from nngp_dashboard.figures import theme
from nngp_dashboard.figures.theme import Role

Trace: TypeAlias = dict[str, Any]
Axis: TypeAlias = dict[str, Any]
Span: TypeAlias = tuple[float, float]


class Figure(TypedDict):
    """A Plotly figure. `layout["meta"]` holds what only this dashboard's chart reads."""

    data: list[Trace]
    layout: dict[str, Any]


def figure(
    *traces: Trace,
    title: str,
    x: str | Axis,
    y: str | Axis,
    square: bool = False,
    grow: float = 1.0,
    **layout: object,
) -> Figure:
    """Return a figure. `grow` is its share of a row; a figure with a heatmap is always square."""
    square = square or any(trace["type"] == "heatmap" for trace in traces)
    return {
        "data": list(traces),
        "layout": {
            "title": {"text": title},
            "xaxis": axis(x) if isinstance(x, str) else x,
            "yaxis": axis(y) if isinstance(y, str) else y,
            "meta": {"square": square, "grow": grow},
            **layout,
        },
    }


def awaiting(empty: Figure) -> Figure:
    """Mark a figure as the place of an experiment to come. Until then the last one stays there."""
    meta = empty["layout"]["meta"] | {"awaiting": True}
    return {**empty, "layout": empty["layout"] | {"meta": meta}}


def axis(title: str, span: Span | None = None, *, log: bool = False, **more: object) -> Axis:
    """Return an axis. Without a `span`, it holds still until the picture leaves it or dwindles."""
    fixed = {} if span is None else {"range": (np.log10(span) if log else np.array(span)).tolist()}
    return {"title": {"text": title}, "type": "log" if log else "linear", **fixed, **more}


def untitled(given: Axis) -> Axis:
    """Return the axis with its title out of sight, where it still serves hover and CSV."""
    return given | {"title": given["title"] | {"font": {"size": 1, "color": "rgba(0,0,0,0)"}}}


def line(
    x: ArrayLike, y: ArrayLike, role: Role, name: str = "", *, width: float = 3, **more: object
) -> Trace:
    """Return a curve. A trace with a name appears in the legend."""
    style = {"color": role.colour, "dash": role.dash, "width": width}
    return _scatter(x, y, name, mode="lines", line=style) | more


def curves(
    x: ArrayLike, rows: ArrayLike, role: Role, name: str = "", *, opacity: float = 0.55
) -> Trace:
    """Return a thin curve for each row, as one trace: every trace slows the browser."""
    ys = np.atleast_2d(rows)
    xs = np.broadcast_to(x, ys.shape)
    # Plotly lifts the pen where x is not a number.
    lift = np.full((len(ys), 1), np.nan)
    style = {"color": _faded(role, opacity), "width": 1.3}
    joined = np.hstack([xs, lift]).ravel(), np.hstack([ys, lift]).ravel()
    return _scatter(*joined, name, mode="lines", line=style, hoverinfo="skip")


def band(
    x: ArrayLike,
    low: ArrayLike,
    high: ArrayLike,
    role: Role,
    name: str = "",
    *,
    opacity: float = 0.2,
    edged: bool = False,
) -> Trace:
    """Return the region between two curves; `edged` outlines it, to tell two bands apart."""
    outline = np.append(x, np.flip(x)), np.append(high, np.flip(low))
    edge = {"color": _faded(role, 0.8), "width": 1.2 if edged else 0, "dash": "dash"}
    fill = {"fill": "toself", "fillcolor": _faded(role, opacity)}
    return _scatter(
        *outline, name, mode="lines", line=edge, hoverinfo="skip", meta={"band": True}, **fill
    )


def points(
    x: ArrayLike,
    y: ArrayLike,
    role: Role,
    name: str = "",
    *,
    size: float = 9,
    opacity: float = 1.0,
    error: ArrayLike | None = None,
    **more: object,
) -> Trace:
    """Return markers, with vertical bars of ±`error` if it is given."""
    rim = {"color": theme.BACKGROUND, "width": 1.5 if size >= 8 else 0}
    marker = {"color": _faded(role, opacity), "symbol": role.symbol, "size": size, "line": rim}
    trace = _scatter(x, y, name, mode="markers", marker=marker)
    if error is not None:
        trace["error_y"] = {"array": np.asarray(error), "color": role.colour, "width": 3}
    return trace | more


def scattered(rows: ArrayLike, role: Role, name: str, *, size: float, opacity: float = 1) -> Trace:
    """Return markers at the first two columns of the rows."""
    table = np.asarray(rows)
    return points(table[:, 0], table[:, 1], role, name, size=size, opacity=opacity)


def bars(
    x: ArrayLike, y: ArrayLike, role: Role, name: str = "", *, opacity: float = 0.6, **more: object
) -> Trace:
    """Return bars centred on `x`."""
    return _scatter(x, y, name, type="bar", marker={"color": _faded(role, opacity)}) | more


def heatmap(
    x: ArrayLike,
    y: ArrayLike,
    z: ArrayLike,
    name: str,
    *,
    span: Span | None = None,
    reach: Span | None = None,
    power: float = 1.0,
    **more: object,
) -> Trace:
    """Return a map of z[row of y, column of x]. Signed values get a scale centred on zero.

    A `span` fixes the colours. Without one they hold still, as an axis does, while covering z or
    else `reach`. Give maps one span, or one reach, to compare them. A `power` above 1 spends more
    of the colours near zero.
    """
    values = np.asarray(z)
    low, high = span or reach or (min(float(np.nanmin(values)), 0.0), float(np.nanmax(values)))
    colours: Sequence[str] = theme.POSITIVE
    places = np.linspace(0, 1, len(colours)) ** power
    # A value that is negative only by rounding must not change the scale.
    if low < -1e-9 * abs(high):
        high = max(high, -low)
        places = np.append(1 - places[:0:-1], 1 + places) / 2
        low, colours = -high, (*theme.NEGATIVE[:0:-1], *theme.POSITIVE)
    else:
        low = max(low, 0.0)
    return {
        "type": "heatmap",
        "x": np.asarray(x),
        "y": np.asarray(y),
        "z": values,
        "name": name,
        "zmin": low,
        "zmax": high if high > low else low + 1,
        "colorscale": list(zip(places.tolist(), colours, strict=True)),
        "zsmooth": "fast",
        "meta": {"hold": span is None},
        **more,
    }


def rule(*, x: float | None = None, y: float | None = None, role: Role = theme.GUIDE) -> Trace:
    """Return a line across the whole figure at `x` or at `y`, for its `shapes=[...]`."""
    across = {"xref": "paper", "x0": 0, "x1": 1, "y0": y, "y1": y}
    upright = {"yref": "paper", "y0": 0, "y1": 1, "x0": x, "x1": x}
    style = {"color": role.colour, "dash": role.dash, "width": 2}
    return {"type": "line", "line": style, **(across if x is None else upright)}


def unlisted(trace: Trace) -> Trace:
    """Return the trace without an entry in the legend. Its name still serves hover and CSV."""
    return trace | {"showlegend": False}


def drawing(trace: Trace) -> Trace:
    """Return the trace marked as a mere part of the drawing, which hover and CSV leave out."""
    return trace | {"hoverinfo": "skip", "meta": trace.get("meta", {}) | {"export": False}}


def _scatter(x: ArrayLike, y: ArrayLike, name: str, **more: object) -> Trace:
    data = {"x": np.asarray(x), "y": np.asarray(y)}
    return {"type": "scatter", **data, "name": name, "showlegend": bool(name), **more}


def _faded(role: Role, opacity: float) -> str:
    red, green, blue = bytes.fromhex(role.colour[1:])
    return f"rgba({red},{green},{blue},{opacity})"
