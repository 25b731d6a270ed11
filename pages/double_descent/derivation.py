"""From ridge regression on random features to the peak, and to the NNGP."""

from collections.abc import Iterator
from dataclasses import replace

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from pages.double_descent.curves import Task, predicted

REFERENCES = {
    references.arxiv(
        "Belkin, Hsu, Ma and Mandal",
        2019,
        "Reconciling Modern Machine Learning Practice and the Bias-Variance Trade-off",
        "1812.11118",
    ): "The curve, and its name.",
    references.arxiv(
        "Simon, Karkada, Ghosh and Belkin",
        2023,
        "More is Better in Modern Machine Learning: when Infinite Overparameterization is Optimal "
        "and Overfitting is Obligatory",
        "2311.14646",
    ): "The formula of step 4, and the proof that with the best ridge wider is always better.",
    references.arxiv(
        "Nakkiran",
        2019,
        "More Data Can Hurt for Linear Regression: Sample-wise Double Descent",
        "1912.07242",
    ): "The same peak along the number of examples, in the simplest model that has it.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Fit the last layer at the page's width, to the page's number of examples."""
    task = Task.of(settings)
    here, limit = predicted(task), predicted(task.infinite)
    peak = predicted(replace(task, widths=(task.sizes[0] - task.biases,)))
    yield Step(
        "Fit the last layer",
        r"""
With the hidden layer fixed, the output is a weighted sum of $D = @width$ features and a bias. Put
their values on the $n = @examples$ examples in the rows of a matrix $\Phi$, scaled as in the
network, by $\sigma_\omega / \sqrt D$ and $\sigma_\beta$. The weights $\theta$ that minimise
$\|\Phi \theta - \mathbf y\|^2 + \delta \|\theta\|^2$, with the ridge $\delta = @ridge$, are

$$
\theta = \Phi^\top (\Phi \Phi^\top + \delta I)^{-1} \mathbf y
$$

As $\delta \to 0$ this is the best fit or, if many fit exactly, the one with the smallest weights.
Gradient descent from $\theta = 0$ ends there too.
""",
    )
    yield Step(
        "At infinite width this is the NNGP",
        r"""
An entry of $\Phi \Phi^\top$ is $\sigma_\beta^2$ plus $\sigma_\omega^2$ times the mean of
$\varphi(z)\, \varphi(z')$ over the $D$ units. That is a Monte Carlo estimate of the kernel
$k(x, x')$. So as $D$ grows, the fit becomes the mean of the Gaussian process, with $\delta$ as its
noise variance. Here its test error is $@limit$.
""",
        limit=limit.test_error.item(),
    )
    yield Step(
        "Small eigenvalues make large weights",
        r"""
Split $\mathbf y$ into parts $y_j$ along the eigenvectors of $\Phi \Phi^\top$, with eigenvalues
$\mu_j$. Then

$$
\|\theta\|^2 = \sum_j \frac{\mu_j\, y_j^2}{(\mu_j + \delta)^2}
$$

Noise has a part along every eigenvector, and a term is largest where $\mu_j = \delta$. A random
matrix that is much wider than tall, or much taller than wide, has no small $\mu_j$ but exact
zeros, which add nothing. A square one has some very small ones. Where $\Phi$ is square,
$\|\theta\| = @peak$; at infinite width it is $@limit$. Large weights cancel on the examples, but
not between them.
""",
        peak=peak.squared_weights.item() ** 0.5,
        limit=limit.squared_weights.item() ** 0.5,
    )
    yield Step(
        "Predict the error from the kernel's eigenvalues",
        r"""
As in [What is learnt first](generalisation), an eigenfunction of the kernel with the eigenvalue
$\lambda$ is learnt to a share $L$. The examples are a budget, which all shares and the ridge must
divide. The units are a second: having only $D$ shrinks every eigenvalue by a factor $s$.

$$
L = \frac{s \lambda}{s \lambda + \kappa}, \qquad
n = \sum L + \frac{\delta}{\kappa}, \qquad
D\, (1 - s) = \sum L
$$

These fix $s$ and $\kappa$; the bias, which is not random, escapes the shrinking. With $v$ the
target's part along each eigenfunction, and $L'$ for $dL / d\kappa$ at fixed $D$,

$$
\text{test error} = n\, \frac{\sum (1 - L + \kappa L')\, v^2 + \sigma_n^2}
{\delta / \kappa - \kappa \sum L'} - \sigma_n^2 = @here
$$

When $D = n$ and $\delta \to 0$, both budgets run out together. The shares no longer respond to
$\kappa$, the denominator goes to 0, and the error has no bound.
""",
        here=here.test_error.item(),
    )
