"""Why the outputs at two inputs become jointly Gaussian, and how fast."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core.experiments import hidden_unit, predicted_kurtosis
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import WIDTH, Settings
from nngp_dashboard.scenes.stages import X
from pages.gaussian_limit.lesson import X2

REFERENCES = {
    references.NEAL: "The argument of step 3, for one hidden layer.",
    references.MATTHEWS: "The proof for deep networks, whose units are no longer independent.",
    references.arxiv(
        "Yaida", 2020, "Non-Gaussian Processes and Neural Networks at Finite Widths", "1910.00019"
    ): "The corrections in 1/D, layer by layer, of which step 5 is the simplest.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Follow two inputs through one hidden layer; then measure what a finite width leaves."""
    network, pair = settings.network, [settings[X], settings[X2]]
    shallow = replace(network, depth=1)
    unit = hidden_unit(shallow, pair)
    yield Step(
        "Preactivations are Gaussian from the start",
        r"""
A unit of the first layer uses one bias and one weight for both inputs: $z = \beta + \omega x$ and
$z' = \beta + \omega x'$. Weighted sums of the same Gaussians are jointly Gaussian. Multiply them
out and take the average $\mathbb E$; the terms in $\beta\omega$ average to 0:

$$
\operatorname{cov}(z, z') = \sigma_\beta^2 + \sigma_\omega^2\, x x'
  = @sigma_b^2 + @sigma_w^2 \cdot (@x)(@x2) = @covariance
$$
""",
        covariance=unit.preactivation_covariance[0, 1],
    )
    means = unit.mean[0] * unit.mean[1]
    product = unit.covariance[0, 1] + means
    yield Step(
        "Activations are not",
        r"""
The activations $h = \varphi(z)$ and $h' = \varphi(z')$ are a bent cloud, whose centre need not be
0. Their averages are still integrals over a known Gaussian, so they can be computed:

$$
\operatorname{cov}(h, h') = \mathbb E[h h'] - \mathbb E[h]\, \mathbb E[h']
  = @product - @means = @covariance
$$
""",
        product=product,
        means=means,
        covariance=unit.covariance[0, 1],
    )
    yield Step(
        "Their sum is Gaussian again",
        r"""
Each of the $D$ units adds $\omega_d\, (h_d, h'_d) / \sqrt D$ to the pair of outputs $(f, f')$. The
units are independent and alike, so by the central limit theorem the sum tends to a Gaussian. In the
product $f f'$, terms from two different units average to 0, and the $D$ others are equal:

$$
\operatorname{cov}(f, f') = \sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[h h']
  = @sigma_b^2 + @sigma_w^2 \cdot @product = @covariance
$$

This covariance took no limit, and holds even for one unit. Only the Gaussian shape needs many.
Further layers repeat steps 2 and 3; with $L = @depth$ they end at $@deep$.
""",
        product=product,
        covariance=shallow.kernel(pair)[0, 1],
        deep=network.kernel(pair)[0, 1],
    )
    yield Step(
        "A narrow network is a mixture of Gaussians",
        r"""
Hold the last hidden layer fixed. The output is then a sum of Gaussian weights, so it is exactly
Gaussian, with the variance $Q = \sigma_\beta^2 + \sigma_\omega^2 \sum_d h_d^2 / D$. But $Q$ differs
from network to network, and a mixture of narrow and wide Gaussians has heavy tails. A Gaussian's
mean fourth power is $3 Q^2$, so the mixture's excess kurtosis is

$$
\frac{\mathbb E[f^4]}{\mathbb E[f^2]^2} - 3 = \frac{3\, \mathbb E[Q^2]}{\mathbb E[Q]^2} - 3
  = \frac{3 \operatorname{var} Q}{\mathbb E[Q]^2}
$$
""",
    )
    yield Step(
        "Width removes the mixing, and depth brings it back",
        r"""
$Q$ is an average over $D$ units, so its variance falls as $1/D$. Each layer adds such a term, and
passes on what it received. With $q_l$ the mean of $Q_l$,

$$
\operatorname{var} Q_{l+1} = \frac{\sigma_\omega^4}{D} \operatorname{var}\big(\varphi(z)^2\big)
  + \Big(\frac{d q_{l+1}}{d q_l}\Big)^2 \operatorname{var} Q_l
$$

For ReLU without biases the excess kurtosis comes to $15 L / D$: a network is wide if its width is
large *against its depth*. Yours, with $D = @width$ and $L = @depth$, has $@kurtosis$ at $x = @x$.
""",
        kurtosis=predicted_kurtosis(network, pair[:1], settings[WIDTH])[0],
    )
