"""A table in; tuned predictions with honest error bars out."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core import Refusal
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables.bundled import EXAMPLES
from pages.data import figures, scene
from pages.data.lesson import TABLE
from pages.data.snippet import snippet
from pages.data.study import Findings, Outcome, Question, example


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view of what the form found, or without it, of a bundled table."""
    found: Findings = settings.form or _usual(settings)
    shown, bundled = _scene(settings.view, found), EXAMPLES.get(settings[TABLE])
    if bundled:
        result, question = found.result, found.question
        split = None if isinstance(result, Outcome) else (settings[SEED], len(result.actual))
        usual = question.target == bundled.target and not question.classify
        code = snippet(bundled, found.problem, split) if usual else ""
        credit = f"{bundled.credit}; as bundled with scikit-learn."
        shown = replace(shown, credit=credit, snippet=code)
    yield shown


def _usual(settings: Settings) -> Findings:
    if settings[TABLE] not in EXAMPLES:
        raise Refusal("a link does not carry the table that was uploaded")
    study = example(settings[TABLE])
    question = Question(study.likely_target, (), classify=False)
    result = (
        study.left_out(question)
        if settings.view == "predict"
        else study.comparison(question, settings[SEED], None)
    )
    return Findings(question, study.problem(question), result)


def _scene(view: str, found: Findings) -> Scene:
    result, target = found.result, found.problem.target.name
    if isinstance(result, Outcome):
        return scene.predicted(result)
    if view == "scores":
        return scene.scores(result, target)
    if view == "relevance":
        return scene.held_out(result, figures.relevance(result.relevance))
    if view == "feature":
        feature = found.feature or scene.features_by_effect(result)[0]
        return scene.held_out(result, scene.slice_figure(result, feature, target))
    fit = result.fit
    return scene.held_out(
        result, figures.evidence(fit.evidence_by_depth, fit.depth, fit.depth_rows)
    )
