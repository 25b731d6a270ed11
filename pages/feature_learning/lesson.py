"""The lesson of /feature-learning."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Points, Slider, by_ratio
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SEED
from nngp_dashboard.page.terms import Term

EXAMPLES = ((-1.6, -0.7), (-1.0, 0.8), (0.6, -0.3), (1.4, 0.6))

RICHNESS = Slider("richness", "Richness γ₀", 2.0, by_ratio(0.001, 10, 10))
TIME = Slider("time", "Training time t", 320.0, (0.0, *by_ratio(0.1, 1000, 10))).up_to(320.0)
POINTS = Points("points", "Training data", None, fewest=1, most=8, bound=3.0)
SIGMA_W = replace(shared.SIGMA_W, default=1.5)
SIGMA_B = replace(shared.SIGMA_B, default=1.0)
WIDTH = replace(shared.WIDTH.up_to(2048), default=128)
TARGET = Choice(
    "target", "Target depends on", "one", {"one": "one input of 20", "all": "all 20 alike"}
)
RATE = Slider("rate", "Learning rate, log₂", -6, tuple(range(-11, 0)))

_NETWORK = (ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, RICHNESS)
_ON_A_LINE = (*_NETWORK, TIME, POINTS, WIDTH)


def _card(title: str, why: str, **values: object) -> Preset:
    resets = (*NETWORK_NAMES, "richness", "time", "points", "width", "target")
    return Preset(title, why, values, resets=resets)


LESSON = Lesson(
    intro="",
    controls=(SEED,),
    views=(
        View(
            "function",
            "The function",
            "So far, wide networks were lazy. Scale the output down and the learning "
            "rate up, and their units must move, at any width. **Drag the richness:** wide real "
            "networks stay with the mean-field limit, which meets the NTK's at the lazy end.",
            controls=_ON_A_LINE,
        ),
        View(
            "units",
            "The units",
            "Each dot is a unit of the infinite network, placed at its kink. Lazy training leaves "
            "them be. In rich training some grow strong, and ReLU's kinks gather in a few places, "
            "usually at the data. **Press Train, and then drag the richness.**",
            controls=_ON_A_LINE,
        ),
        View(
            "kernel",
            "The kernel",
            "The hidden units say which inputs are alike, and at the start that is the NNGP "
            "kernel. Lazy training keeps it. Rich training writes the data into it, and that is "
            "what it means to learn features. **Drag the richness or the time.**",
            controls=_ON_A_LINE,
        ),
        View(
            "payoff",
            "When it pays",
            "Now there are 20 inputs. A kernel must treat them all alike, but rich units can turn "
            "towards those that matter. If only one does, that can save most of the error; if all "
            "do, there is nothing to find. **Drag the richness, and change the target.**",
            controls=(*_NETWORK, TARGET),
        ),
        View(
            "transfer",
            "Tuning in µP",
            "Large networks are too dear to tune. In the standard parametrisation the best "
            "learning rate falls as the width grows. In µP, the rich scaling, it hardly moves: "
            "tune a narrow network, and train a wide one. **Drag across a plot to set the rate.**",
            controls=(RATE,),
        ),
    ),
    presets=(
        _card(
            "Lazy again",
            "At a richness of 0.001 the two limits are one curve, and no unit has to move.",
            richness=0.001,
        ),
        _card(
            "Kinks at the data",
            "The richest network joins the points by nearly straight lines, so it needs bends at "
            "the points alone.",
            view="units",
            richness=10.0,
        ),
        _card(
            "One input in twenty",
            "The units find the input that matters, and beat both kernels severalfold.",
            view="payoff",
            richness=10.0,
        ),
        _card(
            "Nothing to find",
            "The target is the input's length. Rich units still pick favourite directions, and "
            "lose to both kernels.",
            view="payoff",
            richness=10.0,
            target="all",
        ),
    ),
    terms=(
        Term(
            "richness",
            "The number γ₀ that sets how far the units must move to change the output.",
        ),
        Term(
            "lazy", "Said of training in which the units hardly move, although the function does."
        ),
        Term("rich", "Said of training in which the units move far, and so learn features."),
        Term(
            "mean-field limit",
            "The infinitely wide network whose output is a mean over units that each move.",
            "mean field",
        ),
        Term("training time", "The number of steps of gradient descent, times the size of each."),
        Term("feature", "The function of the input that one hidden unit computes."),
        Term("kink", "The input at which a unit's preactivation is zero. A ReLU bends there."),
        Term(
            "strength",
            "The size of a unit's output weight times its input weight: how much a ReLU bends.",
        ),
        Term("learning rate", "The size of each step of training."),
        Term(
            "µP",
            "The maximal update parametrisation: starting sizes and learning rates that shrink "
            "with the width, so that features move equally far at every width.",
        ),
        Term(
            "standard parametrisation",
            "The usual recipe: weights start with the variance 1 / fan-in, and share one learning "
            "rate at any width.",
        ),
        Term("Adam", "Gradient descent in which each weight's step is scaled to about one size."),
        Term("target", "The function that is to be learnt."),
        Term("test error", "The mean of (prediction − target)² on new inputs."),
    ),
    notes=r"""
Click in the plot of the function to add or remove a point, or drag one.

The limit is computed from 4,096 particles, after a first sketch from 512; its ± is its own estimate
of its error. Four real networks are trained beside it. Every network here has its first function
subtracted, so all start at 0 and there is no band, unlike on [Training](training).

**Where the theory stops.** The particles are the limit of one hidden layer, with few inputs and a
fixed set of examples. Deeper networks learn features under the same scaling, but their units do not
move independently. So the last two views have real networks and no mean-field curve. A real network
follows the limit only if it has many more units than examples: try a width of 8.

In *When it pays* the inputs are standard normal and there is no noise. The targets are
$(x_1^2 - 1) / \sqrt 2$ and $(\|x\|^2 - 20) / \sqrt{40}$, so always predicting 0 scores 1. Each
marker is the mean over four sets of examples. Real networks have 256 units and take at most 1,000
steps, which leaves lazy ones worse than their NTK.

In *Tuning in µP*, two hidden ReLU layers take 60 steps of Adam on 1,000 handwritten digits of
8 × 8 pixels. Each marker is the mean of four runs. At $m$ times the width 32, µP divides the
learning rate of the hidden and output weights, and the variance of the latter, by $m$. For Adam
that plays the part of the richness scaling.
""",
)
