"""Classify points in the plane: by Bayes' rule, by the NTK, and by a real network in training."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from nngp_core import Refusal
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page.gestures import playing, switching, with_gesture
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.playground import descent, lesson, scene, theory
from pages.playground import figures as draw
from pages.playground.examples import ERASER_RADIUS, Examples, examples, of_shape
from pages.playground.lesson import CROWD, NOISE, TIME, WIDTH
from pages.playground.painting import Brush, painting
from pages.playground.snippet import snippet

_HEIGHT = 330
_BRUSHES = {
    "dots": Brush("● Dots", draw.DOT.colour, lesson.DOTS, lesson.HELD_DOTS),
    "triangles": Brush(
        "▲ Triangles", draw.TRIANGLE.colour, lesson.TRIANGLES, lesson.HELD_TRIANGLES
    ),
}
_VIEWS = {
    "decisions": scene.Learners.decisions,
    "uncertainty": scene.Learners.uncertainty,
    "curves": scene.Learners.curves,
}


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, and then the same with real networks ever further into their training."""
    network, time, width = settings.network, settings[TIME], settings[WIDTH]
    train, held = given = examples(settings)
    count = CROWD if settings.view == "uncertainty" else 1
    rows, held_rows = (tuple(map(tuple, part.tolist())) for part in given)
    task = descent.Task(
        network, width, count, settings[SEED], rows, held_rows, settings.view == "curves"
    )
    if not len(train):
        yield _without_examples(settings, task, given)
        return
    bayes = theory.posterior(network, train, held, settings[NOISE])
    try:
        tangent = theory.trained(network, train, held, time)
    except Refusal:
        # A step cannot be trained, but Bayes' rule needs no gradient.
        learners = scene.Learners(network, given, time, width, bayes, bayes)
        spread = settings.view == "uncertainty"
        figures, numbers = learners.uncertainty() if spread else learners.decisions()
        yield Scene(_with_tools(settings, figures[:1]), numbers[0], height=_HEIGHT)
        raise
    learners = scene.Learners(network, given, time, width, bayes, tangent)

    def picture(real: descent.Trained | None, note: str = "") -> Scene:
        figures, numbers = _VIEWS[settings.view](replace(learners, real=real))
        code = snippet(settings, given, task)
        return Scene(
            _with_tools(settings, figures),
            under_each=numbers,
            height=_HEIGHT,
            note=note,
            snippet=code,
        )

    yield picture(None, task.excuse)
    if task.excuse:
        return
    for earlier in descent.glimpses(task, time):
        yield picture(descent.until(task, earlier))
    real = descent.until(task, time)
    cut_short = f"Real training stopped at t = {scene.written(real.time)}, after the work allowed."
    yield picture(real, cut_short if real.time < time else "")


def _without_examples(settings: Settings, task: descent.Task, given: Examples) -> Scene:
    prior = theory.prior(task.network, given.held)
    real = None if task.excuse else descent.untrained(replace(task, networks=1))
    figures, _ = scene.Learners(
        task.network, given, 0.0, task.width, prior, prior, real
    ).decisions()
    note = "With no examples, this is the prior. Paint dots and triangles on any of the maps."
    return Scene(_with_tools(settings, figures), height=_HEIGHT, note=note)


def _with_tools(settings: Settings, figures: list[Figure]) -> list[Figure]:
    first, *others = (
        painting(figure, lesson.BRUSH, _BRUSHES, lesson.ERASED, ERASER_RADIUS)
        if figure["layout"]["meta"]["square"]
        else figure
        for figure in figures
    )
    first = with_gesture(first, erasable=np.vstack(of_shape(settings))[:, :2])
    return [switching(playing(first, TIME, "Train"), lesson.SHAPE), *others]
