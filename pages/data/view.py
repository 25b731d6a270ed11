"""A table in; tuned predictions with honest error bars out."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core import Refusal
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, Settings
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import Comparison, on_split
from pages.data import figures, scene
from pages.data.lesson import FEATURE, TABLE
from pages.data.snippet import snippet
from pages.data.study import Doubts, Findings, Outcome, Question, example


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view of what the form found, or without it, of a bundled table."""
    found: Findings = settings.form or _usual(settings)
    shown, bundled = _scene(settings, found), EXAMPLES.get(settings[TABLE])
    if bundled:
        credit = f"{bundled.credit}; as bundled with scikit-learn."
        shown = replace(shown, credit=credit, snippet=snippet(settings, found))
    yield shown


def _usual(settings: Settings) -> Findings:
    if settings[TABLE] not in EXAMPLES:
        raise Refusal("a link does not carry the table that was uploaded")
    study = example(settings[TABLE])
    question = Question(study.likely_target, (), classify=False)
    result: Comparison | Doubts | Outcome
    if settings.view == "predict":
        result = study.left_out(question)
    elif settings.view == "doubts":
        result = study.doubts(question)
    else:
        result = study.comparison(question, settings[SEED], None)
    return Findings(question, study.problem(question), result)


def _scene(settings: Settings, found: Findings) -> Scene:
    result, target = found.result, found.problem.target.name
    if isinstance(result, Outcome):
        return scene.predicted(result)
    if isinstance(result, Doubts):
        return scene.doubts(result, found.problem)
    if settings.view == "scores":
        return scene.scores(result, target, on_split(found.problem, found.latest))
    if settings.view == "relevance":
        figure = figures.relevance(result.relevance)
    elif settings.view == "feature":
        figure = scene.slice_figure(result, scene.followed(result, settings[FEATURE]), target)
    else:
        fit = result.fit
        figure = figures.evidence(fit.evidence_by_depth, fit.depth, fit.depth_rows)
    return scene.held_out(result, figure)
