"""The lesson of /training."""

import math
from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Points, Slider, by_ratio, evenly
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED
from nngp_dashboard.page.terms import Term

EXAMPLES = ((-2.0, -0.6), (-1.1, 0.8), (0.0, -0.2), (0.9, -0.8), (2.0, 0.7))

TIME = Slider("time", "Training time t", 10.0, (0.0, *by_ratio(0.01, 10_000, 10), math.inf))
POINTS = Points("points", "Training data", None, fewest=1, most=16, bound=3.0)
READ_AT = Slider("at", "Read off at x", -0.5, evenly(-3, 3, 0.1))
SIGMA_W = replace(shared.SIGMA_W, default=1.5)
SIGMA_B = replace(shared.SIGMA_B, default=1.0)
# Narrower ReLU networks move their kinks, and end as near the posterior as their own theory.
WIDTH = replace(shared.WIDTH, default=1024)
# Gradient descent has no noise model, so the posterior to compare with has none unless asked.
NOISE = replace(shared.NOISE, default=0.0)
DRIFT_WIDTH = replace(WIDTH, default=16, stops=tuple(2**power for power in range(4, 13)))

LESSON = Lesson(
    intro="",
    controls=(TIME, POINTS, ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(10)),
    views=(
        View(
            "descent",
            "Gradient descent",
            "**Drag the time, or drag across the loss.** A formula says where infinitely wide "
            "networks are throughout their training; real ones, trained step by step, follow it "
            "if they are wide. Click in the left figure to add or remove a point.",
            controls=(NOISE, WIDTH, READ_AT, SEED),
        ),
        View(
            "bayes",
            "Against Bayes",
            "Training and Bayes' rule start from one prior, and at $t = \\infty$, without noise, "
            "both fit the data. Yet they differ between the points and beyond them: training moves "
            "along the neural tangent kernel, and Bayes' rule along the prior's own.",
            controls=(NOISE, READ_AT),
        ),
        View(
            "drift",
            "Why it is linear",
            "Each real network has a twin, which is linear in the weights and starts as the same "
            "function. Both take the same steps. **Raise the width:** the weights move less, the "
            "tangent kernel stays put, and the twins become one. Must it be so? See "
            "[Feature learning](feature-learning).",
            controls=(DEPTH.up_to(3), DRIFT_WIDTH, SEED),
        ),
    ),
    presets=(
        Preset(
            "Wide enough to be lazy",
            "Among 2,048 tanh units none moves far, and real networks scatter as the band says.",
            {"activation": "tanh", "sigma_w": 2.0, "sigma_b": 1.5, "width": 2048, "time": math.inf},
        ),
        Preset(
            "Too narrow for the theory",
            "Eight ReLU units have to move their kinks to fit, which the formula knows nothing of.",
            {"width": 8, "time": 100.0},
        ),
        Preset(
            "Training is not Bayes",
            "Five layers, trained for ever. The same data and prior give another mean and band.",
            {"view": "bayes", "depth": 5, "sigma_w": 1.4, "sigma_b": 0.3, "time": math.inf},
            resets=(*NETWORK_NAMES, "noise"),
        ),
    ),
    notes=r"""
Every weight and bias starts as a standard normal, and a layer computes
$\sigma_\omega W h / \sqrt{D} + \sigma_\beta b$. The time $t$ is the sum of the learning rates so
far. The noise $\sigma_n$ enters the posterior only. Bands are two standard deviations of the
function.

Where $\Theta(X, X)$ is singular, as with two points at one $x$, training ends at the least squares
fit. Real networks take full-batch steps, as long as is stable, until their loss has fallen by a
factor of $10^7$. The work allowed is fixed; the legend says if it ran out first.

A twin is $f_0(x) + \nabla_\theta f_0(x) \cdot (\theta - \theta_0)$. The drift of the weights and of
the tangent kernel is the size of their change over their size at the start; that of the output is
its root mean square distance from the twin's. Each marker is the mean of eight networks. Lee et al.
prove that all three fall at least as $1/\sqrt{D}$ once $D$ is large. With a smooth activation, such
as erf, the last two come nearer to $1/D$.
""",
    terms=(
        Term(
            "training time",
            "The number of steps of gradient descent, times the size of each.",
        ),
        Term(
            "lazy",
            "Said of training in which each weight hardly moves, although the function does.",
        ),
    ),
)
