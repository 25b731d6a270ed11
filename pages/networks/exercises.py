"""The exercises of /networks."""

from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import SIGMA_W, Settings
from nngp_dashboard.scenes.stages import X


def _variance(settings: Settings) -> float:
    return float(settings.network.kernel.diag([settings[X]])[0])


def _widening(settings: Settings) -> tuple[str, list[Reading]]:
    few, many = (
        settings.network.sample_finite([settings[X]], width, 2000, rng=0).std()
        for width in (4, 400)
    )
    outcome = "grows" if many > 2 * few else "shrinks" if many < few / 2 else "stays"
    return outcome, [Reading("sd of 2,000 networks with 4 units", few), Reading("with 400", many)]


EXERCISES = (
    Choose(
        name="widen",
        question="A hidden layer grows from 4 units to 400. What happens to the typical size of "
        "the output?",
        given={"view": "many", "width": 400},
        options={"grows": "10 times as large", "stays": "much the same", "shrinks": "a tenth"},
        outcome=_widening,
        hint="Terms of random sign add up to about √D times one of them. What is the sum then "
        "divided by?",
        why="The factor 1/√D is chosen to make it so. That is why there is a limit to study.",
        right="stays",
        wrong="grows",
    ),
    Predict(
        name="variance",
        question="A ReLU network has one hidden layer, σ<sub>ω</sub> = 1 and σ<sub>β</sub> = 1. "
        "What is the variance of its output at x = 3?",
        given={"view": "many", "sigma_b": 1.0, "x": 3.0, "width": 256},
        quantity="variance",
        measure=_variance,
        within=0.1,
        hint="Find the variance of a preactivation first. ReLU keeps half of its mean square, and "
        "the output has a bias too.",
        why="The preactivations have variance 1 + 9, ReLU halves that, and the last bias adds 1.",
        right="6",
        wrong="5",
    ),
    Find(
        name="keep",
        question="Take one hidden ReLU layer and no biases. Find the σ<sub>ω</sub> at which the "
        "output at x = 1 has variance 8.",
        given={"view": "many", "sigma_b": 0.0, "width": 256},
        slider=SIGMA_W,
        measure=lambda settings: Reading("the variance", _variance(settings)),
        between=(7.6, 8.4),
        hint="The signal passes through two layers of weights: into the units, and out of them.",
        why="The variance is σ<sub>ω</sub><sup>4</sup>/2: twice the weights give 16 times it.",
        right="2",
        wrong="4",
    ),
)
