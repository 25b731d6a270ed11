"""The exercises of /finite-width."""

from nngp_core import Refusal
from nngp_dashboard.course.exercises import Choose, Find
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.finite_width import tagi
from pages.finite_width.lesson import SURPRISING, UPDATES, WIDTH
from pages.finite_width.sampling import Problem, Real, distance, remark, sampled


def _real(problem: Problem, width: int) -> Real:
    if (real := sampled(problem, width, problem.process.x)) is None:
        raise Refusal(remark(real, width))
    return real


def _best_width(settings: Settings) -> tuple[str, list[Reading]]:
    problem = Problem.of(settings)
    found = {str(width): _real(problem, width).evidence for width in (1, 8)}
    found["infinite"] = Reading("infinite width", problem.process.log_evidence)
    return max(found, key=lambda width: float(found[width].value)), [*found.values()]


def _distance(settings: Settings) -> Reading:
    problem = Problem.of(settings)
    return distance(_real(problem, settings[WIDTH]), problem.process)


def _band(settings: Settings) -> tuple[str, list[Reading]]:
    problem, width = Problem.of(settings), settings[WIDTH]
    seen = problem.only(tagi.order(problem, settings[UPDATES]))
    exact, _ = tagi.guesses(seen, width, settings[UPDATES], problem.process.x)
    ratio = tagi.median_ratio(exact, _real(problem, width))
    outcome = "wide" if ratio > tagi.FAIR else "narrow" if ratio < 1 / tagi.FAIR else "right"
    return outcome, [Reading("TAGI's band over the true one", ratio)]


EXERCISES = (
    Choose(
        name="best_width",
        question="Fifteen points bend twice, more sharply than the prior expects. Which ReLU "
        "network gives them the highest evidence?",
        given={"view": "width", **SURPRISING},
        options={"1": "one unit", "8": "eight units", "infinite": "infinitely many"},
        outcome=_best_width,
        hint="Count the kinks that the data need. Which of the networks has enough, and can move "
        "them?",
        why="One unit has too few kinks. An infinite network has them everywhere, each too faint "
        "for a sharp bend.",
        right="8",
        wrong="infinite",
    ),
    Find(
        name="half_an_sd",
        question="With 8 units the real network's mean is about 1 sd from the process's. Find a "
        "width at which the distance is 0.5 sd.",
        given={},
        slider=WIDTH,
        measure=_distance,
        between=(0.4, 0.6),
        hint="Doubling the width halves the distance only once the network is wide. A narrow one "
        "needs far more.",
        why="Until the units are too many for any one to matter, the data can still move them.",
        right="64",
        wrong="16",
    ),
    Choose(
        name="one_pass",
        question="TAGI has seen each of the 15 observations once. How does its band compare with "
        "the true posterior's?",
        given={"view": "tagi", "updates": 15},
        options={"narrow": "too narrow", "right": "about right", "wide": "too wide"},
        outcome=_band,
        hint="You learn that a + b = 1. How sure are you of a alone, and of b? Now add their "
        "variances, as if they were independent.",
        why="The data tie the weights to each other, and that is just what TAGI forgets.",
        right="wide",
        wrong="narrow",
    ),
)
