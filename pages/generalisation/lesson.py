"""The lesson of /generalisation."""

import math
from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Slider, by_ratio
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B
from nngp_dashboard.page.terms import Term

#: The amplitude of cos kθ at each frequency k of a target.
TARGETS = {
    "waves": {1: 1.0, 4: 0.5, 10: 0.25},
    "pair": {2: 0.7, 3: 0.7},
    "square": {k: round(4 / (math.pi * k), 4) * (-1) ** (k // 2) for k in range(1, 32, 2)},
}

TARGET = Choice(
    "target",
    "Target",
    "waves",
    {"waves": "waves 1, 4 and 10", "pair": "waves 2 and 3", "square": "square wave"},
)
KERNEL = Choice("kernel", "Learn by", "nngp", {"nngp": "Bayes (NNGP)", "ntk": "descent (NTK)"})
FREQUENCY = Slider("frequency", "Frequency k", 4, tuple(range(25)))
EXAMPLES = Slider(
    "examples", "Examples n", 32, tuple(sorted({round(2 ** (n / 4)) for n in range(37)}))
)
SIGMA_W = replace(shared.SIGMA_W, default=1.5)
NOISE = replace(shared.NOISE, stops=by_ratio(0.01, 2))
WIDTH = shared.WIDTH.up_to(256)

_LEARNING = (KERNEL, TARGET, EXAMPLES, NOISE)


def _card(title: str, why: str, **values: object) -> Preset:
    return Preset(title, why, values, resets=(*NETWORK_NAMES, "noise", "kernel", "target"))


LESSON = Lesson(
    intro="",
    controls=(ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(12), SEED),
    views=(
        View(
            "spectrum",
            "Spectrum",
            "Walk the input round a circle, and a random network traces a sum of waves. The "
            "variance of the wave with frequency $k$ is the kernel's eigenvalue $\\lambda_k$. "
            "Fast waves mostly get very little. **Change the depth and the activation.**",
            controls=(FREQUENCY, WIDTH),
        ),
        View(
            "modes",
            "Wave by wave",
            "A wave is learnt once the examples outweigh its small eigenvalue, so slow waves come "
            "first and each faster one waits its turn. **Drag the number of examples, or drag "
            "across the second figure.**",
            controls=_LEARNING,
        ),
        View(
            "curve",
            "Learning curve",
            "The eigenvalues alone predict the error on new inputs, usually within 15% from 64 "
            "examples. With 16 or fewer the formula can be off severalfold, and by half for a "
            "rough kernel that passes through every example, such as the NTK with little noise.",
            controls=_LEARNING,
        ),
    ),
    presets=(
        _card(
            "A wave it can never learn",
            "Without biases, one ReLU layer gives frequency 3 the eigenvalue 0. No amount of data "
            "helps, until you add a little σ<sub>β</sub>.",
            view="modes",
            target="pair",
            sigma_b=0.0,
            examples=512,
        ),
        _card(
            "Smooth units, slow learning",
            "With tanh the eigenvalues fall exponentially. The error waits on a plateau for the "
            "next wave.",
            view="curve",
            activation="tanh",
            examples=128,
        ),
        _card(
            "Depth flattens the spectrum",
            "Five tanh layers with large weights give fast waves far more than one layer does.",
            activation="tanh",
            depth=5,
            sigma_w=2.5,
            noise=0.2,
        ),
        _card(
            "A square wave by descent",
            "A jump needs every frequency, so the error falls as a power of the examples.",
            view="curve",
            kernel="ntk",
            target="square",
            noise=0.32,
            examples=128,
        ),
    ),
    terms=(
        Term("frequency", "How many times a wave rises and falls, once round the circle."),
        Term("spectrum", "A kernel's eigenvalues, in the order of their frequencies."),
        Term("amplitude", "The height of a wave: the a in a cos kθ."),
        Term("target", "The function that is to be learnt."),
        Term("example", "An input at a random angle, with the target's value there plus noise."),
        Term(
            "test error",
            "The mean of (prediction − target)² round the circle, averaged over training sets.",
        ),
        Term("learning curve", "The test error against the number of examples."),
    ),
    notes=r"""
Real networks measure $\lambda_k$ as the mean square of their $k$-th Fourier coefficient. With one
hidden layer that is the NNGP's eigenvalue at any width; a deeper network must be wide.

The experiment draws 64 training sets and takes the posterior mean of each. With the NTK in place
of the NNGP, that mean is the average infinitely wide network after gradient descent, held near its
start by a penalty in proportion to $\sigma_n^2$. The square wave is cut off above frequency 31.
""",
)
