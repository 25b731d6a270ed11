"""Why a random network's output keeps its size as the network widens."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import SIGMA_B, SIGMA_W, Settings
from nngp_dashboard.scenes.stages import X

REFERENCES = {
    references.NEAL: "Chapter 2 first took the width of a random network to infinity.",
    references.LEE_2018: "Section 2 does the same for any number of layers.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Follow one input through one hidden layer, and then through all."""
    network, x = settings.network, settings[X]
    q = settings[SIGMA_B] ** 2 + settings[SIGMA_W] ** 2 * x**2
    yield Step(
        "Each unit draws a random line",
        r"""
Unit $d$ gets a bias $\beta_d$ from $\mathcal N(0, \sigma_\beta^2)$, the Gaussian with mean 0 and
standard deviation $\sigma_\beta$, and a weight $\omega_d$ from $\mathcal N(0, \sigma_\omega^2)$.
Its preactivation $z_d = \beta_d + \omega_d\, x$ is a sum of independent Gaussians, so it is
Gaussian, and the variances add:

$$
\operatorname{var} z_d = \sigma_\beta^2 + \sigma_\omega^2\, x^2
  = @sigma_b^2 + @sigma_w^2 \cdot (@x)^2 = @q
$$
""",
        q=q,
    )
    h = network.activation.moments(0.0, q**0.5)
    square = h.variance + h.mean**2
    yield Step(
        "The activation bends it",
        r"""
The unit passes on $h_d = \varphi(z_d)$, which is no longer Gaussian. All that we will need is its
mean square, where $\mathbb E$ is the average over all draws of the weight and the bias:

$$
\mathbb E[h^2] = \mathbb E[\varphi(z)^2] = @square
$$

ReLU keeps the positive half of $z$ and sets the rest to 0, so its $\mathbb E[h^2]$ is half of
$\operatorname{var} z$.
""",
        square=square,
    )
    yield Step(
        "The output adds the units up",
        r"""
The output has a bias $\beta$ and weights $\omega'_d$ of its own, drawn in the same way:

$$
f(x) = \beta + \frac{1}{\sqrt D} \sum_{d=1}^{D} \omega'_d\, h_d, \qquad D = @width
$$

Each term is as likely to be negative as positive, so the mean of $f(x)$ is 0. The terms are
independent, and each has the variance $\sigma_\omega^2\, \mathbb E[h^2]$. Their sum has $D$ times
that, and dividing the sum by $\sqrt D$ divides its variance by $D$. **The width cancels:**

$$
\operatorname{var} f(x) = \sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[h^2]
  = @sigma_b^2 + @sigma_w^2 \cdot @square = @variance
$$
""",
        square=square,
        variance=replace(network, depth=1).kernel.diag([x])[0],
    )
    yield Step(
        "Further layers repeat this",
        r"""
A unit of a second hidden layer is a sum just like $f$. If the first layer is wide that sum is
Gaussian, as the next page shows, so steps 2 and 3 apply again to its variance. With $L = @depth$
they end at $\operatorname{var} f(@x) = @variance$.
""",
        variance=network.kernel.diag([x])[0],
    )
