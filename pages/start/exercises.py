"""The exercises of the start page."""

import math

from nngp_core import GaussianProcess, Posterior
from nngp_dashboard.course.exercises import Choose
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import NOISE, Settings
from pages.start.lesson import POINTS, SKETCH

_X, _Y = SKETCH.points[2]
_LIFTED = (*SKETCH.points[:2], (_X, 1.5), *SKETCH.points[3:])


def _posterior(settings: Settings, points: PointList, noise: float) -> Posterior:
    x, y = zip(*points, strict=True)
    return GaussianProcess(settings.network.kernel, noise**2).condition(x, y)


def _lifting(settings: Settings) -> tuple[str, list[Reading]]:
    before, after = (
        _posterior(settings, points, settings[NOISE]).variance([_X])[0] ** 0.5
        for points in (SKETCH.points, settings[POINTS] or ())
    )
    outcome = "same" if math.isclose(before, after) else "wider" if after > before else "narrower"
    return outcome, [Reading("the sd there before", before), Reading("after", after)]


def _distrusting(settings: Settings) -> tuple[str, list[Reading]]:
    before, after = (
        _posterior(settings, SKETCH.points, noise).mean([_X])[0]
        for noise in (NOISE.default, settings[NOISE])
    )
    evidence = [Reading(f"the mean by the point at height {_Y:g}, before", before)]
    return "zero" if abs(after) < abs(before) else "points", [*evidence, Reading("after", after)]


EXERCISES = (
    Choose(
        name="lift",
        question="You drag one observation straight up, far above the others. What happens to the "
        "width of the band around it?",
        given={"points": _LIFTED},
        options={"wider": "it widens", "same": "it stays as it is", "narrower": "it narrows"},
        outcome=_lifting,
        hint="The band says how much has been measured near an input. Has that changed?",
        why="The band depends on where you have looked, not on what you saw there.",
        right="same",
        wrong="wider",
    ),
    Choose(
        name="distrust",
        question="You raise the noise σ<sub>n</sub> from 0.1 to 2. Where does the mean curve go?",
        given={"noise": 2.0},
        options={"points": "closer to the points", "zero": "towards a flat line at 0"},
        outcome=_distrusting,
        hint="Noise says how little each observation is to be trusted. What would you expect with "
        "no observations at all?",
        why="The less the data are trusted, the more the prior counts, and its mean is 0.",
        right="zero",
        wrong="points",
    ),
)
