"""The kernel, layer by layer, at the two inputs of the slices."""

import math
from collections.abc import Iterator
from dataclasses import replace

from nngp_core.experiments import hidden_unit
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.kernel.lesson import OTHER_SLICE, SLICE

REFERENCES = {
    references.WILLIAMS: "The first closed forms, for error functions and Gaussian bumps.",
    references.CHO_SAUL: "The formula for ReLU in step 2, and the idea of repeating it.",
    references.LEE_2018: "The recursion of step 3, for any activation.",
    references.JACOT: "The tangent kernel of step 5.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Carry the covariance of two inputs from the first layer to the output."""
    network, pair = settings.network, [settings[SLICE], settings[OTHER_SLICE]]
    shallow = replace(network, depth=1)
    unit = hidden_unit(shallow, pair)
    first = unit.preactivation_covariance
    yield Step(
        "Start with the first layer",
        r"""
Take two inputs, $x = @slice$ and $x' = @other_slice$. A unit's preactivations there, $u$ and $v$,
are jointly Gaussian with mean 0. Call their covariance $K^0(x, x')$:

$$
K^0(x, x') = \sigma_\beta^2 + \sigma_\omega^2\, x x'
  = @sigma_b^2 + @sigma_w^2 \cdot (@slice)(@other_slice) = @across
$$

With the same input twice, the formula gives their variances, $q = @q$ and $q' = @q2$.
""",
        across=first[0, 1],
        q=first[0, 0],
        q2=first[1, 1],
    )
    product = unit.covariance[0, 1] + unit.mean[0] * unit.mean[1]
    yield Step(
        "Pass through the activation",
        r"""
The next layer needs one number: $\mathbb E[\varphi(u)\, \varphi(v)]$, the average product of the
two activations. For ReLU it is a matter of geometry. Write the correlation of $u$ and $v$ as
$\cos\theta$. Both are positive only in a wedge of the plane, of angle $\pi - \theta$, and
integrating $uv$ over that wedge gives

$$
\mathbb E[\varphi(u)\, \varphi(v)]
  = \frac{\sqrt{q q'}}{2\pi} \bigl(\sin\theta + (\pi - \theta) \cos\theta\bigr)
$$

Other activations have a formula or a series of their own. Yours gives $@product$.
""",
        product=product,
    )
    k = network.kernel(pair)
    yield Step(
        "Add up the units, and repeat",
        r"""
A unit of the next layer sums many activations with fresh weights and a fresh bias. So it is
Gaussian again, with the covariance

$$
K^{1} = \sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[\varphi(u)\, \varphi(v)]
  = @sigma_b^2 + @sigma_w^2 \cdot @product = @second
$$

That is the situation of step 1, with $K^1$ for $K^0$. Repeat once for each of the $L = @depth$
hidden layers, and the result is the kernel: $k(x, x') = K^L = @last$.
""",
        product=product,
        second=shallow.kernel(pair)[0, 1],
        last=k[0, 1],
    )
    yield Step(
        "Separate size from likeness",
        r"""
Any covariance is the product of two standard deviations and a correlation:

$$
k(x, x') = \sqrt{k(x, x)\, k(x', x')} \cdot c(x, x') = @magnitude \cdot @correlation
$$

The first factor, the magnitude, says how large the functions are. The second, the normalised
kernel, says how alike they are at the two inputs.
""",
        magnitude=math.sqrt(k[0, 0]) * math.sqrt(k[1, 1]),
        correlation=network.correlation(pair)[0, 1],
    )
    yield Step(
        "For later: the tangent kernel",
        r"""
Training is ruled by a second kernel, $\Theta$, which the page on training explains. It rides along
with the first. Each layer adds its own $K$, and passes on the earlier ones through the activation's
slope $\varphi'$:

$$
\Theta^{0} = K^{0}, \qquad
\Theta^{l+1} = K^{l+1} + \sigma_\omega^2\, \mathbb E[\varphi'(u)\, \varphi'(v)]\, \Theta^{l},
\qquad \Theta^L = @ntk
$$
""",
        ntk=network.ntk(pair)[0, 1],
    )
