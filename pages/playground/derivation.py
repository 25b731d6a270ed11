"""How regression on labels classifies, and why Bayes' rule and training draw different lines."""

import math
from collections.abc import Iterator

import numpy as np

from nngp_core import Refusal
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.playground import theory
from pages.playground.examples import examples
from pages.playground.lesson import NOISE, TIME

REFERENCES = {
    references.LEE_2018: "Classifies by regression on the labels, with the NNGP.",
    references.JACOT: "Shows that the tangent kernel stays fixed at infinite width.",
    references.LEE_2019: "Section 2 gives the mean and variance of trained wide networks.",
    references.RASMUSSEN_WILLIAMS: "Section 6.5 treats least-squares classification, and chapter "
    "3 the likelihoods that are made for classes.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Follow the top right corner of the map through both formulas."""
    network, time = settings.network, settings[TIME]
    train, held = examples(settings)
    if not len(train):
        raise Refusal("there are no examples yet; paint some")
    yield Step(
        "Classes become numbers",
        r"""
Give each of the $n = @n$ examples the label $y = -1$ if it is a dot and $y = +1$ if it is a
triangle, and fit a function $f$ to these numbers as in regression. A new point gets the class of
the sign of $f$, so the boundary is the line $f = 0$. Treating labels as noisy measurements is
a convenience, but it keeps every formula exact.
""",
        n=len(train),
    )
    bayes = theory.posterior(network, train, held, settings[NOISE])
    yield Step(
        "Bayes' rule: the NNGP",
        r"""
At infinite width the untrained network is a Gaussian process with the kernel $K$. Condition it on
the labels $\mathbf y$ at the examples $X$, with noise $\sigma_n = @noise$. At the corner
$x = (2, 2)$:

$$
\begin{aligned}
\text{mean} &= K(x, X) \left(K(X, X) + \sigma_n^2 I\right)^{-1} \mathbf y = @mean \\
\text{variance} &= K(x, x) - K(x, X) \left(K(X, X) + \sigma_n^2 I\right)^{-1} K(X, x) = @sd^2
\end{aligned}
$$

Where the mean is within two standard deviations of 0, either sign is plausible: the map is grey.
""",
        mean=bayes.mean[-1, -1],
        sd=bayes.sd[-1, -1],
    )
    rates = np.linalg.eigvalsh(network.ntk(train[:, :2])) / len(train)
    learnt = rates > max(1 / time if time else math.inf, 1e-14 * rates[-1])
    trained = theory.trained(network, train, held, time)
    yield Step(
        "Training: the NTK",
        r"""
Gradient descent on the loss $\frac{1}{2n} \sum_i (f(x_i) - y_i)^2$ moves the function along the
neural tangent kernel $\Theta$, which at infinite width never changes. A network that starts as
$f_0$ becomes

$$
f_t(x) = f_0(x) + \Theta(x, X)\, \Theta(X, X)^{-1} \left(I - e^{-t\, \Theta(X, X) / n}\right)
(\mathbf y - f_0(X))
$$

The start $f_0$ is random, so the result is too. At the corner and $t = @time$, its mean is $@mean$
and its standard deviation $@sd$.
""",
        mean=trained.mean[-1, -1],
        sd=trained.sd[-1, -1],
    )
    yield Step(
        "Broad strokes come first",
        r"""
An eigenvector of $\Theta(X, X)$ with the eigenvalue $\lambda$ is learnt by about $t = n / \lambda$.
Large eigenvalues belong to broad patterns, and small ones to single examples. By now
$@learnt$ of the $@n$ have been learnt. Stopping early therefore ignores odd examples, as
$\sigma_n$ does for Bayes' rule; training itself knows nothing of $\sigma_n$.
""",
        learnt=learnt.sum(),
        n=len(train),
    )
    yield Step(
        "The real network",
        r"""
The third map is one network with $D = @width$ units in each hidden layer, trained step by step. If
it is wide, it is one draw of $f_t$, and its boundary runs in the NTK's grey zone. If it is narrow,
its own tangent kernel changes as it learns, and the formula no longer binds it.
""",
    )
