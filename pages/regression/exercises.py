"""The exercises of /regression."""

from dataclasses import replace

from nngp_core import Posterior
from nngp_dashboard.course.exercises import Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import NOISE, Settings
from nngp_dashboard.scenes.data_sets import chosen
from pages.regression.model import prior


def _posterior(settings: Settings) -> Posterior:
    x, y = zip(*chosen(settings)[1], strict=True)
    return prior(settings).condition(x, y)


def _shortfall(settings: Settings) -> Reading:
    own, *others = (
        _posterior(replace(settings, values={**settings.values, NOISE.name: noise})).log_evidence
        for noise in (settings[NOISE], *NOISE.stops[1:])
    )
    return Reading("the log evidence's distance from its peak", max(own, *others) - own)


EXERCISES = (
    Predict(
        name="four",
        question="Four observations are all made at x = 0, each with noise σ<sub>n</sub> = 0.2. "
        "The prior is far wider than that. What is the sd of the function there afterwards?",
        given={"points": ((0.0, -0.1), (0.0, 0.1), (0.0, 0.25), (0.0, 0.45)), "noise": 0.2},
        quantity="sd",
        measure=lambda settings: float(_posterior(settings).variance([0.0])[0] ** 0.5),
        within=0.01,
        hint="With so vague a prior, the posterior just averages the four. How uncertain is an "
        "average?",
        why="It is σ<sub>n</sub>/√4. The band of the function can shrink without end; that of a "
        "new observation never falls below σ<sub>n</sub>.",
        right="0.1",
        wrong="0.2",
    ),
    Find(
        name="halfway",
        question="The prior has variance 0.375 at x = 0, and you observe y = 0.8 there. Find the "
        "noise at which the mean goes just halfway, to 0.4.",
        given={"points": ((0.0, 0.8),), "signal": 1.0},
        slider=NOISE,
        measure=lambda settings: Reading("the mean", _posterior(settings).mean([0.0])[0]),
        between=(0.385, 0.415),
        hint="Step 2 of the derivation has the fraction. The slider is a standard deviation.",
        why="Prior and observation are equally uncertain, so they get equal votes.",
        right="0.61",
        wrong="0.375",
    ),
    Find(
        name="evidence",
        question="The fifteen points of the damped cosine were made with noise of 0.1. Find the "
        "noise that gives the highest evidence under this page's ReLU network.",
        given={},
        slider=NOISE,
        measure=_shortfall,
        between=(0.0, 0.25),
        hint="Can this network follow every wave of the cosine? What must it call the rest?",
        why="It is more than the true noise: what a prior cannot explain, it has to put down to "
        "error.",
        right="0.2",
        wrong="0.1",
    ),
)
