"""Classifying images by regression, with dense and with convolutional kernels."""

from collections.abc import Iterator

import numpy as np

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.images import inputs, sets
from nngp_dashboard.page.settings import Settings

REFERENCES = {
    references.LEE_2018: "The method of steps 1 to 3, and the table that this page can quote.",
    references.NOVAK: "The convolutional kernels of steps 4 and 5.",
    references.arxiv(
        "Garriga-Alonso, Rasmussen and Aitchison",
        2019,
        "Deep Convolutional Networks as shallow Gaussian Processes",
        "1808.05587",
    ): "Why a network without pooling needs only the pairs of equal places.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Compare three of the digits, and go on to the classifier."""
    train = sets.digits().train
    zeros, ones = (np.flatnonzero(train.labels == digit) for digit in (0, 1))
    x = inputs.standardised(train.images[[zeros[0], zeros[1], ones[0]]])
    before, after = x @ x[0] / x.shape[1], settings.network.correlation(x)[0]
    yield Step(
        "An image is one input with many numbers",
        r"""
Scale each image's $P$ pixels to mean 0 and standard deviation 1. Only the first layer of the kernel
changes: $K^0 = \sigma_\beta^2 + \sigma_\omega^2\, x \cdot x' / P$. So a dense network sees nothing
of two images but their correlation. Among the 8 × 8 digits, the first 0 has a correlation of
$@same$ with the second 0, and of $@other$ with the first 1. Your $L = @depth$ hidden layers turn
these into $@same_after$ and $@other_after$.
""",
        same=before[1],
        other=before[2],
        same_after=after[1],
        other_after=after[2],
    )
    yield Step(
        "Treat the classes as numbers to predict",
        r"""
A label becomes a row of $Y$, with 0.9 for its class and −0.1 for the other nine. That makes ten
regressions with one matrix, $A = k(X, X) + 10^{-10} I$, for the training images $X$. A test image
$x$ gets the class with the largest of the ten means:

$$
\text{mean} = k(x, X)\, A^{-1} Y
$$
""",
    )
    yield Step(
        "Doubt needs no labels",
        r"""
All ten share one variance, $k(x, x) - k(x, X)\, A^{-1} k(X, x)$. It starts from $k(x, x) = @prior$,
and falls the more $x$ resembles training images. Its scale is the prior's, which was not fitted to
the labels, so it ranks the errors but does not equal them.
""",
        prior=settings.network.kernel.diag(x)[0],
    )
    yield Step(
        "A convolution compares neighbourhoods",
        r"""
With infinitely many channels, there is a covariance for each pixel $p$ of one image and $q$ of the
other. A 3 × 3 filter uses the same nine weights at both, so it pairs their neighbours one by one:

$$
K'_{pq} = \sigma_\beta^2 + \frac{\sigma_\omega^2}{9} \sum_{s \in \text{filter}} V_{p+s,\ q+s},
\qquad V_{pq} = \mathbb E[\varphi(u_p)\, \varphi(v_q)]
$$
""",
    )
    yield Step(
        "The last layer decides whether place matters",
        r"""
*Flatten* gives each place weights of its own, so only equal places covary. *Average* gives all
places the same weights, so every pair counts:

$$
k_\text{flatten} = \sigma_\beta^2 + \frac{\sigma_\omega^2}{P} \sum_p V_{pp}, \qquad
k_\text{average} = \sigma_\beta^2 + \frac{\sigma_\omega^2}{P^2} \sum_{p,\ q} V_{pq}
$$

Shifting an image only reorders the terms of the second sum, apart from those near the border.
""",
    )
