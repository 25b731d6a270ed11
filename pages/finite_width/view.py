"""One prior, three posteriors: at infinite width, exact at a finite width, and by TAGI."""

import math
from collections.abc import Iterator
from dataclasses import replace

from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page.gestures import editing, picking
from nngp_dashboard.page.scene import Reading, Scene
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes.data_sets import POINTS
from pages.finite_width import figures as draw
from pages.finite_width import snippet, tagi
from pages.finite_width.lesson import UPDATES, WIDTH
from pages.finite_width.sampling import Problem, Real, distance, remark, sampled

WIDTHS = (1, 2, 4, 8, 16, 32, 64, 128, 256, 512)


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view: first what a formula gives, and then with the real network."""
    problem = Problem.of(settings)
    views = {"posterior": _posterior, "width": _width, "tagi": _tagi}
    if not problem.points:
        note = "This is the prior. Click in the first plot to add an observation."
        yield Scene(_three_figures(problem, None), note=note)
        return
    for scene in views[settings.view](settings, problem):
        yield replace(scene, credit=problem.data.credit)


def _posterior(settings: Settings, problem: Problem) -> Iterator[Scene]:
    def picture(real: Real | None, note: str = "") -> Scene:
        figures, code = _three_figures(problem, real), snippet.posterior(settings, problem)
        return Scene(figures, _readings(problem, real), note=note, snippet=code)

    yield picture(None)
    if rough := sampled(problem, settings[WIDTH], problem.process.x, rough=True):
        # Runs that disagree have errors that are too small, so their numbers are left out.
        yield replace(
            picture(rough), readings=_readings(problem, rough if rough.runs_agree else None)
        )
    real = sampled(problem, settings[WIDTH], problem.process.x)
    yield picture(real, remark(real, settings[WIDTH]))


def _width(settings: Settings, problem: Problem) -> Iterator[Scene]:
    process, chosen = problem.process, settings[WIDTH]
    reals: dict[int, Real] = {}

    def picture(note: str) -> Scene:
        figures = draw.against_width(process, [*reals.values()], chosen)
        return Scene(
            [picking(figure, x=WIDTH) for figure in figures],
            _readings(problem, reals.get(chosen)),
            note=note,
            snippet=snippet.widths(settings, problem, sorted(reals)),
        )

    yield picture(note := "")
    if (rough := sampled(problem, chosen, process.x, rough=True)) and rough.runs_agree:
        reals[chosen] = rough
        yield picture(note)
        reals.clear()
    too_wide = math.inf
    for width in dict.fromkeys((chosen, *WIDTHS)):
        if width < too_wide:
            if real := sampled(problem, width, process.x):
                reals[width] = real
            else:
                too_wide = width
            yield picture(note := remark(real, width) or note)


def _tagi(settings: Settings, problem: Problem) -> Iterator[Scene]:
    process, width = problem.process, settings[WIDTH]
    order = tagi.order(problem, settings[UPDATES])
    seen = problem.only(order)

    def picture(found: list[tagi.Guess], real: Real | None = None, note: str = "") -> Scene:
        *both, ratios = tagi.pictures(process, seen, found, real)
        return Scene(
            [*(editing(figure, POINTS, problem.points) for figure in both), ratios],
            tagi.readings(found, real) if real else [],
            height=350,
            note=note,
            snippet=snippet.tagi(settings, problem),
        )

    yield picture([])
    found = tagi.guesses(seen, width, settings[UPDATES], process.x)
    # The truth does not depend on the order, so all the data find the other views' result.
    in_order = problem.only(sorted(order))
    yield replace(picture(found, sampled(in_order, width, process.x, rough=True)), readings=[])
    real = sampled(in_order, width, process.x)
    verdict = tagi.verdict(process, found[0], real) if real else ""
    yield picture(found, real, f"{verdict} {remark(real, width)}".strip())


def _three_figures(problem: Problem, real: Real | None) -> list[Figure]:
    process = problem.process
    return [
        editing(draw.posteriors(process, real), POINTS, problem.points),
        draw.networks(problem, process, real),
        draw.kink_density(problem, process, real),
    ]


def _readings(problem: Problem, real: Real | None) -> list[Reading]:
    process = problem.process
    measured = [real.evidence, distance(real, process)] if real else []
    return [Reading("log evidence: infinite width", process.log_evidence), *measured]
