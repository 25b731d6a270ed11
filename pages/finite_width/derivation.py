"""The posterior of a finite network, why it becomes the process's, and what TAGI does instead."""

from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.finite_width.lesson import WIDTH
from pages.finite_width.sampling import Problem

REFERENCES = {
    references.NEAL: "Chapter 2 takes the limit; chapter 3 samples the weights of real networks.",
    references.MATTHEWS: "Holds the posteriors of deep finite networks against the process.",
    references.arxiv(
        "Aitchison",
        2020,
        "Why Bigger Is Not Always Better: On Finite and Infinite Neural Networks",
        "1910.08013",
    ): "What is lost when the kernel can no longer learn.",
    references.arxiv(
        "Goulet, Nguyen and Amiri",
        2021,
        "Tractable Approximate Gaussian Inference for Bayesian Neural Networks",
        "2004.09281",
    ): "TAGI.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Integrate the output layer out, weigh what remains, widen, and then approximate."""
    problem, width = Problem.of(settings), settings[WIDTH]
    network = problem.network
    yield Step(
        "Freeze the hidden weights",
        r"""
Call the hidden weights and biases $\theta$. They fix the $D = @width$ units $h_1(x), \dots, h_D(x)$
of the last hidden layer, which are the network's features. The output adds these up with Gaussian
weights of variance $\sigma_\omega^2 / D = @variance$. So, given $\theta$, even a narrow network is
a Gaussian process, with the kernel

$$
k_\theta(x, x') = \sigma_\beta^2 + \frac{\sigma_\omega^2}{D} \sum_{d=1}^{D} h_d(x)\, h_d(x')
$$
""",
        variance=network.sigma_w**2 / width,
    )
    yield Step(
        "Let the data choose among them",
        r"""
Each $\theta$ gives the $n = @n$ observations $\mathbf y$ at inputs $X$ the evidence of its own
process. Bayes' rule weighs it by that:

$$
p(\theta \mid \mathbf y) \propto p(\theta)\,
\mathcal N\big(\mathbf y;\ 0,\ @signal^2\, k_\theta(X, X) + @noise^2 I\big)
$$

The numbers are $\sigma_p$ and $\sigma_n$. The posterior is a mixture of Gaussian processes, in
which features that suit the data count for more: **the network learns its kernel.** Its evidence
is the average, over the prior of $\theta$, of the Gaussian density above.
""",
        n=len(problem.points),
    )
    yield Step(
        "Width takes the choice away",
        r"""
$k_\theta$ is an average over $D$ units, so it strays from the infinite-width kernel by a share of
about $1 / \sqrt D = @stray$. As $D$ grows, all $\theta$ give the same kernel, and the data cannot
tell them apart. The hidden weights keep their prior, and the mixture shrinks to one process, whose
log evidence is $@evidence$. The first-order strays cancel on average, so the distance between the
two posteriors ends up falling as $1 / D$.
""",
        stray=width**-0.5,
        evidence=problem.process.log_evidence,
    )
    q = network.sigma_w**2 + network.sigma_b**2
    exact = network.activation.moments(0.5, q**0.5)
    tangent = network.activation.linearised_moments(0.5, q**0.5)
    yield Step(
        "TAGI carries moments forward",
        r"""
TAGI draws nothing. It takes every weight to be $\mathcal N(W, V)$ and every bias
$\mathcal N(b, s)$, all independent. A unit whose inputs have means $m$ and variances $v$ then has

$$
\mu = \sum m W + b, \qquad \sigma^2 = \sum \big( v\, (W^2 + V) + m^2 V \big) + s
$$

The activation turns these into the next $m$ and $v$. For $\mu = 0.5$ and $\sigma^2 = @q$, its exact
moments are $m = @m$ and $v = @v$; its tangent at $\mu$ says $@tangent_m$ and $@tangent_v$.
""",
        q=q,
        m=float(exact.mean),
        v=float(exact.variance),
        tangent_m=float(tangent.mean),
        tangent_v=float(tangent.variance),
    )
    yield Step(
        "And conditions each weight by itself",
        r"""
An output weight has the covariance $V m$ with the output. Treat the two as jointly Gaussian, and
condition on an observation $y$:

$$
W \leftarrow W + \frac{V m\, (y - \mu)}{\sigma^2 + @noise^2}, \qquad
V \leftarrow V - \frac{(V m)^2}{\sigma^2 + @noise^2}
$$

Hidden weights follow in the same way, through the activation's average slope. **What is dropped is
the covariance between weights.** An observation pins down their sum, yet says little about each,
so after one pass the band is still wide. Further passes narrow it, but only by counting the same
data again.
""",
    )
