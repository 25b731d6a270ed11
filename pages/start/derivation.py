"""The whole course in four steps."""

from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import NOISE, Settings

REFERENCES = {
    references.NEAL: "Found that a wide network with one hidden layer is a Gaussian process.",
    references.LEE_2018: "Carried that to deep networks, and put it to work on images.",
    references.MATTHEWS: "Proved it for deep networks whose layers all widen together.",
    references.RASMUSSEN_WILLIAMS: "The textbook on Gaussian processes, free to read.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Go from random weights to a prediction, with one observation."""
    yield Step(
        "Random weights make a random function",
        r"""
A unit takes the input $x$, multiplies it by a weight $\omega$, adds a bias $\beta$, and bends the
result with the activation $\varphi$. With one hidden layer, the network adds up $D$ such units,
with a second set of weights and one more bias:

$$
f(x) = \beta' + \frac{1}{\sqrt D} \sum_{d=1}^{D} \omega'_d\, \varphi(\beta_d + \omega_d\, x)
$$

Nobody chooses these numbers. They are drawn from bell curves around 0, with the standard deviations
$\sigma_\omega = @sigma_w$ for weights and $\sigma_\beta = @sigma_b$ for biases. Each draw is
another function $f$.
""",
    )
    yield Step(
        "Many units make it Gaussian",
        r"""
A sum of many independent random terms follows a bell curve, whatever the terms look like. So as $D$
grows, $f(x)$ becomes Gaussian at every input, and at any several inputs together. Such a random
function is called a Gaussian process.
""",
    )
    k = settings.network.kernel([0.0, 1.0])
    yield Step(
        "One function then describes it",
        r"""
Gaussians of mean 0 are fixed by their covariances. So all that is left of the network is
$k(x, x')$, the average of $f(x)\, f(x')$ over all draws. This is its kernel, and there is a formula
for it. For your network, with $L = @depth$:

$$
k(0, 0) = @at_0, \qquad k(0, 1) = @across, \qquad k(1, 1) = @at_1
$$
""",
        at_0=k[0, 0],
        across=k[0, 1],
        at_1=k[1, 1],
    )
    spread = k[0, 0] + settings[NOISE] ** 2
    yield Step(
        "Learning is then a formula",
        r"""
Suppose that you observe $y = 1$ at $x = 0$, with an error of about $\sigma_n = @noise$. Keep only
the functions that agree. At $x = 1$ their mean is

$$
\frac{k(0, 1)}{k(0, 0) + \sigma_n^2}\, y = \frac{@across}{@at_0 + @noise^2} = @mean
$$

The more two values covary, the more one tells about the other. With several observations the
fraction becomes a system of linear equations. The figure solves it anew each time you move a point.
""",
        at_0=k[0, 0],
        across=k[0, 1],
        mean=k[0, 1] / spread if spread else 0,
    )
