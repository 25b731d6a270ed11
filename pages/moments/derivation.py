"""The mean, variance and gain of an activation whose input is Gaussian."""

from collections.abc import Iterator
from statistics import NormalDist

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.moments.lesson import MU, SAMPLES, SIGMA

REFERENCES = {
    references.doi(
        "Stein",
        1981,
        "Estimation of the Mean of a Multivariate Normal Distribution",
        "10.1214/aos/1176345632",
    ): "The lemma of step 3.",
    references.arxiv(
        "Goulet, Nguyen and Amiri",
        2021,
        "Tractable Approximate Gaussian Inference for Bayesian Neural Networks",
        "2004.09281",
    ): "Learning by passing such moments through a network, with the tangent of step 4.",
    references.POOLE: "The same averages as a map from one layer's variance to the next.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Work ReLU out by hand, and then state the rule for the chosen activation."""
    phi, mu, sigma = settings.activation, settings[MU], settings[SIGMA]
    share, density = NormalDist().cdf(mu / sigma), NormalDist().pdf(mu / sigma)
    yield Step(
        "ReLU cuts a Gaussian in two",
        r"""
Let $Z$ be Gaussian with mean $\mu_Z = @mu$ and standard deviation $\sigma_Z = @sigma$, and put
$t = \mu_Z / \sigma_Z$. Write $\Phi$ for the standard normal's distribution function and $\Phi'$ for
its density. Then $Z$ is positive with probability $\Phi(t) = @share$, and ReLU passes it on.
Otherwise the output $A$ is exactly 0. Integrating over the positive part alone gives

$$
\mathbb E[A] = \mu_Z\, \Phi(t) + \sigma_Z\, \Phi'(t)
  = @mu \cdot @share + @sigma \cdot @density = @mean
$$
""",
        share=share,
        density=density,
        mean=mu * share + sigma * density,
    )
    exact, tangent = phi.moments(mu, sigma), phi.linearised_moments(mu, sigma)
    yield Step(
        "Any number of straight pieces",
        r"""
$Z$ falls on piece $k$ with some probability $w_k$. There $A$ is a straight function of a Gaussian
with its ends cut off, whose mean $m_k$ and variance $v_k$ are known. The whole varies within the
pieces, and between them:

$$
\mathbb E[A] = \sum_k w_k m_k = @mean, \qquad
\operatorname{var} A = \sum_k w_k \big(v_k + (m_k - \mathbb E[A])^2\big) = @variance
$$

These numbers are for your activation. A smooth one has no pieces, and is integrated numerically.
""",
        mean=exact.mean,
        variance=exact.variance,
    )
    yield Step(
        "One slope carries every covariance",
        r"""
A Gaussian density $p$ has the slope $p'(z) = -p(z)\, (z - \mu_Z) / \sigma_Z^2$. So integrating by
parts turns a factor $Z - \mu_Z$ into a derivative. This is Stein's lemma:

$$
\operatorname{cov}(A, Z) = \mathbb E[\varphi(Z)\, (Z - \mu_Z)] = \sigma_Z^2\, \mathbb E[\varphi'(Z)]
  = \sigma_Z^2\, J = @sigma^2 \cdot @gain = @covariance
$$

Any $H$ that is jointly Gaussian with $Z$ is a multiple of $Z$ plus something independent of it.
Hence $\operatorname{cov}(A, H) = J \operatorname{cov}(Z, H)$, with the same gain $J$.
""",
        gain=exact.gain,
        covariance=exact.covariance,
    )
    yield Step(
        "What the shortcuts cost",
        r"""
**Linearising** swaps $\varphi$ for its tangent at $\mu_Z$. It gives the mean
$\varphi(\mu_Z) = @mean$ and the variance $\varphi'(\mu_Z)^2 \sigma_Z^2 = @variance$; compare step
2. **Monte Carlo** averages $N = @samples$ draws, and misses the mean by about
$\sqrt{\operatorname{var} A / N} = @error$.
""",
        mean=tangent.mean,
        variance=tangent.variance,
        error=(exact.variance / settings[SAMPLES]) ** 0.5,
    )
    yield Step(
        "Back to the network",
        r"""
In a random network every preactivation has $\mu_Z = 0$. The next layer's variance is then
$\sigma_\beta^2 + \sigma_\omega^2\, (\operatorname{var} A + \mathbb E[A]^2)$: these moments are what
carries a kernel through a layer. The next page repeats that step many times.
""",
    )
