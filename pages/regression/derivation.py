"""The posterior of a Gaussian process: from one observation, then from all."""

import math
from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import regression as scene
from nngp_dashboard.scenes.data_sets import chosen
from pages.regression.model import prior

REFERENCES = {
    references.RASMUSSEN_WILLIAMS: "Chapter 2 derives these formulas; chapter 5, the evidence.",
    references.WILLIAMS: "Regression with the exact kernel of an infinite network.",
    references.LEE_2018: "The same with deep networks, on images.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Condition by hand on one made-up observation, and by matrices on the page's."""
    process = prior(settings)
    c = process.covariance([0.0, 1.0])
    yield Step(
        "Say what is believed beforehand",
        r"""
The unknown function $f$ is taken to be a draw from the network's Gaussian process, scaled by
$\sigma_p = @signal$. Its values have mean 0 and the covariance $C(x, x') = \sigma_p^2\, k(x, x')$.
An observation is $y = f(x) + \varepsilon$, where the error $\varepsilon$ is Gaussian with standard
deviation $\sigma_n = @noise$. So observations and function values are all jointly Gaussian.
""",
    )
    spread = c[0, 0] + process.noise_variance
    a = c[0, 1] / spread if spread else 0
    yield Step(
        "Learn from one observation",
        r"""
Suppose that the only observation is $y = 1$ at $x = 0$, and we want $f(1)$. Split $f(1)$ into a
multiple $a y$ of the observation and a remainder. The remainder has no covariance with $y$ if

$$
a = \frac{\operatorname{cov}(f(1), y)}{\operatorname{var} y} = \frac{C(1, 0)}{C(0, 0) + \sigma_n^2}
  = \frac{@across}{@at_0 + @noise^2} = @a
$$

Jointly Gaussian numbers without covariance are independent. So seeing $y$ fixes the first part, and
says nothing about the remainder. The mean of $f(1)$ becomes $a y$, and its variance shrinks to the
remainder's:

$$
C(1, 1) - a\, C(1, 0) = @at_1 - @a \cdot @across = @variance
$$
""",
        at_0=c[0, 0],
        across=c[0, 1],
        at_1=c[1, 1],
        a=a,
        variance=c[1, 1] - a * c[0, 1],
    )
    data, points = chosen(settings)
    fit = scene.fit(process, data, points, settings[SEED])
    middle = len(fit.x) // 2
    yield Step(
        "Learn from all of them",
        r"""
Now take the figure's $n = @n$ observations $\mathbf y$, at the inputs $X$. The same argument holds
with a matrix for the denominator, $A = C(X, X) + \sigma_n^2 I$. At $x = @at$:

$$
\begin{aligned}
\text{mean} &= C(x, X)\, A^{-1} \mathbf y = @mean \\
\text{variance} &= C(x, x) - C(x, X)\, A^{-1} C(X, x) = @sd^2
\end{aligned}
$$

The mean is a weighted sum of the observations. The variance does not contain $\mathbf y$ at all.
A new observation would bring an error of its own, which adds $\sigma_n^2$ and makes $@observed^2$.
That is the outlined band.
""",
        n=len(points),
        at=fit.x[middle],
        mean=fit.mean[middle],
        sd=fit.sd[middle],
        observed=fit.observed_sd[middle],
    )
    yield Step(
        "Ask how surprising the data were",
        r"""
Before it was seen, $\mathbf y$ was Gaussian with covariance $A$. The logarithm of that density, at
the values that came, is the log evidence:

$$
\log p(\mathbf y) = \underbrace{-\tfrac12 \mathbf y^\top A^{-1} \mathbf y}_\text{fit}
  \ \underbrace{-\ \tfrac12 \log\det A}_\text{cost of vagueness} - @constant = @evidence
$$

A prior that rules the data out loses on the first term. One that allows anything loses on the
second. The constant is $\frac n2 \log 2\pi$. So the evidence can choose the noise, the scales and
the depth, with no data set aside.
""",
        constant=len(points) / 2 * math.log(2 * math.pi),
        evidence=fit.log_evidence,
    )
