"""The exercises of /gaussian-limit."""

from nngp_core.experiments import hidden_unit, predicted_kurtosis
from nngp_dashboard.course.exercises import Choose, Find
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import WIDTH, Settings
from nngp_dashboard.scenes.stages import X
from pages.gaussian_limit.lesson import X2


def _preactivations(settings: Settings) -> Reading:
    unit = hidden_unit(settings.network, [settings[X], settings[X2]])
    return Reading("the preactivations' covariance", round(unit.preactivation_covariance[0, 1], 12))


def _sign(settings: Settings) -> tuple[str, list[Reading]]:
    outputs = settings.network.kernel([settings[X]], [settings[X2]]).item()
    sign = "positive" if outputs > 0 else "negative" if outputs < 0 else "zero"
    return sign, [_preactivations(settings), Reading("the outputs'", outputs)]


def _kurtosis(settings: Settings) -> Reading:
    kurtosis = predicted_kurtosis(settings.network, [settings[X]], settings[WIDTH])[0]
    return Reading("the excess kurtosis", kurtosis)


EXERCISES = (
    Find(
        name="unrelated",
        question="With σ<sub>ω</sub> = 1 and σ<sub>β</sub> = 0.5, find the input x′ at which a "
        "unit's preactivation tells nothing about its preactivation at x = 1.",
        given={"x": 1.0},
        slider=X2,
        measure=_preactivations,
        between=(-0.02, 0.02),
        hint="The shared bias moves the two together. On which side of 0 does the weight move them "
        "apart?",
        why="The bias's 0.25 cancels the weight's x x′, and the first ellipse stands upright.",
        right="-0.25",
        wrong="0",
    ),
    Choose(
        name="sign",
        question="At x = 2 and x′ = −2 a unit's two preactivations are nearly opposite. What is "
        "the covariance of a ReLU network's two outputs?",
        given={"x": 2.0, "x2": -2.0},
        options={"negative": "negative", "zero": "zero", "positive": "positive"},
        outcome=_sign,
        hint="Can the product of two ReLU activations be negative?",
        why="The outputs take the mean of h h′, not the covariance of h and h′, and add the bias.",
        right="positive",
        wrong="negative",
    ),
    Find(
        name="width",
        question="A ReLU network has one hidden layer and no biases. Find the width at which its "
        "output's excess kurtosis is 0.1.",
        given={"view": "width", "sigma_b": 0.0},
        slider=WIDTH,
        measure=_kurtosis,
        between=(0.095, 0.105),
        hint="A single unit gives 15. How does it fall with the width?",
        why="It is 15/D. To keep it there with ten layers would take ten times the width.",
        right="150",
        wrong="12",
    ),
)
