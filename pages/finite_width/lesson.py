"""The lesson of /finite-width."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Slider, by_ratio
from nngp_dashboard.page.lesson import NETWORK_NAMES, Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B, SIGMA_W
from nngp_dashboard.page.terms import Term
from nngp_dashboard.scenes.data_sets import DATA, POINTS, SIGNAL

WIDTH = replace(shared.WIDTH.up_to(512), default=8)
# Without noise no narrow network passes through the data, and there is no posterior.
NOISE = replace(shared.NOISE, stops=by_ratio(0.01, 2))
UPDATES = Slider(
    "updates", "Observations learnt", 1000, (*range(1, 20), *map(round, by_ratio(20, 2000, 10)))
)

#: The damped cosine, under a prior that expects smaller bends than it has.
SURPRISING = {"signal": 1.0}
_PARABOLA = tuple((x / 5, round(0.45 * (x / 5) ** 2 - 0.7, 3)) for x in range(-9, 10, 2))


def _card(title: str, why: str, **values: object) -> Preset:
    return Preset(title, why, values, resets=(*NETWORK_NAMES, "data", "points", "noise", "signal"))


LESSON = Lesson(
    intro="",
    controls=(
        *(DATA, POINTS, ACTIVATION, KNOTS, SIGMA_W, SIGMA_B, DEPTH.up_to(3)),
        *(NOISE, SIGNAL, WIDTH, SEED),
    ),
    views=(
        View(
            "posterior",
            "The real network",
            "Bayes' rule for the weights of a real network, over the formula for infinite width. "
            "**Drag the width, and the two merge.** A narrow network moves its kinks to the data; "
            "a wide one leaves them, unless it is [scaled to learn features](feature-learning). "
            "Click the first plot to edit data.",
        ),
        View(
            "width",
            "Against width",
            "The real posterior closes in on the process as the width grows. The evidence, which "
            "is how probable a model found the data, need not rise with it: the best width can be "
            "a small one. **Drag across a plot to choose the width.**",
        ),
        View(
            "tagi",
            "TAGI",
            "TAGI keeps one mean and one variance for each weight, and updates them after each "
            "observation, going round and round the data. **Drag the observations learnt.** Its "
            "band shrinks with every pass, whatever the truth: it starts too wide, and with few "
            "units it ends too narrow.",
            controls=(UPDATES,),
        ),
    ),
    presets=(
        _card(
            "Wide enough",
            "With 512 units the eye cannot tell the real posterior from the process's, and the "
            "kinks stay where the prior put them.",
            width=512,
        ),
        _card(
            "Eight units beat infinity",
            "They learn features, by moving their kinks to the bends in the data. The process "
            "cannot, and finds these data far less probable.",
            view="width",
            width=8,
            **SURPRISING,
        ),
        _card(
            "Two units lose",
            "Three straight pieces cannot follow a parabola, and yet their band is narrow. The "
            "evidence is not fooled.",
            points=_PARABOLA,
            width=2,
            noise=0.02,
            signal=1.0,
        ),
        _card(
            "TAGI after one pass",
            "Bayes' rule needs to see each point once. TAGI forgets how the weights depend on each "
            "other, and has learnt little.",
            view="tagi",
            updates=15,
        ),
    ),
    terms=(
        Term(
            "kink",
            "The input at which a first-layer unit's preactivation is zero. A ReLU bends there.",
            "[Cc]entres",
        ),
        Term("feature", "The function of the input that one hidden unit computes."),
        Term("process", "The Gaussian process that the network becomes at infinite width."),
        Term(
            "distance",
            "The root mean square difference between two means across the plot, in standard "
            "deviations of the process or, for TAGI, of the true posterior.",
        ),
        Term("linearised", "With the activation replaced by its tangent at the input's mean."),
    ),
    notes=r"""
The hidden weights are drawn by sequential Monte Carlo, which also gives the evidence. Standard
errors come from the scatter of 16 independent runs. That of the distance is the root mean square
of the mean's own error, which errs on the large side.

With all means at zero, TAGI's hidden layers would never learn. So half of each weight's prior
variance is spent on drawing its mean. The observations come in a random order, again and again,
and the true posterior is that of the ones seen so far, each counted once.
""",
)
