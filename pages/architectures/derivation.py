"""Each layer is a rule for the kernel, and a network is its layers' rules in turn."""

from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.architectures import scene, signals
from pages.architectures.lesson import design
from pages.architectures.stack import Design

REFERENCES = {
    references.SCHOENHOLZ: "Shows that a plain network forgets exponentially, and at what rate.",
    references.arxiv(
        "Yang and Schoenholz",
        2017,
        "Mean Field Residual Networks: On the Edge of Chaos",
        "1712.08969",
    ): "Shows that skip connections turn the exponential into a power of the depth.",
    references.NOVAK: "Gives the kernel of convolutions, with pooling and without.",
    references.arxiv(
        "Hron, Bahri, Sohl-Dickstein and Novak",
        2020,
        "Infinite Attention: NNGP and NTK for Deep Attention Networks",
        "2006.10540",
    ): "Gives the limit of attention under both scalings. This page uses the one by 1/d.",
    references.arxiv(
        "Dong, Cordonnier and Loukas",
        2021,
        "Attention Is Not All You Need: Pure Attention Loses Rank Doubly Exponentially with Depth",
        "2103.03404",
    ): "Proves that attention without skip connections makes tokens alike.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Give each layer's rule, with what the visitor's stack makes of the page's inputs."""
    own = design(settings)
    yield Step(
        "A layer is a rule for the kernel",
        r"""
Let $K_{pq}$ be the mean over units of the product of two values: one at position $p$ for the input
$x$, the other at position $q$ for $x'$. With infinitely many units this mean is not random, and
each layer turns it into a new one, $K'$:

$$
\text{Dense: } K' = \sigma_\beta^2 + \sigma_\omega^2 K \qquad
\text{activation: } K' = \mathbb E[\varphi(u)\, \varphi(v)]
$$

Here $u$ and $v$ are Gaussian with the covariance $K$. They are so only after random weights, which
is why the page refuses two activations in a row.
""",
    )
    pair = signals.exact(own, signals.PAIR)
    yield Step(
        "Forgetting",
        r"""
Two unrelated inputs have the variance 1 and the correlation $c = 0$. After your network, with its
$@blocks$ blocks, the variance is $@variance$ and $1 - c = @gap$. In a plain network whose variance
has settled, each block multiplies a small $1 - c$ by the same number $\chi_1$. If that is below 1,
the difference between the inputs dies out exponentially.
""",
        variance=scene.variance(pair)[-1],
        gap=scene.gap(pair)[-1],
    )
    without_skips = signals.exact(Design(own.stack.without_skips(), own.blocks), signals.PAIR)
    yield Step(
        "Skip connections",
        r"""
A branch that ends in random weights is independent of what skips it, so their kernels add:

$$
K' = K + K_\text{branch}
$$

If every branch adds about the same variance, the $\ell$-th is only about $1/\ell$ of the sum, and
can change $1 - c$ only by such a share. A product of factors $1 - a/\ell$ falls as $\ell^{-a}$: a
power, not an exponential. With no skip connections, your layers give $1 - c = @cut$.
""",
        cut=scene.gap(without_skips)[-1],
    )
    yield Step(
        "Normalisation",
        r"""
LayerNorm divides by the standard deviation over the units, so it turns a covariance into a
correlation: $K' = K / \sqrt{s\, s'}$ for the two variances $s$ and $s'$. The variance can then
neither explode nor vanish. The correlation passes unchanged, so the network can still forget.
""",
    )
    yield Step(
        "Gates, concatenation and dropout",
        r"""
Branches with weights of their own are independent. So the mean of their product is the product of
their means, and side by side each counts by its share $w$ of the units:

$$
\text{Product: } K' = K_1 K_2 \qquad
\text{Concat: } K' = w K_1 + (1 - w) K_2
$$

Dropout at the rate $r$ keeps each unit's mean. Two inputs have independent masks, so their kernel
stays as it is; an input meets its own mask twice, and its variance is divided by $1 - r$.
""",
    )
    yield Step(
        "The way back",
        r"""
Change a layer's units by small independent amounts. Their mean square $\Theta$ passes through the
later layers by the rules of the tangent kernel, and what arrives is the squared gradient:

$$
\text{Dense: } \Theta' = \sigma_\omega^2 \Theta \qquad
\text{activation: } \Theta' = \mathbb E[\varphi'(u)^2]\, \Theta \qquad
\text{skip: } \Theta' = \Theta + \Theta_\text{branch}
$$

In a plain network these factors multiply, and the product vanishes or explodes. A skip connection
makes each block's factor at least 1. For the tangent kernel itself, each layer with weights also
adds its weights' rate times $K$, and its biases' rate.
""",
    )
    yield Step(
        "Convolution and pooling",
        r"""
A filter uses the same weights everywhere, so it compares patches, offset by offset $k$:

$$
\text{Conv: } K'_{pq} = \sigma_\beta^2 + \sigma_\omega^2 \operatorname*{mean}_k K_{p+k,\,q+k} \qquad
\text{Flatten: } \operatorname*{mean}_p K_{pp} \qquad
\text{pooling: } \operatorname*{mean}_{p,\,q} K_{pq}
$$

On a ring, shifting $x'$ only renumbers $q$. The mean over all pairs stays as it is, and the mean
over $p = q$ does not. In your network, a bump and the same bump shifted by three have the
correlation $@alike$.
""",
        alike=scene.likeness(signals.exact(own, signals.PATTERNS))[3],
    )
    yield Step(
        "Attention",
        r"""
Each token takes a mean of all tokens. Its weights are the softmax of scores: their exponentials,
scaled to sum to 1. A score is the product of two random projections, one token's query and the
other's key. Transformers usually divide it by $\sqrt D$. The scores then stay random at any width,
and the limit has no closed form. **Here, as in Hron et al., queries and keys share their weights
and the product is divided by $D$.** It then tends to the kernel between the tokens of one input:

$$
A = \operatorname{softmax}\big(\text{sharpness} \cdot K(x, x)\big) \qquad
K' = \sigma_\beta^2 + \sigma_\omega^2\, A\, K\, A'^\top
$$

Averaging makes tokens more alike. That makes the rows of $A$ more alike, so the next average is
more even still, and the collapse is faster than any exponential. A skip connection carries each
token past the average.
""",
    )
