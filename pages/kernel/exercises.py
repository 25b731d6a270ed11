"""The exercises of /kernel."""

import math
from dataclasses import replace

from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import DEPTH, Settings
from pages.kernel.lesson import OTHER_SLICE, SLICE


def _kernel(settings: Settings) -> float:
    return float(settings.network.kernel([settings[SLICE]], [settings[OTHER_SLICE]]).item())


def _opposite(settings: Settings) -> Reading:
    return Reading("the correlation", settings.network.correlation([2.0], [-2.0]).item())


def _doubling(settings: Settings) -> tuple[str, list[Reading]]:
    before, after = (
        network.correlation([2.0], [-2.0]).item()
        for network in (replace(settings.network, sigma_w=1.0), settings.network)
    )
    outcome = "same" if math.isclose(before, after) else "rises" if after > before else "falls"
    return outcome, [Reading("the correlation before", before), Reading("after", after)]


EXERCISES = (
    Predict(
        name="by_hand",
        question="Compute a kernel by hand: k(1, −1) for one hidden ReLU layer with "
        "σ<sub>ω</sub> = σ<sub>β</sub> = 1.",
        given={"sigma_b": 1.0, "slice": 1.0, "other_slice": -1.0},
        quantity="k(1, −1)",
        measure=_kernel,
        within=0.02,
        hint="The two preactivations have variance 2 and covariance 0, so θ is a right angle in "
        "step 2 of the derivation.",
        why="That is 1 + 1/π. Unrelated preactivations give related outputs, because ReLU's mean "
        "is not 0.",
        right="1.32",
        wrong="1",
    ),
    Choose(
        name="double",
        question="In a ReLU network of three hidden layers without biases, σ<sub>ω</sub> goes from "
        "1 to 2. What happens to the correlation of its outputs at 2 and −2?",
        given={"view": "factors", "depth": 3, "sigma_b": 0.0, "sigma_w": 2.0},
        options={"falls": "it falls", "same": "it stays", "rises": "it rises"},
        outcome=_doubling,
        hint="What does a ReLU do with an input that is twice as large?",
        why="Every function is multiplied by 16 and keeps its shape: only the magnitude changes.",
        right="same",
        wrong="falls",
    ),
    Find(
        name="forget",
        question="The inputs 2 and −2 are as unlike as can be. Find the depth at which a ReLU "
        "network without biases gives them outputs with a correlation of 0.9.",
        given={"view": "factors", "sigma_b": 0.0, "sigma_w": 1.41},
        slider=DEPTH.up_to(50),
        measure=_opposite,
        between=(0.89, 0.91),
        hint="One layer gives 0, two give 0.32 and three 0.49. The steps keep getting smaller.",
        why="It never turns back: a deep enough ReLU network treats all inputs alike.",
        right="13",
        wrong="6",
    ),
)
