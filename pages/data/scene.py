"""The results of /data as figures, readings and small tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page import escape
from nngp_dashboard.page.scene import Aside, Reading, Scene
from nngp_tables.learning import NNGP, Comparison, TuningReport
from nngp_tables.messages import amount
from nngp_tables.reading import show
from pages.data import figures
from pages.data.study import Outcome

_PREVIEW_ROWS = 6
_PREVIEW_LETTERS = 18


def scores(result: Comparison, target: str) -> Scene:
    """Return the figure of accuracy and the figure of honesty, beside the scores."""
    if result.classes.size:
        accuracy = figures.confusion(*result.confusion())
    else:
        accuracy = figures.predicted_against_actual(result.actual, result.values(), target)
    honesty = figures.calibration(result.calibration(), classes=bool(result.classes.size))
    return held_out(result, accuracy, honesty, aside=_aside(result.score_table(), result.verdict()))


def held_out(result: Comparison, *shown: Figure, aside: Aside | None = None) -> Scene:
    """Return figures over what tuning chose and the NNGP's main score."""
    if result.classes.size:
        score = Reading("held-out accuracy", result.class_scores().accuracy)
    else:
        score = Reading("held-out RMSE", result.rmse())
    readings = [*_fit_readings(result.fit), score]
    return Scene(shown, readings, height=330, aside=aside, note=_note(result.fit))


def features_by_effect(result: Comparison) -> list[str]:
    """Return the features, first those along which the NNGP's prediction moves most."""

    def effect(name: str) -> float:
        moves = np.ptp(result.slices[name].answers[NNGP], axis=0)
        return float(moves.max() if result.classes.size else moves[0])

    return sorted(result.slices, key=effect, reverse=True)


def slice_figure(result: Comparison, feature: str, target: str) -> Figure:
    """Return the fit along one feature."""
    cut = result.slices[feature]
    if result.classes.size:
        return figures.classes_along(cut, result.classes.tolist(), feature)
    return figures.values_along(cut, result.actual, feature, target)


def predicted(outcome: Outcome) -> Scene:
    """Return the predictions in order of size, beside the first rows of the download."""
    problem, result = outcome.problem, outcome.predictions
    target, columns = problem.target.name, result.columns
    known = target if target in result.table.columns else next(iter(columns))
    added = list(columns)[len(result.table.columns) :][: 2 if problem.has_classes else 4]
    preview = {known: [*map(show, columns[known][:_PREVIEW_ROWS])]} | {
        name: [
            amount(c) if isinstance(c, float) else c or "" for c in columns[name][:_PREVIEW_ROWS]
        ]
        for name in added
    }
    short = {
        name: [figures.shorten(c, _PREVIEW_LETTERS) for c in cells]
        for name, cells in preview.items()
    }
    return Scene(
        [figures.ranked(result.answers, target, problem.has_classes)],
        _fit_readings(outcome.fit),
        height=260,
        aside=_aside(short),
        note=_note(outcome.fit),
    )


def _fit_readings(fit: TuningReport) -> list[Reading]:
    subset = [Reading("tuned on", fit.tuning_rows)] if fit.is_tuned_on_a_sample else []
    noise = [] if fit.noise is None else [Reading("noise σ<sub>n</sub>", fit.noise)]
    return [
        Reading("training rows", fit.rows),
        *subset,
        Reading("depth", fit.depth),
        Reading("σ<sub>ω</sub>", fit.sigma_w),
        Reading("σ<sub>β</sub>", fit.sigma_b),
        *noise,
    ]


def _note(fit: TuningReport) -> str:
    return escape.label(" ".join(fit.on_transform()))


def _aside(columns: Mapping[str, Sequence[str]], remark: str = "") -> Aside:
    cells = {escape.label(name): [*map(escape.label, c)] for name, c in columns.items()}
    return Aside(cells, remark=escape.label(remark))
