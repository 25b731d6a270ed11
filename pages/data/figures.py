"""Predictions for a user's table. Every name that came from the table is escaped here."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nngp_core.typing import Array
from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import (
    Axis,
    Figure,
    Trace,
    axis,
    band,
    bars,
    drawing,
    figure,
    heatmap,
    line,
    points,
    unlisted,
)
from nngp_dashboard.figures.theme import APPROXIMATION, DATA, EXPERIMENT, GUIDE, TANGENT, THEORY
from nngp_dashboard.page import escape
from nngp_tables.learning import LINEAR, NNGP, RBF_PROCESS, TREES, Doubt, Slice, Values
from pages.data.labels import apart, shorten

_MODELS = {
    NNGP: ("NNGP", THEORY),
    RBF_PROCESS: ("RBF", APPROXIMATION),
    TREES: ("trees", replace(GUIDE, dash="dashdot", symbol="triangle-up")),
    LINEAR: ("linear", replace(APPROXIMATION, dash="dash", symbol="diamond")),
}
_CLASS_ROLES = (THEORY, EXPERIMENT, TANGENT, APPROXIMATION, DATA)
_AXIS_TYPES = {"date": "date", "text": "category"}
_MOST_ERROR_BARS = 120
_MOST_COUNTS = 14
_MOST_TICKS = 20
_MOST_BARS = 14
_MOST_ODDS = 1e6


def predicted_against_actual(actual: Array, found: Values, target: str) -> Figure:
    """Return the held-out rows around the diagonal, with 95% bars while those can be told apart."""
    few = len(actual) <= _MOST_ERROR_BARS
    rows = points(
        actual, found.mean, THEORY, "mean, 95% band" if few else "mean", size=7 if few else 4
    )
    if few:
        rows |= _band_as_bars(found, 0.4)
    shown = np.concatenate([actual, *([found.lower, found.upper] if few else [found.mean])])
    span = (shown.min() - 0.03 * np.ptp(shown), shown.max() + 0.03 * np.ptp(shown))
    ticks: dict[str, Any] = {"exponentformat": "SI", "nticks": 4, "automargin": True}
    return figure(
        drawing(line(span, span, GUIDE, width=2)),
        rows,
        title="Predicted against actual",
        x=axis(f"actual {escape.label(shorten(target, 24))}", span, **ticks),
        y=axis("predicted", span, **ticks),
        square=True,
    )


def confusion(classes: Sequence[str], counts: NDArray[np.int_]) -> Figure:
    """Return how often each true class (a row) was given each label (a column)."""
    names = _labels(classes)
    cells = heatmap(names, names, counts, "rows", span=(0, counts.max()), zsmooth=False)
    if len(names) <= _MOST_COUNTS:
        size = min(18, 130 // len(names))
        cells |= {"texttemplate": "%{z}", "textfont": {"size": size}, "showscale": False}
    step = -(-len(names) // _MOST_TICKS)
    short = apart(classes[::step], 10)
    # Side by side, only a few short names fit under the columns.
    is_crowded = len(short) * (1 + max(map(len, short))) > 24
    ticks = {
        "tickvals": names[::step],
        "ticktext": _labels(short),
        "tickfont": {"size": 13 if len(names) <= 8 else 11},
    }
    return figure(
        cells,
        title="Confusion matrix",
        x=_free_axis("predicted", "text") | ticks | {"tickangle": -90 if is_crowded else 0},
        y=_free_axis("actual", "text") | ticks | {"autorange": "reversed"},
    )


def calibration(curves: Mapping[str, tuple[Array, Array]], classes: bool) -> Figure:
    """Return how often each model's stated probabilities came true."""
    traces = [
        line(*curves[model], role, name, width=2.5) for model, (name, role) in _MODELS.items()
    ]
    percent: dict[str, Any] = {"span": (-0.02, 1.02), "tickformat": ".0%", "dtick": 0.5}
    return figure(
        drawing(line([0, 1], [0, 1], GUIDE, width=1)),
        *traces,
        title="Calibration",
        x=axis("stated probability" if classes else "probability of the band", **percent),
        y=axis("share that came true" if classes else "share of rows inside", **percent),
        square=True,
    )


def relevance(shares: Mapping[str, float]) -> Figure:
    """Return a bar for each of the most relevant features, which come first in `shares`."""
    names = list(shares)[:_MOST_BARS]
    which = "" if len(names) == len(shares) else f": the first {len(names)} of {len(shares)}"
    ticks = {
        "tickvals": _labels(names),
        "ticktext": _labels(apart(names, 40)),
        "autorange": "reversed",
    }
    lengths = [shares[name] for name in names]
    return figure(
        unlisted(bars(lengths, _labels(names), THEORY, "relevance", opacity=0.85, orientation="h")),
        title=f"Relevance of the features{which}",
        x=axis("share of the relevance", (0, 1.05 * max(lengths) or 1), tickformat=".0%"),
        y=_free_axis("feature", "text") | ticks,
    )


def values_along(cut: Slice, actual: Array, feature: str, target: str) -> Figure:
    """Return each model's mean along a feature, with the NNGP's band and the held-out rows."""
    across, ours = _labels(cut.x), Values(*cut.answers[NNGP].T)
    placed = [index for index, place in enumerate(cut.held_out) if place is not None]
    places = _labels([cut.held_out[index] for index in placed])
    rows = points(places, actual[placed], DATA, "held-out rows", size=5, opacity=0.4)
    curves = [
        _curve(across, Values(*cut.answers[model].T).mean, role, name, cut.kind)
        for model, (name, role) in _MODELS.items()
    ]
    if cut.kind == "text":
        curves[0] |= _band_as_bars(ours, 2)
    else:
        curves.insert(0, band(across, ours.lower, ours.upper, THEORY, "95% band"))
    return figure(
        rows,
        *curves,
        title=f"The fit along {escape.label(feature)}",
        x=_feature_axis(cut, feature),
        y=_free_axis(target),
    )


def classes_along(cut: Slice, classes: Sequence[str], feature: str) -> Figure:
    """Return the probabilities of the likeliest classes along a feature."""
    stated = cut.answers[NNGP]
    likeliest = np.sort(np.argsort(-stated.max(axis=0))[: len(_CLASS_ROLES)])
    traces = [
        _curve(_labels(cut.x), stated[:, index], role, escape.label(classes[index]), cut.kind)
        for index, role in zip(likeliest, _CLASS_ROLES, strict=False)
    ]
    which = "the classes" if len(traces) == len(classes) else f"the {len(traces)} likeliest classes"
    return figure(
        *traces,
        title=f"The NNGP's probabilities of {which}",
        x=_feature_axis(cut, feature),
        y=axis("probability", (-0.02, 1.02)),
    )


def evidence(by_depth: Mapping[int, float], chosen: int, rows: int) -> Figure:
    """Return the best log evidence at each depth, with the chosen depth marked."""
    depths = sorted(by_depth)
    values = [by_depth[depth] for depth in depths]
    return figure(
        line(depths, values, THEORY, "best at each depth"),
        drawing(points(depths, values, THEORY)),
        points([chosen], [by_depth[chosen]], DATA, "chosen", size=16),
        title=f"Evidence against depth, on {rows:,} rows",
        x=axis("hidden layers L", log=True, tickvals=depths),
        y=_free_axis("log evidence"),
    )


def surprises(doubts: Sequence[Doubt], count: int) -> Figure:
    """Return the odds against each row's target. Of `count` honest rows, one reaches 1 in that."""
    rows = np.array([doubt.row for doubt in doubts])
    odds = 1 / np.maximum([doubt.chance for doubt in doubts], 1 / _MOST_ODDS)
    wild = np.array([bool(doubt.verdict) for doubt in doubts], bool)
    ends = [rows.min(), rows.max()] if doubts else [0, 1]
    crosses = points(
        rows[wild], odds[wild], replace(EXPERIMENT, symbol="x"), "not learnt from", size=12
    )
    return figure(
        line(ends, [count, count], replace(GUIDE, dash="dash"), f"1 in {count:,}", width=2),
        points(rows[~wild], odds[~wild], THEORY, "rows", size=6),
        *([crosses] if wild.any() else []),
        title="How unlikely is each row?",
        x=_free_axis("row of the file"),
        y=axis(
            "chance: 1 in",
            (0.8, 3 * odds.max(initial=count)),
            log=True,
            dtick=1,
            exponentformat="SI",
        ),
    )


def ranked(answers: Array, target: str, classes: bool) -> Figure:
    """Return the predictions from lowest to highest: means with their band, or probabilities."""
    height = answers.max(axis=1) if classes else answers[:, 0]
    # A screen has no use for more points than this.
    ranks = np.unique(np.linspace(0, len(height) - 1, 400).round().astype(int))
    rows = np.argsort(height)[ranks]
    name = "probability" if classes else "mean, 95% band"
    dots = unlisted(points(ranks + 1, height[rows], THEORY, name, size=5))
    if not classes:
        dots |= _band_as_bars(Values(*answers[rows].T), 0.4 if len(rows) > 50 else 2)
    return figure(
        dots,
        title="Probability of the label" if classes else "Predictions and 95% bands",
        x=_free_axis("rows, from lowest to highest") | ({"dtick": 1} if len(rows) < 10 else {}),
        y=axis("probability", (0, 1.04)) if classes else _free_axis(target),
    )


def _band_as_bars(found: Values, thickness: float) -> Trace:
    reach = {"array": found.upper - found.mean, "arrayminus": found.mean - found.lower}
    return {"error_y": reach | {"color": THEORY.colour, "width": 0, "thickness": thickness}}


def _curve(x: list[Any], y: Array, role: theme.Role, name: str, kind: str) -> Trace:
    """Categories have no order, so no line joins them."""
    if kind == "text":
        return points(x, y, role, name, size=16 if role == THEORY else 11)
    return line(x, y, role, name)


def _feature_axis(cut: Slice, feature: str) -> Axis:
    """Name every category learnt: one that Plotly skipped could not be guessed from the rest."""
    if cut.kind != "text":
        return _free_axis(feature, cut.kind)
    return _free_axis(feature, "text") | {
        "categoryarray": _labels(cut.x),
        "tickvals": _labels(cut.x),
        "ticktext": _labels(apart(cut.x, 16)),
        "tickfont": {"size": 13 if len(cut.x) <= 8 else 11},
    }


def _free_axis(title: str, kind: str = "number") -> Axis:
    """Return an axis that follows its data: from one table to the next, nothing is comparable."""
    return axis(
        escape.label(title) + ", in hours" * (kind == "time"),
        type=_AXIS_TYPES.get(kind, "linear"),
        autorange=True,
        automargin=True,
        exponentformat="SI",
    )


def _labels(values: Sequence[Any]) -> list[Any]:
    return [escape.label(value) if isinstance(value, str) else value for value in values]
