"""From two independent normals to the posterior of a Gaussian process."""

import math
from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.gaussians import model, scene
from pages.gaussians.lesson import READ_AT, RHO, RULE, SEEN

REFERENCES = {
    references.RASMUSSEN_WILLIAMS: "Section 2.2 conditions a Gaussian process, and appendix A.2 "
    "has the identities for Gaussians.",
    references.doi(
        "Görtler, Kehlbeck and Deussen",
        2019,
        "A Visual Exploration of Gaussian Processes",
        "10.23915/distill.00017",
    ): "More kernels, and what happens when they are added and multiplied.",
    references.arxiv(
        "Wilson, Borovitskiy, Terenin, Mostowsky and Deisenroth",
        2021,
        "Pathwise Conditioning of Gaussian Processes",
        "2011.04026",
    ): "Turning draws of the prior into draws of the posterior, as the last step does.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Build two correlated values, slice them, and then do the same with many."""
    rho = settings[RHO]
    rest = math.sqrt(1 - rho**2)
    yield Step(
        "Two correlated values from two independent ones",
        r"""
Draw $z_1$ and $z_2$ independently, each normal with mean 0 and sd 1. Let the first value be $z_1$,
and make the second partly of $z_1$ and partly of fresh chance:

$$
f_1 = z_1, \qquad f_2 = \rho\, z_1 + \sqrt{1 - \rho^2}\; z_2 = @rho\, z_1 + @rest\, z_2
$$

The variances of independent terms add, so that of $f_2$ is $\rho^2 + (1 - \rho^2) = 1$. The average
of the product $f_1 f_2$, their covariance, is $\rho$. Since both have sd 1, that is their
correlation too. The circle $z_1^2 + z_2^2 = 2^2$ has become the ellipse.
""",
        rest=rest,
    )
    yield Step(
        "Observing one of them",
        r"""
To see that $f_1 = @f1$ fixes $z_1$, and says nothing about $z_2$. So $f_2$ is still normal, with

$$
\text{mean} = \rho\, f_1 = @mean, \qquad \text{sd} = \sqrt{1 - \rho^2} = @rest
$$

The mean follows what was seen. The sd does not: every slice is equally wide.
""",
        mean=rho * settings[SEEN],
        rest=rest,
    )
    k = model.covariance(settings[RULE], rho)
    yield Step(
        "Many values need a rule",
        r"""
Give each value a place $x$, and let the covariance of two depend on their distance $d = |x - x'|$.
The page's three kernels all give $\rho$ at $d = 1$:

$$
k(x, x') = \rho^{\,d^2} \;\text{(smooth)}, \qquad \rho^{\,d} \;\text{(rough)}, \qquad
\rho^{\frac43 \sin^2 (\pi d / 3)} \;\text{(repeating)}
$$

Yours gives $@near$ at $d = 0.1$, so such values all but agree unless that is far from 1, and $@far$
at $d = 2$. Write all the covariances in a matrix $K$, and find a matrix $S$ with $S S^\top = K$.
Here $\top$ swaps rows and columns, so $S$ is a kind of square root. Then
$\mathbf f = S\, \mathbf z$ turns independent normals into a draw, as in step 1.
""",
        near=k[0, 4],
        far=k[0, 80],
    )
    yield Step(
        "Leaving values out changes nothing",
        r"""
Any few of the values are Gaussian by themselves, with their own rows and columns of $K$. That is
why the same draws can be shown by 2, 5 or 200 values, and why nobody needs all the infinitely many:
a Gaussian process is the promise that this works for whichever places you ask about.
""",
    )
    mean, left = scene.conditioned(k, settings)
    at = scene.index(settings[READ_AT])
    yield Step(
        "Observing several",
        r"""
Let $\mathbf y$ be observed at the places $X$, each with an error of sd $\sigma_n = @noise$. As in
step 2, split $f(x)$ into a part made of the observations, $\mathbf a^\top \mathbf y$, and a rest
that is independent of them. The rest has no covariance with $\mathbf y$ just when

$$
\mathbf a = \left(k(X, X) + \sigma_n^2 I\right)^{-1} k(X, x)
$$

Here $k(X, X)$ is the matrix of covariances between the observed places, $I$ has ones on its
diagonal and zeros elsewhere, and the power $-1$ is division for matrices. Seeing $\mathbf y$ fixes
the first part and leaves the rest alone. At $x = @at$:

$$
\text{mean} = \mathbf a^\top \mathbf y = @mean, \qquad
\text{variance} = k(x, x) - \mathbf a^\top k(X, x) = @variance
$$

The figure's draws are those from before, each with its rest kept and its first part replaced.
""",
        mean=mean[at],
        variance=left[at, at],
    )
