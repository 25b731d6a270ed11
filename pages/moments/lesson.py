"""The lesson of /moments."""

from dataclasses import replace

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Slider, by_ratio, evenly
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import ACTIVATION, KNOTS, SEED, SIGMA_B
from nngp_dashboard.page.terms import Term

MU = Slider("mu", "Input mean μ<sub>Z</sub>", 0.5, evenly(-4, 4, 0.05))
SIGMA = Slider("sigma", "Input sd σ<sub>Z</sub>", 1.0, evenly(0.05, 3, 0.05))
SAMPLES = Slider("samples", "Samples N", 1000, tuple(map(round, by_ratio(10, 10_000, 10))))
RHO = Slider("rho", "Correlation ρ", 0.6, evenly(-1, 1, 0.05))
SMOOTH = Choice("smooth", "Compare with", "tanh", {"tanh": "tanh", "sigmoid": "sigmoid"})
SIGMA_W = replace(shared.SIGMA_W, default=1.4)
DEPTH = replace(shared.DEPTH.up_to(12), default=6)
UNCERTAINTY = Slider("uncertainty", "Uncertainty, %", 10, tuple(range(0, 101, 5)))

_EXACT = (ACTIVATION, KNOTS, MU, SIGMA)
_SAMPLED = (*_EXACT, SAMPLES, SEED)


def _comparison(title: str, name: str, why: str) -> Preset:
    values = {"view": "mu", "activation": name, "samples": 10_000}
    return Preset(title, why, values, source="pyTAGI")


LESSON = Lesson(
    intro="",
    controls=(),
    views=(
        View(
            "mixture",
            "Mixture",
            "A Gaussian $Z$ goes in and $A = \\varphi(Z)$ comes out. Each flat piece of the "
            "activation gathers its share into a point mass, and each sloping piece passes on a "
            "truncated Gaussian. **Choose “your own” activation to reshape it.**",
            controls=_EXACT,
        ),
        View(
            "mu",
            "Against μ",
            "The exact moments run through the Monte Carlo samples. Linearising, which swaps the "
            "activation for its tangent at the mean, is right only while the input keeps clear of "
            "every bend. **Drag across a plot to move the mean.**",
            controls=_SAMPLED,
        ),
        View(
            "sigma",
            "Against σ",
            "All three ways agree for a narrow input, unless it sits on a kink. As it widens it "
            "reaches bends that the tangent knows nothing of: the linearised mean never moves at "
            "all. **Drag across a plot to widen the input.**",
            controls=_SAMPLED,
        ),
        View(
            "gain",
            "Gain",
            "The gain $J$ is the activation's slope, averaged over the input. That one number "
            "carries the covariance with any $H$ that is jointly Gaussian with $Z$: "
            "$\\operatorname{cov}(A, H) = J \\operatorname{cov}(Z, H)$. Here $H$ has variance 1.",
            controls=(*_SAMPLED, RHO),
        ),
        View(
            "map",
            "Error map",
            "Linearised minus exact, for every input at once: warm where the tangent says too "
            "much, blue where it says too little. The errors fan out from each bend as the input "
            "widens. **Drag on a map to choose the input.**",
            controls=_EXACT,
        ),
        View(
            "samples",
            "1/√N",
            "Monte Carlo is right on average, but slow to become precise: each further digit costs "
            "a hundred times the samples. The exact formula needs none. **Drag across a plot to "
            "add samples.**",
            controls=_SAMPLED,
        ),
        View(
            "smooth",
            "Hard or smooth",
            "pyTAGI's “mixture tanh” and “mixture sigmoid” are three straight pieces. Their "
            "moments are exact for those hard functions, not for the smooth ones of the same name: "
            "the hard sigmoid is twice as steep as the logistic.",
            controls=(SMOOTH, MU, SIGMA),
        ),
        View(
            "layers",
            "Through layers",
            "Sixty-four copies of the Gaussian enter a random network, and each layer passes on "
            "only means and variances. Exact moments stay near Monte Carlo, though they ignore "
            "correlations between units. The tangent's errors add up from layer to layer.",
            controls=(*_SAMPLED, SIGMA_W, SIGMA_B, DEPTH, UNCERTAINTY),
        ),
    ),
    presets=(
        Preset("Through a ReLU", "A point mass and a truncated Gaussian.", {}, source="pyTAGI"),
        _comparison("Mixture ReLU", "relu", "Exact against Monte Carlo, for one kink."),
        _comparison("Mixture tanh", "hard_tanh", "The same for tanh as three straight pieces."),
        Preset(
            "Draw your own",
            "Drag the points, or click to add or remove one. The other pages then use it too.",
            {"activation": "own", "mu": 0.0},
        ),
        Preset(
            "The unit that is not dead",
            "Just below the kink the tangent is flat and sees no output. In truth the unit fires "
            "46% of the time.",
            {"mu": -0.1},
            resets=("activation", "sigma"),
        ),
        Preset(
            "Not the same sigmoid",
            "For a standard normal input, the mixture sigmoid has three times the variance of the "
            "logistic.",
            {"view": "smooth", "smooth": "sigmoid", "mu": 0.0},
            resets=("sigma",),
        ),
    ),
    notes=r"""
The closed forms for ReLU and the hard tanh are Lucas Alric's. A smooth activation is integrated
close to rounding error. On a kink, the tangent has the mean of the two slopes. Error bars, and
numbers after ±, are one standard error. Each marker has draws of its own.

**Through layers,** a weight has a mean $W$, drawn at random, and a variance $V$; the uncertainty is
the share of the prior variance that is left in $V$. Inputs with means $m$ and variances $v$ give
$\mu_Z = m W + b$ and $\sigma_Z^2 = v\,(W^2 + V) + m^2 V + s$, where the bias is
$\mathcal N(b, s)$. This is the forward pass of TAGI, which the page on finite width trains.

**In the source,** “tanh” is the hard tanh, $\min(\max(z, -1), 1)$, and the mixture sigmoid has
slope ½ at 0 where the logistic has ¼. Its printed variances subtract nearly equal numbers, and can
come out negative in floating point; the sum of step 2 cannot.
""",
    terms=(
        Term(
            "point mass",
            "A single value that has a probability of its own, such as the 0 of a ReLU.",
        ),
        Term(
            "truncated Gaussian",
            "A Gaussian with one or both ends cut off.",
        ),
        Term(
            "mixture",
            "A distribution made of several others, each of which is picked with some probability.",
        ),
        Term(
            "linearised",
            "Computed as if the activation were the straight line that touches it at the input's "
            "mean.",
            r"[Ll]inearising",
        ),
        Term(
            "gain",
            "The activation's slope, averaged over its input. It is written J.",
        ),
        Term(
            "sigmoid",
            "An S-shaped activation from 0 to 1. The usual one is the logistic function, 1/(1 + "
            "e<sup>−z</sup>).",
            r"logistic",
        ),
    ),
)
