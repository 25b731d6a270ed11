"""From a kernel on the circle to its eigenvalues, and from those to the learning curve."""

from collections.abc import Iterator

from nngp_core.spectrum import learning_curve
from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.generalisation.learning import Task, predicted
from pages.generalisation.lesson import EXAMPLES
from pages.generalisation.spectrum import eigenvalues

REFERENCES = {
    references.arxiv(
        "Basri, Jacobs, Kasten and Kritchman",
        2019,
        "The Convergence Rate of Neural Networks for Learned Functions of Different Frequencies",
        "1906.00425",
    ): "The spectrum of a ReLU layer, and the odd frequencies that it lacks without biases.",
    references.arxiv(
        "Bordelon, Canatar and Pehlevan",
        2020,
        "Spectrum Dependent Learning Curves in Kernel Regression and Wide Neural Networks",
        "2002.02561",
    ): "The learning curve, wave by wave.",
    references.arxiv(
        "Simon, Dickens, Karkada and DeWeese",
        2021,
        "The Eigenlearning Framework",
        "2110.03922",
    ): "The same result as a budget that the waves share, which is how it is told here.",
    references.JACOT: "Why gradient descent at infinite width is regression with the NTK.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Split the kernel into waves, learn one, share the examples among all, and add up."""
    task, n = Task.of(settings), settings[EXAMPLES]
    spectrum, k = eigenvalues(task.kernel), task.followed[1]
    yield Step(
        "On a circle, a kernel is a sum of waves",
        r"""
Take the inputs $x = \sqrt 2\, (\cos\theta, \sin\theta)$. Random weights favour no direction, so the
kernel depends only on the angle between two inputs, and has a Fourier series:

$$
k(\theta - \theta') = \lambda_0 + 2 \sum_{k \ge 1} \lambda_k \cos k(\theta - \theta'), \qquad
\lambda_0 = @first,\ \lambda_1 = @second,\ \lambda_2 = @third
$$

A random function with this kernel is a sum of the waves $\sqrt 2 \cos k\theta$ and
$\sqrt 2 \sin k\theta$, with independent amplitudes of variance $\lambda_k$. For one ReLU layer
without biases, the NNGP has $\lambda_1 = \sigma_\omega^4 / 8$, and
$\lambda_k = 2 \sigma_\omega^4 / \big(\pi (k^2 - 1)\big)^2$ for even $k$. All its other eigenvalues
are 0, because $\max(z, 0) = (z + |z|) / 2$: a straight line, plus a function that is the same on
opposite sides of the circle.
""",
        first=spectrum[0],
        second=spectrum[1],
        third=spectrum[2],
    )
    blur = task.noise**2 / n
    yield Step(
        "One wave by itself",
        r"""
From $n = @examples$ examples with noise $\sigma_n$, one amplitude can be measured with the variance
$\sigma_n^2 / n = @blur$. Bayes' rule shrinks that measurement towards 0, the more so the smaller
the prior variance $\lambda$. For the wave $k = @k$ it would keep the share

$$
\frac{\lambda}{\lambda + \sigma_n^2 / n} = \frac{@value}{@value + @blur} = @share
$$
""",
        blur=blur,
        k=k,
        value=spectrum[k],
        share=spectrum[k] / (spectrum[k] + blur),
    )
    shares = learning_curve(spectrum, [1.0] * len(spectrum), [n], task.noise**2).amplitudes[0]
    yield Step(
        "The waves share the examples",
        r"""
Random examples do not tell the waves apart perfectly: those not yet learnt disturb the others, as
further noise. So $\sigma_n^2 / n$ grows to a threshold $\kappa$, and the share learnt is
$\mathcal L = \lambda / (\lambda + \kappa)$. Each wave learnt uses up one example, which fixes
$\kappa$:

$$
n = \sum_\text{waves} \frac{\lambda}{\lambda + \kappa} + \frac{\sigma_n^2}{\kappa}
$$

This is an approximation, for many examples. Here $@used$ of the $@examples$ go to the waves and the
rest to the noise, and the wave $k = @k$ has $\mathcal L = @share$.
""",
        used=2 * shares.sum() - shares[0],
        k=k,
        share=shares[k],
    )
    yield Step(
        "Add up what is missed",
        r"""
If the target has the mean square $a^2$ in a wave, $(1 - \mathcal L)^2 a^2$ of it is missed. What is
missed, and the noise, are also mistaken for waves that are being learnt, which multiplies both by
a factor above 1:

$$
\text{test error} = \frac{n}{n - \sum \mathcal L^2}
\Big( \sum (1 - \mathcal L)^2 a^2 + \sigma_n^2 \Big) - \sigma_n^2 = @error
$$
""",
        error=predicted(task).test_error[task.sizes.index(n)],
    )
