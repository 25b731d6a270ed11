"""The exercises of /architectures."""

from nngp_dashboard.course.exercises import Choose, Find, Predict
from nngp_dashboard.page.scene import Reading
from nngp_dashboard.page.settings import Settings
from pages.architectures import scene, signals
from pages.architectures.control import read
from pages.architectures.lesson import BLOCKS, SHIFT, design


def _variance(settings: Settings) -> float:
    return float(scene.variance(signals.exact(design(settings), signals.PAIR))[-1])


def _gap(settings: Settings) -> Reading:
    return Reading("1 − correlation", scene.gap(signals.exact(design(settings), signals.PAIR))[-1])


def _invariance(settings: Settings) -> tuple[str, list[Reading]]:
    alike = scene.likeness(signals.exact(design(settings), signals.PATTERNS))[settings[SHIFT]]
    return "same" if alike > 1 - 1e-9 else "differs", [Reading("the correlation", alike)]


EXERCISES = (
    Predict(
        name="growth",
        question="A signal of variance 1 passes four residual blocks, each a ReLU and a Dense with "
        "σ<sub>ω</sub> = 1 and no bias. What is its variance then?",
        given={"stack": read("dense/skip-relu-dense/flatten,dense"), "blocks": 4},
        quantity="variance",
        measure=_variance,
        within=0.1,
        hint="A ReLU keeps half of the mean square, and independent variances add.",
        why="Each block multiplies it by 1 + ½, and 1.5<sup>4</sup> ≈ 5.06. A LayerNorm at the "
        "start of the branch would make each block add ½ instead.",
        right="5.06",
        wrong="3",
    ),
    Find(
        name="forget",
        question="After 8 blocks, the plain network has 1 − correlation near 0.07. Find a number "
        "of blocks that brings it between 10<sup>−5</sup> and 10<sup>−4</sup>.",
        given={"family": "plain"},
        slider=BLOCKS,
        measure=_gap,
        between=(1e-5, 1e-4),
        hint="Extend the straight line. How many blocks does a factor of 10 take?",
        why="Every block multiplies what is left by the same factor, χ<sub>1</sub>.",
        right="29",
        wrong="12",
    ),
    Choose(
        name="edges",
        question="A convolutional network ends in pooling, but pads its input with zeros and does "
        "not wrap it round. Does it give a shifted bump exactly the same output?",
        given={"view": "shifts", "family": "convolutional", "blocks": 2}
        | {"stack": read("conv:1:0:3:same/relu,conv:1.4:0:3:same/average,dense")},
        options={"same": "yes, pooling sees to that", "differs": "no, only nearly"},
        outcome=_invariance,
        hint="Each convolution spreads the bump by one position. What happens at the ends?",
        why="What spreads over an end is lost, so the network can tell how near the end a bump is.",
        right="differs",
        wrong="same",
    ),
)
