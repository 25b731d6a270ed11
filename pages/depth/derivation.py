"""Order and chaos, from two maps of one number each."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_core import stability
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.depth import phases

REFERENCES = {
    references.POOLE: "The two maps, χ₁, and the transition from order to chaos.",
    references.SCHOENHOLZ: "The depth scales, and that they bound the depth that can be trained.",
    references.HE: "The scale of weights that keeps a ReLU network's signal steady.",
    references.LEE_2018: "Test accuracy laid over the phase diagram, as in the third view.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Find the fixed point of the variance, and then the slope of the correlation's map."""
    network = settings.network
    limit = phases.fixed_point(network.activation, network.sigma_w, network.sigma_b)
    q = stability.propagate(replace(network, depth=3), [1.0]).variance[:, 0]
    yield Step(
        "Follow one input's variance",
        r"""
If a layer's preactivations $u$ have the variance $q$, the next layer's have

$$
q' = \sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[\varphi(u)^2]
  = @sigma_b^2 + @sigma_w^2\, \mathbb E[\varphi(u)^2], \qquad u \sim \mathcal N(0, q)
$$

Depth just applies this map again and again. From an input of size 1 it gives
$@q0 \to @q1 \to @q2 \to @q3 \to \dots$, and in the limit $q^* = @limit$.
""",
        q0=q[0],
        q1=q[1],
        q2=q[2],
        q3=q[3],
        limit=limit.variance,
    )
    yield Step(
        "Follow two inputs' correlation",
        r"""
Once the variance has settled, the preactivations $u$ and $v$ of two inputs differ only by their
correlation $c$, which has a map of its own:

$$
c' = \frac{\sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[\varphi(u)\, \varphi(v)]}{q^*}
$$

Equal inputs stay equal, so $c = 1$ is a fixed point. The question is whether it attracts.
""",
    )
    yield Step(
        "Nudge one of them",
        r"""
Let $v = u + \delta$ for a small $\delta$. The activations then differ by $\varphi'(u)\, \delta$,
and the weights multiply the mean square of that by $\sigma_\omega^2$. So each layer multiplies
$\mathbb E[\delta^2] = 2 q^* (1 - c)$ by

$$
\chi_1 = \sigma_\omega^2\, \mathbb E[\varphi'(u)^2] = @chi, \qquad u \sim \mathcal N(0, q^*)
$$

Below 1, differences die out and all inputs end alike: **order**. Above 1, they grow until the
correlation rests at some $c^* < 1$, whatever it began as: **chaos**. Gradients pass backwards
through the same slopes and weights, so their squares vanish or explode by the same factor.
""",
        chi=limit.chi_1,
    )
    yield Step(
        "Count the layers until the input is forgotten",
        r"""
Near its limit $c^*$, the correlation closes in by a fixed factor in each layer: the slope of its
map there. After $l$ layers $e^{-l / \xi_c}$ of the distance is left, where

$$
\xi_c = -\frac{1}{\ln(\text{slope at } c^*)} = @scale
$$

is the depth scale. Your network has $L = @depth$ layers. On the critical line, $\chi_1 = 1$, the
depth scale is infinite, and the input fades only as a power of the depth.
""",
        scale=limit.correlation_depth,
    )
    yield Step(
        "The case of ReLU",
        r"""
ReLU's slope is 1 half of the time and otherwise 0, whatever the variance. So
$\chi_1 = \sigma_\omega^2 / 2$ and $q' = \sigma_\beta^2 + \chi_1 q$. The critical line stands
upright at $\sigma_\omega^2 = 2$, which is He's initialisation, and beyond it the variance explodes.
""",
    )
