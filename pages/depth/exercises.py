"""The exercises of /depth."""

from nngp_core import stability
from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.depth.lesson import SIGMA_W
from pages.depth.phases import NEAR_LINE


def _chi(settings: Settings) -> Reading:
    return Reading("χ<sub>1</sub>", stability.fixed_point(settings.network).chi_1)


def _shrinking(settings: Settings) -> float:
    variance = stability.propagate(settings.network, [1.0]).variance[:, 0]
    return float(variance[0] / variance[-1])


def _biasing(settings: Settings) -> tuple[str, list[Reading]]:
    network = settings.network
    before, after = stability.chi_1(network.activation, network.sigma_w, [0.1, network.sigma_b])
    evidence = [Reading("χ<sub>1</sub> before", before), Reading("after", after)]
    return "order" if after < 1 else "chaos" if after > before else "between", evidence


EXERCISES = (
    Predict(
        name="fade",
        question="A ReLU network has σ<sub>ω</sub> = 1 and no biases. By what factor is the "
        "variance smaller after ten layers?",
        given={"sigma_w": 1.0, "sigma_b": 0.0, "depth": 10},
        quantity="factor",
        measure=_shrinking,
        within=50,
        hint="How much of the mean square does one ReLU keep?",
        why="Each layer halves it. Doubling σ<sub>ω</sub><sup>2</sup> makes up for that exactly.",
        right="1024",
        wrong="20",
    ),
    Find(
        name="edge",
        question="Find the σ<sub>ω</sub> that puts a tanh network with σ<sub>β</sub> = 0.3 on the "
        "critical line.",
        given={"activation": "tanh", "sigma_b": 0.3},
        slider=SIGMA_W,
        measure=_chi,
        between=NEAR_LINE,
        hint="The slope of tanh is at most 1, so the weights must make up for something. The map's "
        "axes show squares.",
        why="Here differences neither die nor explode, and a signal goes deepest.",
        right="1.4",
        wrong="1",
    ),
    Choose(
        name="bias",
        question="A tanh network with σ<sub>ω</sub> = 1.5 and σ<sub>β</sub> = 0.1 is chaotic. You "
        "add more randomness, by raising σ<sub>β</sub> to 1. What does it become?",
        given={"activation": "tanh", "sigma_w": 1.5, "sigma_b": 1.0},
        options={"chaos": "more chaotic", "between": "less chaotic", "order": "ordered"},
        outcome=_biasing,
        hint="A bias is the same for every input. Where on the tanh does a large one put a unit?",
        why="Biases push units onto the flat ends of the tanh, where differences are squashed.",
        right="order",
        wrong="chaos",
    ),
)
