"""Write the Matplotlib that draws a row of figures again, from a snippet's own variables.

Colours, titles, axes, rules and labels are read off the figures. No series is: each is drawn from
the expression that its snippet gives for it, or not at all.
"""

import html
import re
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatchcase
from typing import Any, TypeAlias

import numpy as np

from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import Axis, Figure, Trace

#: How to draw one figure. Keys are the names of its traces, in which `*` stands for any text; the
#: first that fits is used. A value is Python for the trace's numbers: "x, y" for a line, markers or
#: bars, "x, y, error" with error bars, "x, rows.T" for curves, "x, low, high" for a band, and
#: "x, y, z" for a map. Traces of one name take the entries of a tuple in turn. Under `BY_HAND` are
#: statements that draw on `ax` what has no such form.
Plot: TypeAlias = Mapping[str, str | Sequence[str]]
BY_HAND = "by hand"

_ROLES = {name: role.colour for name, role in vars(theme).items() if isinstance(role, theme.Role)}
_NAMES = {f'"{colour}"': name for name, colour in _ROLES.items()}
_DASHES = {"dash": "--", "dot": ":", "dashdot": "-."}
_MARKERS = {"diamond": "D", "square": "s", "triangle-up": "^", "triangle-down": "v", "x": "X"}
_BELOW = 'below = dict(loc="upper left", bbox_to_anchor=(0, -0.17), ncols=2, frameon=False)'
_WRITTEN_OUT = """\
for (row, column), value in np.ndenumerate(cells.get_array()):
    centre = cells.get_coordinates()[row : row + 2, column : column + 2].mean(axis=(0, 1))
    ax.text(*centre, f"{round(value, 2):g}", ha="center", va="center", backgroundcolor="white")"""
_POINTS_A_PIXEL, _LONGEST_LINE = 0.7, 96


def rows(figures: Sequence[Figure], thumbnails: Sequence[Figure], plots: Sequence[Plot]) -> str:
    """Return statements that show the figures, and any thumbnails, given a plot for each."""
    code = _row(figures, plots, 4.6)
    if thumbnails:
        code += "\n\n" + _row(thumbnails, plots[len(figures) :], 2.8)
    used = [name for name in _ROLES if re.search(rf"\b{name}\b", code)]
    colours = [f'{name} = "{_ROLES[name]}"' for name in used]
    return "\n".join([*colours, *[_BELOW] * ("**below" in code), code])


def _row(figures: Sequence[Figure], plots: Sequence[Plot], height: float) -> str:
    shares = [figure["layout"]["meta"]["grow"] for figure in figures]
    size = (min(4 + 3.5 * len(figures), 15), height if len(figures) < 4 else 3)
    ratios = shares if len(set(shares)) > 1 else None
    opening = _call(
        "fig, axes = plt.subplots",
        f"1, {len(figures)}",
        figsize=size,
        width_ratios=ratios,
        layout="constrained",
    )
    several = len(figures) > 1
    paragraphs = [
        "\n".join([*[f"ax = axes[{index}]"] * several, *_figure(figure, plot)])
        for index, (figure, plot) in enumerate(zip(figures, plots, strict=False))
    ]
    first = opening if several else opening.replace("fig, axes", "fig, ax")
    return "\n\n".join([first, *paragraphs]) + "\nplt.show()"


def _figure(figure: Figure, plot: Plot) -> Iterator[str]:
    layout, listed = figure["layout"], False
    left = {
        name: iter([given] if isinstance(given, str) else given) for name, given in plot.items()
    }
    by_hand = [*left.pop(BY_HAND, ())]
    for trace in figure["data"]:
        fitting = next((left[name] for name in left if fnmatchcase(trace["name"], name)), iter(()))
        if (numbers := next(fitting, None)) and len(trace["x"]):
            yield from _trace(trace, numbers)
            listed |= bool(trace.get("showlegend")) and trace["type"] != "contour"
    yield from by_hand
    title, square = _text(layout["title"]["text"]), layout["meta"]["square"] or None
    if layout["xaxis"].get("visible") is False:
        yield _call("ax.set", title=title)
        yield "ax.set_axis_off()"
        return
    yield from (_rule(shape) for shape in layout.get("shapes", ()) if shape["type"] == "line")
    yield from (_annotation(note, layout) for note in layout.get("annotations", ()))
    names = {f"{side}label": _text(layout[f"{side}axis"]["title"]["text"]) for side in "xy"}
    yield _call("ax.set", title=title, **names, box_aspect=square and 1)
    for side in "xy":
        yield from _axis(side, layout[f"{side}axis"])
    if listed or any("label=" in statement for statement in by_hand):
        yield "ax.legend(**below)"


def _trace(trace: Trace, numbers: str) -> Iterator[str]:
    label = _text(trace["name"]) if trace.get("showlegend") else None
    pen, marker = trace.get("line", {}), trace.get("marker", {})
    if trace["type"] == "heatmap":
        yield from _map(trace, numbers)
    elif trace["type"] == "contour":
        levels = np.ravel(trace["contours"]["value"]).tolist()
        paint = _paint(trace.get("fillcolor") or pen["color"])
        kind = "ax.contourf" if "fillcolor" in trace else "ax.contour"
        yield _call(kind, numbers, levels=levels, colors=paint.pop("color"), **paint)
    elif trace["type"] == "bar":
        style = _paint(marker["color"]) | {"label": label}
        if trace.get("orientation") == "h":
            yield _call("ax.barh", numbers, **style)
        else:
            step = float(np.ptp(trace["x"][:2])) or 1.0
            yield _call("ax.bar", numbers, width=_brief(0.9 * step), **style)
    elif "fillcolor" in trace:
        yield _call("ax.fill_between", numbers, **_paint(trace["fillcolor"]), label=label)
    else:
        joined, marked = ("lines" in trace["mode"]), ("markers" in trace["mode"])
        style = _pen(pen) if joined else _paint((marker or pen)["color"]) | {"ls": ""}
        if marked:
            symbol = marker.get("symbol", "")
            style["marker"] = _MARKERS.get(symbol.removesuffix("-open"), "o")
            style["ms"] = round(_POINTS_A_PIXEL * marker.get("size", 6))
            style["mfc"] = "none" if symbol.endswith("-open") else None
        if "opacity" in trace:
            style["alpha"] = trace["opacity"]
        if "thickness" in trace.get("error_y", ()):
            style["elinewidth"] = trace["error_y"]["thickness"]
        if label and joined and np.isnan(np.asarray(trace["x"], float)).any():
            yield f"{_call('ax.plot', numbers, **style)}[0].set_label({_literal(label)})"
        else:
            kind = "ax.errorbar" if "error_y" in trace else "ax.plot"
            yield _call(kind, numbers, **style, label=label)


def _map(trace: Trace, numbers: str) -> Iterator[str]:
    stops = [(_brief(at), colour) for at, colour in trace["colorscale"]]
    even = np.allclose(np.diff([at for at, _ in stops], 2), 0, atol=1e-3)
    colours = _literal([colour for _, colour in stops] if even else stops)
    yield _call(
        "colours = LinearSegmentedColormap.from_list", f'"", {colours}', N=None if even else 9999
    )
    ends = {"vmin": _brief(trace["zmin"]), "vmax": _brief(trace["zmax"])}
    yield _call("cells = ax.pcolormesh", f"{numbers}, cmap=colours", **ends)
    if "texttemplate" in trace:
        yield _WRITTEN_OUT
    elif trace["meta"].get("key", True):
        yield _call("fig.colorbar", "cells", shrink=0.6)


def _rule(shape: Trace) -> str:
    kind, at = ("ax.axhline", "y0") if shape.get("xref") == "paper" else ("ax.axvline", "x0")
    return _call(kind, _literal(_brief(shape[at])), **_pen(shape["line"]))


def _annotation(note: Mapping[str, Any], layout: Mapping[str, Any]) -> str:
    # Plotly places a label on a log axis by its logarithm.
    x, y = (
        10 ** note[side]
        if layout[f"{side}axis"]["type"] == "log" and f"{side}ref" not in note
        else note[side]
        for side in "xy"
    )
    top = "yref" in note
    shift = (
        note.get("xshift", 0) + note.get("ax", 0),
        note.get("yshift", -14 * top) - note.get("ay", 0),
    )
    return _call(
        "ax.annotate",
        f"{_literal(_text(note['text']))}, {_brief(x), _brief(y)}",
        xycoords=("data", "axes fraction") if top else None,
        xytext=shift if any(shift) else None,
        textcoords="offset points" if any(shift) else None,
        ha=note.get("xanchor", "center"),
        backgroundcolor="white" if "bgcolor" in note else None,
    )


def _axis(side: str, axis: Axis) -> Iterator[str]:
    log, span = axis["type"] == "log", axis.get("range")
    if log:
        yield f'ax.set_{side}scale("log")'
    # Ticks would widen an axis that has no span, and only some of those on y are meant to show.
    if "tickvals" in axis and axis["type"] != "category" and (span or side == "x"):
        ticks = [_brief(tick) for tick in axis["tickvals"]]
        texts = [*map(_text, axis["ticktext"])] if "ticktext" in axis else ticks if log else None
        yield _call(f"ax.set_{side}ticks", _literal(ticks), labels=texts)
        if log:
            yield f"ax.set_{side}ticks([], minor=True)"
    if span:
        low, high = (_brief(10**end if log else end) for end in span)
        yield f"ax.set_{side}lim({low}, {high})"
    elif axis.get("autorange") == "reversed":
        yield f"ax.invert_{side}axis()"


def _pen(pen: Mapping[str, Any]) -> dict[str, object]:
    width = _brief(round(_POINTS_A_PIXEL * pen.get("width", 2), 1))
    return _paint(pen["color"]) | {"ls": _DASHES.get(pen.get("dash", "")), "lw": width}


def _paint(colour: str) -> dict[str, object]:
    if not colour.startswith("rgba"):
        return {"color": colour}
    *parts, opacity = colour[5:-1].split(",")
    alpha = float(opacity) if float(opacity) < 1 else None
    return {"color": f"#{bytes(map(int, parts)).hex()}", "alpha": alpha}


def _text(label: str) -> str:
    """Return a label in Matplotlib's markup, in which only our own dollars open a formula."""
    text = label.replace("$", r"\$").replace("</sub><sup>", "}^{")
    text = re.sub(r"</su[bp]>", "}$", text.replace("<sub>", "$_{").replace("<sup>", "$^{"))
    return html.unescape(re.sub(r"</?b>", "", text))


def _brief(number: float) -> float:
    rounded = float(f"{number:.5g}")
    return int(rounded) if rounded.is_integer() and abs(rounded) < 1e6 else rounded


def _literal(value: object) -> str:
    if isinstance(value, str):
        return repr(value) if re.search("['\"]", value) else f'"{repr(value)[1:-1]}"'
    if isinstance(value, list | tuple):
        items = ", ".join(map(_literal, value))
        return f"[{items}]" if isinstance(value, list) else f"({items})"
    return repr(value)


def _call(head: str, given: str = "", **options: object) -> str:
    """Return a call with the options that are not None, on one line if there is room."""
    texts = {name: _literal(value) for name, value in options.items() if value is not None}
    named = ", ".join(f"{name}={_NAMES.get(text, text)}" for name, text in texts.items())
    parts = [part for part in (given, named) if part]
    if len(line := f"{head}({', '.join(parts)})") <= _LONGEST_LINE:
        return line
    return f"{head}(\n" + "".join(f"    {part},\n" for part in parts) + ")"
