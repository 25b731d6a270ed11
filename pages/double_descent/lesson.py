"""The lesson of /double-descent."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Slider, by_ratio
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SEED, SIGMA_B, SIGMA_W
from nngp_dashboard.page.terms import Term

#: The amplitude of each degree of a polynomial in the first input. Their squares sum to 1.
TARGETS = {"line": (0.0, 1.0), "bend": (0.0, 0.8, 0.6)}

TARGET = Choice("target", "Target", "line", {"line": "a straight line", "bend": "a parabola"})
WIDTH = replace(
    shared.WIDTH, default=100, stops=tuple(sorted({*map(round, by_ratio(1, 1000)), 2000}))
)
EXAMPLES = Slider("examples", "Examples n", 100, tuple(map(round, by_ratio(10, 250))))
RIDGE = Slider("ridge", "Ridge δ", 1e-4, by_ratio(1e-6, 10, 4))
DIMENSIONS = Slider("dimensions", "Input dimensions d", 15, tuple(range(8, 51)))
NOISE = replace(shared.NOISE, default=0.32)
# The peak must lie among the numbers of examples that can be tried.
FIXED_WIDTH = replace(WIDTH.up_to(200), default=50)

_STORY = (*NETWORK_NAMES, "noise", "target", "width", "examples", "ridge", "dimensions")


def _card(title: str, why: str, **values: object) -> Preset:
    return Preset(title, why, values, resets=_STORY)


LESSON = Lesson(
    intro="",
    controls=(
        ACTIVATION,
        KNOTS,
        SIGMA_W,
        SIGMA_B,
        NOISE,
        RIDGE,
        EXAMPLES,
        TARGET,
        DIMENSIONS,
        SEED,
    ),
    views=(
        View(
            "width",
            "Against width",
            "A hidden layer stays random, and only the last layer is fitted. With little ridge the "
            "test error peaks where there are just enough weights to fit every example. Wider "
            "still, it falls again, to the NNGP's. **Drag the examples, then raise the ridge.**",
            controls=(WIDTH,),
        ),
        View(
            "why",
            "Why it peaks",
            "With as many weights as examples there is only one exact fit. It must use a mixture "
            "of units that is almost zero on the data, so its weights are huge. More units give a "
            "choice of fits, and the smallest is taken. **Raise the ridge past the dip.**",
            controls=(WIDTH,),
        ),
        View(
            "examples",
            "Against examples",
            "The same peak, from the other side. At a fixed width and with little ridge, more data "
            "make the network worse as their number nears that of the weights. **Drag across the "
            "map** to choose the width and the examples.",
            controls=(FIXED_WIDTH,),
        ),
    ),
    presets=(
        _card(
            "Ridge removes the peak",
            "A small price on large weights forbids the wild fit. Now wider is always better, and "
            "the NNGP is the best of all.",
            ridge=0.1,
        ),
        _card(
            "More data can hurt",
            "This network does far better with 40 examples than with twice as many.",
            view="examples",
            width=79,
            examples=79,
        ),
        _card(
            "A peak without noise",
            "What the units cannot express of a parabola acts as noise, and is blown up likewise.",
            noise=0.0,
            target="bend",
        ),
        _card(
            "Linear units have no peak",
            "However many there are, they span only the 15 inputs and a constant, and can never "
            "fit 100 noisy examples.",
            activation="linear",
        ),
    ),
    terms=(
        Term(
            "ridge",
            "The δ in a fit that minimises the squared errors plus δ times the squared weights.",
        ),
        Term("example", "A random input, with the target's value there plus noise."),
        Term("target", "The function that is to be learnt. Its mean square is 1."),
        Term(
            "test error",
            "The mean of (prediction − target)² on new inputs. Always predicting 0 scores 1.",
        ),
        Term("training error", "The mean of (prediction − y)² on the examples."),
        Term("feature", "The function of the input that one hidden unit computes."),
    ),
    notes=r"""
Inputs are spread evenly over a sphere in $d$ dimensions, and the target depends on the first of
them. The last layer has $D$ weights and, unless $\sigma_\beta = 0$, a bias, so the peak is at
$D + 1 = n$. Each marker is the mean of 48 networks, each with its own examples, and its bar is one
standard error. The smallest eigenvalue is their geometric mean, and leaves out those that are 0.

**Where the theory stops.** It treats the kernel's eigenfunctions as independent Gaussians, which
takes many dimensions and many examples. The test error is then mostly within 15%. Close to the
peak it can be half the truth, and so can the weights of a few units. There, with little ridge, rare
networks dominate the mean, so the bars too can be short. On a circle there is no peak to speak of.

The NNGP's own curve can have a gentle rise too, where the examples are about as many as the
polynomials up to some degree. It has the same cause.

Here the hidden layer never learns. A network that trains all its layers has many more weights than
units, and fits the examples at a far smaller width; see [Feature learning](feature-learning).
""",
)
