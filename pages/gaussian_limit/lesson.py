"""The lesson of /gaussian-limit."""

from dataclasses import replace

from nngp_dashboard.page.controls import Choice
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B, SIGMA_W, WIDTH
from nngp_dashboard.page.terms import Term
from nngp_dashboard.scenes.stages import X

X2 = replace(X, name="x2", label="Second input x′", default=-0.5)
STAGE_NAMES = ("preactivations", "activations", "outputs")
STAGE = Choice("stage", "Show", "outputs", {name: name for name in STAGE_NAMES})


def _figure(number: int, stage: str, why: str) -> Preset:
    values = {"view": "curves", "stage": stage, "x2": 1.5, "width": 1000}
    return Preset(
        stage.capitalize(), why, values, source=f"Figure {number}", resets=(*NETWORK_NAMES, "x")
    )


LESSON = Lesson(
    intro="",
    controls=(ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(10), SEED),
    views=(
        View(
            "pairs",
            "Two inputs",
            "Each dot is one random network, read at two inputs. The activation bends a Gaussian "
            "cloud out of shape, and the sum over many units makes it Gaussian again: so a wide "
            "network is a Gaussian process, the NNGP. The ellipses mark two standard deviations.",
            controls=(WIDTH, X, X2),
        ),
        View(
            "curves",
            "From curves to dots",
            "Cut each curve at two inputs, and its two heights make one dot. Near inputs give a "
            "thin ellipse, distant ones a fat or falling one. **Drag across the curves to move "
            "x′.** The small plots show five more pairs.",
            controls=(DEPTH.up_to(3), WIDTH.up_to(1024), STAGE, X, X2),
        ),
        View(
            "width",
            "Becoming Gaussian",
            "A narrow network's output has too sharp a peak and too heavy tails. Excess kurtosis "
            "measures that, and is 0 for a Gaussian: double the width, and it halves. **Drag "
            "across the kurtosis plot to change the width.**",
            controls=(replace(WIDTH, default=1), X),
        ),
        View(
            "kernels",
            "Kernel and NTK",
            "One finite network has a kernel of its own, and a tangent kernel (NTK) that steers "
            "its training. Both are random, and both settle on their limits: four times the width, "
            "half the error. Add layers to see how much more width a deep network needs.",
        ),
    ),
    presets=(
        _figure(2, "preactivations", "Straight lines: exactly Gaussian at any two inputs."),
        _figure(3, "activations", "Not Gaussian, but with known moments."),
        _figure(4, "outputs", "Sums of 1,000 units: Gaussian once more."),
        Preset(
            "The right ellipse, the wrong shape",
            "One unit and no bias make a cross, not a cloud. The covariance is exact all the same.",
            {"width": 1, "sigma_b": 0.0, "x2": -1.0},
            resets=(*NETWORK_NAMES, "x"),
        ),
        Preset(
            "Depth undoes width",
            "Ten layers of 128 units are about as far from Gaussian as one layer of 12.",
            {"view": "width", "width": 128, "depth": 10, "sigma_w": 1.41, "sigma_b": 0.0},
            resets=(*NETWORK_NAMES, "x"),
        ),
        Preset(
            "Chaos reaches the gradients",
            "Ten steep tanh layers: the kernel settles as usual, but the NTK is far behind.",
            {"view": "kernels", "activation": "tanh", "depth": 10, "sigma_w": 3.0},
        ),
    ),
    notes=r"""
In a deeper network the plots show the last hidden layer, and the predictions are those of infinite
width. Observed ellipses come from 1,000 networks, or as few as 200 very large ones; only some are
drawn as dots. Error bars, and numbers after ±, are one standard error.

**Kurtosis.** The line is exact for one hidden layer; for more it is the leading term in $1/D$, and
fails where it is not well below 1. The markers measure $\operatorname{var} Q$ in real networks,
which is far less noisy than a histogram's fourth moment. Both measurements run low when the tails
are very heavy.

**Kernels.** A network's own kernel is $\sigma_\beta^2 + \sigma_\omega^2 \sum_d h_d h'_d / D$, and
its NTK is $\nabla f(x) \cdot \nabla f(x')$ over all its parameters. The error is the root mean
square of $\lVert \hat K - K \rVert / \lVert K \rVert$ on the inputs −2, 0.5 and 1.5. The dotted
line predicts only the slope: its height is fitted to the kernel's last three markers.

**In the tutorial,** equation 12 has the variance $q$ of $z$ where $\mathbb E[h] = \sqrt{q / 2\pi}$
needs its root (0.822 at $x = 2$, not 1.696). Equations 13 and 15 are second moments, not
covariances (at $x = \pm 2$ the covariance is −0.651, not +0.026). And the outputs are Gaussian only
as $D \to \infty$.
""",
    terms=(
        Term(
            "ellipse",
            "The outline that a covariance gives to a cloud of pairs. The thinner it is, the "
            "better one value predicts the other.",
        ),
        Term(
            "tail",
            "The far end of a distribution. Heavy tails make extreme values more common than in a "
            "Gaussian.",
        ),
        Term(
            "central limit theorem",
            "A sum of many independent random terms is nearly Gaussian, whatever the shape of "
            "each.",
        ),
    ),
)
