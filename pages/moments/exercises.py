"""The exercises of /moments."""

from nngp_dashboard.course.exercises import Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.moments.lesson import MU, SIGMA


def _mean(settings: Settings) -> float:
    return float(settings.activation.moments(settings[MU], settings[SIGMA]).mean)


def _gain(settings: Settings) -> Reading:
    gain = settings.activation.moments(settings[MU], settings[SIGMA]).gain
    return Reading("the gain", float(gain))


def _excess(settings: Settings) -> Reading:
    phi, gaussian = settings.activation, (settings[MU], settings[SIGMA])
    ratio = phi.linearised_moments(*gaussian).variance / phi.moments(*gaussian).variance
    return Reading("linearised over exact", float(ratio))


EXERCISES = (
    Predict(
        name="mean",
        question="A Gaussian with mean 0 and sd 2 goes through a ReLU. The tangent says that the "
        "mean is still 0. What is it really?",
        given={"mu": 0.0, "sigma": 2.0},
        quantity="mean",
        measure=_mean,
        within=0.03,
        hint="Put t = 0 in step 1 of the derivation. The density there is 1/√(2π).",
        why="It is 0.4 σ<sub>Z</sub>: a bend turns spread into mean, which no tangent can do.",
        right="0.8",
        wrong="1",
    ),
    Find(
        name="gain",
        question="With σ<sub>Z</sub> = 1, find the mean at which a ReLU's gain J is 0.84.",
        given={"view": "gain"},
        slider=MU,
        measure=_gain,
        between=(0.825, 0.855),
        hint="The slope is either 0 or 1. So what is its average?",
        why="The gain is the chance that the unit is on, and 84% of a Gaussian lies above a point "
        "one sd below its mean.",
        right="1",
        wrong="0.84",
    ),
    Find(
        name="twice",
        question="A Gaussian of mean 0 goes through a hard tanh, which clips it at ±1. Find the sd "
        "at which the tangent gives twice the true variance.",
        given={"view": "sigma", "activation": "hard_tanh", "mu": 0.0},
        slider=SIGMA,
        measure=_excess,
        between=(1.85, 2.15),
        hint="The tangent clips nothing. At an sd of 1, a third of the draws are clipped.",
        why="The true variance can never pass 1, while the tangent's grows without bound.",
        right="1",
        wrong="2",
    ),
)
