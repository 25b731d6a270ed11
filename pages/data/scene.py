"""The results of /data as figures, readings and small tables."""

from collections.abc import Mapping, Sequence

import numpy as np

from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page import escape
from nngp_dashboard.page.scene import Aside, Reading, Scene
from nngp_tables.learning import NNGP, Comparison, Predictions, Problem, TuningReport
from nngp_tables.messages import amounts, quote
from nngp_tables.reading import show
from nngp_tables.writing import decimal_mark, visible
from pages.data import figures
from pages.data.labels import shorten
from pages.data.study import Doubts, Outcome

_PREVIEW_ROWS = 6
_PREVIEW_LETTERS = 18
_DOUBTED_ROWS = 7


def scores(result: Comparison, target: str, split: str) -> Scene:
    """Return the figure of accuracy and the figure of honesty, beside the scores."""
    if result.classes.size:
        accuracy = figures.confusion(*result.confusion())
    else:
        accuracy = figures.predicted_against_actual(result.actual, result.values(), target)
    honesty = figures.calibration(result.calibration(), classes=bool(result.classes.size))
    aside = _aside(result.score_table(), split, result.verdict())
    return held_out(result, accuracy, honesty, aside=aside)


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


def followed(result: Comparison, named: str) -> str:
    """Return the feature that a link names, or else the one of most effect."""
    return named if named in result.slices else features_by_effect(result)[0]


def slice_figure(result: Comparison, feature: str, target: str) -> Figure:
    """Return the fit along one feature."""
    cut = result.slices[feature]
    if result.classes.size:
        return figures.classes_along(cut, result.classes.tolist(), feature)
    return figures.values_along(cut, result.actual, feature, target)


def doubts(found: Doubts, problem: Problem) -> Scene:
    """Return how unlikely each row's target is, beside the least plausible rows."""
    first, count = found.rows[:_DOUBTED_ROWS], len(problem.rows)
    mark = "." if problem.has_classes else decimal_mark(problem.table)
    table = {
        "Row": [str(doubt.row) for doubt in first],
        "Holds": [shorten(d.value, _PREVIEW_LETTERS) + " ✕" * bool(d.verdict) for d in first],
        "The others expect": [
            shorten(d.expected.replace(".", mark), 2 * _PREVIEW_LETTERS) for d in first
        ],
        "Chance: 1 in": [_odds(doubt.chance) for doubt in first],
    }
    title = f"The least plausible values of {quote(problem.target.name)}"
    remark = "✕ is not learnt from." * any(doubt.verdict for doubt in first)
    return Scene(
        [figures.surprises(found.rows, count)],
        _fit_readings(found.fit),
        height=330,
        aside=_aside(table, title, remark),
    )


def predicted(outcome: Outcome) -> Scene:
    """Return the predictions in order of size, beside the first rows of the download."""
    problem, result = outcome.problem, outcome.predictions
    return Scene(
        [figures.ranked(result.answers, problem.target.name, problem.has_classes)],
        _fit_readings(outcome.fit),
        height=260,
        aside=_preview(result, problem),
        note=_note(outcome.fit),
    )


def _preview(result: Predictions, problem: Problem) -> Aside:
    """Show a column that was typed and the main new ones, with the file's own decimal mark."""
    table, columns = result.table, visible(result.table, result.columns)
    typed = [name for name in columns if name in table.columns]
    added = dict(zip(result.added, list(columns)[len(typed) :], strict=True))
    names = [problem.target.name] if problem.target.name in typed else typed[:1]
    names += list(added.values())[: 2 if problem.has_classes else 4]
    warnings = columns[added["warning"]] if "warning" in added else []
    first = {name: columns[name][:_PREVIEW_ROWS] for name in names}

    worked = [name for name in names if name not in typed or name == problem.target.name]
    numbers = [cell for name in worked for cell in first[name] if isinstance(cell, float)]
    written = dict(zip(numbers, amounts(numbers), strict=True))

    def text(name: str, cell: object) -> str:
        if not isinstance(cell, float):
            return shorten(str(cell or ""), _PREVIEW_LETTERS)
        return written[cell].replace(".", decimal_mark(table)) if name in worked else show(cell)

    shown = {name: [text(name, cell) for cell in cells] for name, cells in first.items()}
    if not (warned := [str(warning) for warning in warnings if warning]):
        return _aside(shown)
    shown[added["warning"]] = ["⚠" * bool(warning) for warning in warnings[:_PREVIEW_ROWS]]
    which = (
        f"{len(warned):,} rows have a warning, such as" if warned[1:] else "One row has a warning"
    )
    return _aside(shown, remark=f"⚠ {which}: {shorten(warned[0], 120)}.")


def _odds(chance: float) -> str:
    return f"{1 / chance:.0f}" if chance > 1e-6 else "over a million"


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


def _aside(columns: Mapping[str, Sequence[str]], title: str = "", remark: str = "") -> Aside:
    cells = {escape.label(name): [*map(escape.label, c)] for name, c in columns.items()}
    return Aside(cells, escape.label(title), escape.label(remark))
