"""The exercises of /playground."""

from nngp_dashboard.course.exercises import Choose, Find
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.playground import theory
from pages.playground.examples import examples
from pages.playground.lesson import NOISE, TIME


def _least_sure(settings: Settings) -> tuple[str, list[Reading]]:
    surface = theory.posterior(settings.network, *examples(settings), settings[NOISE])
    centre, corner = surface.sd_at_centre_and_corner
    outcome = "corner" if corner > centre else "centre"
    return outcome, [Reading("sd at (0, 0)", centre), Reading("at (2, 2)", corner)]


def _without_biases(settings: Settings) -> tuple[str, list[Reading]]:
    train, held = examples(settings)
    surface = theory.posterior(settings.network, train, held, settings[NOISE])
    accuracy = float(theory.accuracy(surface.held, held))
    return "learns" if accuracy > 90 else "fails", [Reading("accuracy", accuracy, unit="%")]


def _trained_accuracy(settings: Settings) -> Reading:
    train, held = examples(settings)
    surface = theory.trained(settings.network, train, held, settings[TIME])
    return Reading("the NTK's accuracy", float(theory.accuracy(surface.held, held)), unit="%")


EXERCISES = (
    Choose(
        name="doubt",
        question="On XOR, where does the NNGP's output have the larger standard deviation?",
        given={"view": "uncertainty", "shape": "xor"},
        options={"centre": "at (0, 0), where the classes meet", "corner": "at (2, 2)"},
        outcome=_least_sure,
        hint="The formula for the variance does not contain the labels.",
        why="At the centre it is sure that the output is near 0. To doubt the class is one thing, "
        "and to doubt the function another.",
        right="corner",
        wrong="centre",
    ),
    Choose(
        name="unbiased",
        question="Take five infinitely wide ReLU layers with no biases. Do they learn to tell the "
        "disc from the ring around it?",
        given={"shape": "circles", "sigma_b": 0.0, "depth": 5, "width": 32},
        options={"learns": "yes, over 90% right", "fails": "no"},
        outcome=_without_biases,
        hint="Without biases, what happens to every unit when the input is doubled?",
        why="f(2x) = 2 f(x), so each ray from the origin has one class, at any width and depth.",
        right="fails",
        wrong="learns",
    ),
    Find(
        name="stop",
        question="Two blobs overlap, and sine units could fit every example. Find a time at which "
        "to stop, so that the NTK gets at least 90% of the held-out points right.",
        given={"view": "curves", "shape": "blobs", "scatter": 0.6, "activation": "sin"}
        | {"sigma_w": 4.0},
        slider=TIME,
        measure=_trained_accuracy,
        between=(90, 100),
        hint="The right boundary is a straight line, and broad patterns are learnt first.",
        why="Later steps only bend the boundary around examples that strayed to the wrong side.",
        right="0.5",
        wrong="1000",
    ),
)
