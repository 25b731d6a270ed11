"""From gradient descent on the weights to a linear equation for the function."""

from collections.abc import Iterator

import numpy as np

from nngp_core.training import gradient_flow
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.training.lesson import EXAMPLES, POINTS, TIME

REFERENCES = {
    references.JACOT: "The tangent kernel, and the proof that it stays constant.",
    references.LEE_2019: "The Gaussian process of step 4, checked against real networks.",
    references.CHIZAT: "Why step 2 comes from the scaling, and what a network loses by it.",
}

_AT = 1.5


def steps(settings: Settings) -> Iterator[Step]:
    """Solve gradient flow on the page's points, up to the page's time."""
    network, time = settings.network, settings[TIME]
    x, y = np.array(settings[POINTS] or EXAMPLES).T
    yield Step(
        "Ask how the function moves, not the weights",
        r"""
Gather all weights and biases in $\theta$. In small steps they slide down the loss
$\frac{1}{2n} \sum_i (f(x_i) - y_i)^2$ on the $n = @n$ points. By the chain rule, the output at any
input $x$ then moves as

$$
\frac{d f(x)}{dt} = -\frac1n \sum_i \Theta(x, x_i)\, \big(f(x_i) - y_i\big), \qquad
\Theta(x, x') = \nabla_\theta f(x) \cdot \nabla_\theta f(x')
$$

Each point pulls on the function in proportion to its error, and the neural tangent kernel $\Theta$
spreads that pull to other inputs. So far this holds at any width.
""",
        n=len(x),
    )
    yield Step(
        "In a wide network the kernel stands still",
        r"""
$D$ units share the work, and each enters the output with a factor $1 / \sqrt D$. To change $f$ by
about 1, each has to move only by about $1 / \sqrt D$. As $D$ grows, the gradients therefore keep
their first values, and $\Theta$ becomes a fixed function that can be computed. The equation of step
1 is then linear. That follows from the factor $1 / \sqrt D$, not from the width alone: with a
smaller one, even an infinite network [learns features](feature-learning).
""",
    )
    rates = np.linalg.eigvalsh(network.ntk(x)) / len(x)
    # Those that are 0 but for rounding are never learnt.
    rates = rates[rates > 1e-12 * rates[-1]]
    slow, fast = rates[[0, -1]] if len(rates) else (0.0, 0.0)
    yield Step(
        "Each pattern is learnt at its own rate",
        r"""
On the training inputs $X$, split the error into eigenvectors of the matrix $\Theta(X, X)$. One with
the eigenvalue $\lambda$ decays as $e^{-\lambda t / n}$. Your fastest rate $\lambda / n$ is $@fast$,
and your slowest is $@slow$. At $t = @time$ the shares of them that are left are $@fast_left$ and
$@slow_left$. That is why the loss falls in steps.
""",
        fast=fast,
        slow=slow,
        fast_left=np.exp(-fast * time) if fast else 1,
        slow_left=np.exp(-slow * time) if slow else 1,
    )
    trained = gradient_flow(network, x, y, [_AT], time=time)
    yield Step(
        "Solve for any input",
        r"""
Put those errors back into step 1 and integrate. A network that began as $f_0$ has become

$$
f_t(x) = f_0(x) + A\, \big(\mathbf y - f_0(X)\big), \qquad
A = \Theta(x, X)\, \Theta(X, X)^{-1} \big(I - e^{-t\, \Theta(X, X) / n}\big)
$$

This is linear in $f_0$, which is a Gaussian process with the network's kernel $k$. So $f_t$ is one
too. At $x = @at$:

$$
\begin{aligned}
\text{mean} &= A\, \mathbf y = @mean \\
\text{variance} &= k(x, x) - 2 A\, k(X, x) + A\, k(X, X)\, A^\top = @variance
\end{aligned}
$$
""",
        at=_AT,
        mean=trained.mean[0],
        variance=trained.variance[0],
    )
    yield Step(
        "Compare with Bayes' rule",
        r"""
Of all choices of $A$, the one that makes this variance least is $k(x, X)\, k(X, X)^{-1}$, which is
the noiseless posterior's. Training the last layer alone would end there, because its tangent kernel
is $k$. Training all layers puts $\Theta$ in its place: another mean, and a band that is never
narrower.
""",
    )
