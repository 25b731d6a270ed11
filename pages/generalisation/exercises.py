"""The exercises of /generalisation."""

from nngp_core.spectrum import learning_curve
from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.generalisation.lesson import EXAMPLES, NOISE
from pages.generalisation.spectrum import eigenvalues


def _share(settings: Settings, k: int, n: int) -> Reading:
    spectrum, wave = eigenvalues(settings.network.kernel), [0.0] * k + [1.0]
    share = learning_curve(spectrum, wave, [n], settings[NOISE] ** 2).amplitudes[0, k]
    return Reading(f"the share learnt of wave {k}", share)


def _hardest(settings: Settings) -> tuple[str, list[Reading]]:
    shares = {str(k): _share(settings, k, 1_000_000) for k in (2, 5, 12)}
    return min(shares, key=lambda k: float(shares[k].value)), [*shares.values()]


def _fall(settings: Settings) -> float:
    spectrum = eigenvalues(settings.network.kernel)
    return float(spectrum[10] / spectrum[20])


EXERCISES = (
    Choose(
        name="hardest",
        question="One ReLU layer without biases is given a million examples. Which wave does it "
        "learn worst?",
        given={"sigma_b": 0.0},
        options={"2": "frequency 2", "5": "frequency 5", "12": "frequency 12"},
        outcome=_hardest,
        hint="A ReLU is half of z + |z|. What does |z| do when the input moves to the opposite "
        "side of the circle, and what does each wave do?",
        why="Odd frequencies above 1 have the eigenvalue 0: no such network contains them.",
        right="5",
        wrong="12",
    ),
    Predict(
        name="fall",
        question="For one ReLU layer, how many times as large is the NNGP's λ<sub>10</sub> as its "
        "λ<sub>20</sub>?",
        given={"frequency": 20},
        quantity="ratio",
        measure=_fall,
        within=1.5,
        hint="A function with kinks has amplitudes that fall as 1/k². An eigenvalue is a variance.",
        why="The eigenvalues fall as 1/k<sup>4</sup>, so a wave twice as fast needs 16 times the "
        "examples.",
        right="16",
        wrong="4",
    ),
    Find(
        name="half_learnt",
        question="Wave 10 has the eigenvalue 0.00005, and σ<sub>n</sub> is 0.1. Find the number "
        "of examples with which half of it is learnt.",
        given={"view": "modes"},
        slider=EXAMPLES,
        measure=lambda settings: _share(settings, 10, settings[EXAMPLES]),
        between=(0.45, 0.55),
        hint="A wave is half learnt when σ<sub>n</sub><sup>2</sup>/n has fallen to about its "
        "eigenvalue.",
        why="That takes 0.01/0.00005 = 200 examples, and a few more go to the slower waves.",
        right="215",
        wrong="20",
    ),
)
