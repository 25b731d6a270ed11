"""From one factor in front of the output to a cloud of particles."""

from collections.abc import Iterator

import numpy as np

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.feature_learning import line
from pages.feature_learning.lesson import TIME, WIDTH
from pages.feature_learning.line import GRID, READ_AT, Task
from pages.feature_learning.measures import change, own_kernel

REFERENCES = {
    references.CHIZAT: "That one factor in front of the output decides between lazy and rich.",
    references.arxiv(
        "Mei, Montanari and Nguyen",
        2018,
        "A Mean Field View of the Landscape of Two-Layers Neural Networks",
        "1804.06561",
    ): "The units as particles, in step 3.",
    references.arxiv(
        "Yang and Hu", 2021, "Feature Learning in Infinite-Width Neural Networks", "2011.14522"
    ): "µP, at any depth.",
    references.arxiv(
        "Bordelon and Pehlevan",
        2022,
        "Self-Consistent Dynamical Field Theory of Kernel Evolution in Wide Neural Networks",
        "2205.09653",
    ): "The richness γ₀, and the limit of deep networks, which this page does not compute.",
    references.arxiv(
        "Yang et al.",
        2022,
        "Tensor Programs V: Tuning Large Neural Networks via Zero-Shot Hyperparameter Transfer",
        "2203.03466",
    ): "Tuning a narrow network for a wide one, and the rules for Adam in step 5.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Follow the page's network on the page's points, up to the page's time."""
    task = Task.of(settings)
    yield Step(
        "Put a factor in front of the output",
        r"""
Let $F$ be the network of [Training](training), with one hidden layer of $D = @width$ units, and
$F_0$ the function that it starts as. Predict with

$$
f = \frac{F - F_0}{\gamma_0 \sqrt D}, \qquad \text{and train at the learning rate } \gamma_0^2 D
$$

The factor enters the tangent kernel twice, and the learning rate cancels it. So at first $f$ moves
just as it does there, whatever the richness $\gamma_0 = @richness$.
""",
    )
    yield Step(
        "Now the units must move",
        r"""
To change $F$ by 1, each unit had to move by about $1 / \sqrt D$, which vanishes in a wide network.
To change $f$ by 1, $F$ must change by $\gamma_0 \sqrt D$, so each unit moves by about $\gamma_0$ at
any width. Lazy training's scaling is the case $\gamma_0 = 1 / \sqrt D$, here $@lazy$: a network
that grows lazier as it grows wider.
""",
        lazy=settings[WIDTH] ** -0.5,
    )
    found, row = line.limit(task, line.PARTICLES[-1]), task.times.index(settings[TIME])
    yield Step(
        "At infinite width they are particles",
        r"""
Give each unit the output weight $a$ and the preactivation $z = \mathbf w \cdot \mathbf u$, where
$\mathbf u = (\sigma_\omega x, \sigma_\beta)$, and let $r = y - f$. With $\langle \cdot \rangle$ for
the mean over the examples, gradient descent is

$$
\frac{da}{dt} = \gamma_0 \sigma_\omega \langle r\, \varphi(z) \rangle, \qquad
\frac{d\mathbf w}{dt} = \gamma_0 \sigma_\omega\, a\, \langle r\, \varphi'(z)\, \mathbf u \rangle,
\qquad \frac{db}{dt} = \gamma_0 \sigma_\beta \langle r \rangle
$$

for the output's bias $b$. The width has dropped out. A unit feels the others only through $f$,
their mean field, and as $D \to \infty$ that mean becomes an expectation:

$$
f(x) = \frac{\sigma_\omega\, \mathbb E[a\, \varphi(z)] + \sigma_\beta\, b}{\gamma_0}
$$

There is no closed form, so a cloud of particles is followed through time. At $t = @time$ it gives
$f(@at) = @value$. A real network is a sample of $D$ of them, and is off by about $1 / \sqrt D$.
""",
        at=GRID[READ_AT],
        value=np.round(found.outputs[row, READ_AT], 9),
    )
    kernels = (own_kernel(task.network, *line.limit_units(found, r)[:2], GRID) for r in (0, row))
    yield Step(
        "The kernel is learnt",
        r"""
The recipe for the NNGP kernel still applies, but to the particles as they are now:

$$
k_t(x, x') = \sigma_\beta^2 + \sigma_\omega^2\, \mathbb E[\varphi(z)\, \varphi(z')]
$$

Across the plot it has changed by $@change$ times its first size. For a small richness that change
is in proportion to $\gamma_0^2$, because units with $a$ and $-a$ move in opposite ways. At
$\gamma_0 \to 0$ nothing changes, and $f$ is the NTK's mean.
""",
        change=change(*kernels),
    )
    yield Step(
        "The same idea for Adam",
        r"""
Adam moves every weight by about its learning rate $\eta$, whatever the gradient's size. A unit that
reads $D$ others adds up $D$ such changes, all pushing one way, so it moves by about $\eta D$. With
one $\eta$ for every width, a wide network takes steps that are too long, and its best $\eta$ is
smaller. µP gives those weights the rate $\eta / D$, up to a constant. Then features move alike at
every width, the network has a limit as in step 3, and so has its best learning rate.
""",
    )
