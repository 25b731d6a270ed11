"""The exercises of /images."""

from dataclasses import replace

import numpy as np

from nngp_core import GaussianProcess, Network
from nngp_core.typing import Array
from nngp_dashboard.course.exercises import Choose, Predict
from nngp_dashboard.images import inputs, sets
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.images.lesson import SIZE


def _accuracy(network: Network, size: int, *, scrambled: bool = False) -> float:
    digits = sets.digits()
    train, test = (inputs.standardised(part.images) for part in (digits.train, digits.test))
    if scrambled:
        train, test = _scrambled(train), _scrambled(test)
    prior = GaussianProcess(network.kernel, inputs.NOISE_VARIANCE)
    scores = prior.condition(train[:size], digits.targets(digits.train.labels[:size])).mean(test)
    return float(100 * (scores.argmax(axis=1) == digits.test.labels).mean())


def _scrambled(x: Array) -> Array:
    return np.random.default_rng(0).permutation(x, axis=1)


def _spending(settings: Settings) -> tuple[str, list[Reading]]:
    network, size = settings.network, settings[SIZE]
    layers = _accuracy(replace(network, depth=2 * network.depth), size)
    images = _accuracy(network, 2 * size)
    return "images" if images > layers else "layers", [
        Reading("before", _accuracy(network, size), unit="%"),
        Reading("with more layers", layers, unit="%"),
        Reading("with more images", images, unit="%"),
    ]


def _scrambling(settings: Settings) -> tuple[str, list[Reading]]:
    before, after = (
        _accuracy(settings.network, settings[SIZE], scrambled=scrambled)
        for scrambled in (False, True)
    )
    outcome = "same" if after == before else "chance" if after < 20 else "worse"
    return outcome, [Reading("before", before, unit="%"), Reading("after", after, unit="%")]


EXERCISES = (
    Predict(
        name="few",
        question="The NNGP sees just two examples of each digit. Guessing would get 10% of the "
        "test images right. What share does it get, to within 6 points?",
        given={"view": "doubt", "size": 20},
        quantity="accuracy in %",
        measure=lambda settings: _accuracy(settings.network, settings[SIZE]),
        within=6,
        hint="With so few it does little more than pick the most similar example. How often is "
        "that the right digit?",
        why="Digits of one class overlap a great deal, so most of the way is gone with very few.",
        right="80",
        wrong="30",
    ),
    Choose(
        name="spend",
        question="An NNGP of two hidden layers has learnt from 100 digits. Which helps more?",
        given={"view": "growth", "size": 100, "width": 32},
        options={"layers": "twice the layers", "images": "twice the images"},
        outcome=_spending,
        hint="Which of the two brings anything new about digits?",
        why="Layers only reshape one curve, from the pixels' correlation to the outputs'.",
        right="images",
        wrong="layers",
    ),
    Choose(
        name="scramble",
        question="The 64 pixels are shuffled, in the same way in every image, until no person can "
        "read them. What happens to a dense NNGP that learns and is tested on these?",
        given={"view": "doubt"},
        options={"chance": "it can only guess", "worse": "it gets worse", "same": "nothing"},
        outcome=_scrambling,
        hint="Step 1 of the derivation says what the kernel sees of two images.",
        why="A dense network does not know which pixels are neighbours. A convolution does.",
        right="same",
        wrong="worse",
    ),
)
