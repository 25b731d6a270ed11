"""The exercises of /training."""

import math

import numpy as np

from nngp_core import GaussianProcess
from nngp_core.training import gradient_flow
from nngp_dashboard.course.exercises import Choose, Find
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.training.lesson import EXAMPLES, POINTS, TIME

_ONE_POINT = {"points": ((1.0, 1.0),), "sigma_b": 0.0, "at": 1.0}


def _learnt(settings: Settings) -> Reading:
    x, y = np.array(settings[POINTS]).T
    trained = gradient_flow(settings.network, x, y, x, time=settings[TIME])
    return Reading("the mean", trained.mean[0])


def _bands(settings: Settings) -> tuple[str, list[Reading]]:
    network, (x, y) = settings.network, np.array(EXAMPLES).T
    trained = gradient_flow(network, x, y, [2.5], time=settings[TIME]).variance[0] ** 0.5
    bayes = GaussianProcess(network.kernel, 0.0).condition(x, y).variance([2.5])[0] ** 0.5
    wider = "same" if math.isclose(trained, bayes) else "trained" if trained > bayes else "bayes"
    return wider, [Reading("the trained sd at x = 2.5", trained), Reading("the Bayesian", bayes)]


EXERCISES = (
    Find(
        name="ninety",
        question="The only training point is y = 1 at x = 1, where this network's NTK is 1. Find "
        "the time at which the mean there reaches 0.9.",
        given={**_ONE_POINT, "sigma_w": 1.0},
        slider=TIME,
        measure=_learnt,
        between=(0.885, 0.915),
        hint="The error falls at a rate equal to itself.",
        why="The error is e<sup>−t</sup>, so every further ln 10 of time gains another digit.",
        right="2.3",
        wrong="0.9",
    ),
    Find(
        name="faster",
        question="The same point and the same goal, with one hidden ReLU layer and no biases. But "
        "σ<sub>ω</sub> is now 2, not 1. Find the time again.",
        given={**_ONE_POINT, "sigma_w": 2.0},
        slider=TIME,
        measure=_learnt,
        between=(0.885, 0.915),
        hint="Two layers of weights each double f and its gradient. The NTK is a product of two "
        "gradients.",
        why="The NTK is 16 times as large, so the scale of the weights is also a learning rate.",
        right="0.144",
        wrong="1.15",
    ),
    Choose(
        name="band",
        question="Many wide networks are trained for ever on the same five points. Beyond the "
        "points, do they scatter more or less than the noiseless posterior's samples?",
        given={"view": "bayes", "time": math.inf, "at": 2.5}
        | {"depth": 5, "sigma_w": 1.4, "sigma_b": 0.3},
        options={"bayes": "less", "same": "just as much", "trained": "more"},
        outcome=_bands,
        hint="Both subtract a weighted sum of the first errors from a draw of the prior. Which "
        "uses the best weights?",
        why="Bayes' rule removes all of the prior's variance that the data can explain. Training "
        "leaves some of it behind.",
        right="trained",
        wrong="same",
    ),
)
