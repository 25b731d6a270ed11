"""How a table is learnt, and how the result is judged."""

import math
from collections.abc import Iterator

from nngp_dashboard.course import references
from nngp_dashboard.course.derivation import Step
from nngp_dashboard.page.settings import Settings
from nngp_tables.bundled import EXAMPLES
from nngp_tables.learning import split
from pages.data.lesson import TABLE
from pages.data.study import Question, example

REFERENCES = {
    references.RASMUSSEN_WILLIAMS: "Chapter 5: tuning by the evidence, and leaving one out.",
    references.NEAL: "A scale for each feature, as automatic relevance determination.",
    references.doi(
        "Gneiting and Raftery",
        2007,
        "Strictly Proper Scoring Rules, Prediction, and Estimation",
        "10.1198/016214506000001437",
    ): "Why the log density rewards honest error bars.",
}


def steps(settings: Settings) -> Iterator[Step]:
    """Go through tuning and testing, with the sizes of a bundled table."""
    name = settings[TABLE] if settings[TABLE] in EXAMPLES else TABLE.default
    problem = example(name).problem(Question(EXAMPLES[name].target, (), False))
    n, m = map(len, split(problem))
    yield Step(
        "Set some rows aside",
        f"A fifth of the rows, at most 2,000, is held out. Of the {TABLE.options[name]} table that "
        "leaves $n = @n$ to learn from and $m = @m$ to be judged on. Features and target are "
        "standardised, so that their units do not matter.",
        n=n,
        m=m,
    )
    yield Step(
        "Let the evidence choose the network",
        r"""
Depth, $\sigma_\omega$, $\sigma_\beta$, signal, noise, a scale for each feature and any transform of
the target are weighed by the log evidence of a ReLU network's kernel $K$ on the training rows:

$$
\log p(\mathbf y) = -\tfrac12 \mathbf y^\top A^{-1} \mathbf y - \tfrac12 \log\det A
  - \tfrac n2 \log 2\pi, \qquad A = \sigma_p^2 K + \sigma_n^2 I
$$

The first term rewards a fit, and the second charges for flexibility. A feature that explains
nothing only adds to the charge, so its scale shrinks.
""",
    )
    yield Step(
        "Judge the guess, and the doubt",
        r"""
For each held-out row the model states a distribution $p$ of the observation, with mean $\mu_i$:

$$
\text{RMSE} = \sqrt{\tfrac1m \textstyle\sum_i (y_i - \mu_i)^2}, \qquad
\text{log density} = \tfrac1m \textstyle\sum_i \log p(y_i \mid \mathbf x_i)
$$

The first looks only at the guess. The second also punishes a model that is sure and wrong, or
needlessly vague. For classes it is called the log loss, with its sign turned.
""",
    )
    yield Step(
        "Allow for luck",
        r"""
An honest 95% band misses each row with probability 0.05. So among $m = @m$ rows its coverage has
the standard error $\sqrt{0.95 \cdot 0.05 / m} = @error$, and anything within twice that of 0.95 is
no cause for doubt. Likewise the verdict calls a row-by-row difference between two models within its
standard error a tie, and names a winner only beyond two.
""",
        m=m,
        error=math.sqrt(0.95 * 0.05 / m),
    )
    yield Step(
        "Leave one out, and fill gaps",
        r"""
Predicting a row from all the others needs no refit. Its variance is $1 / [A^{-1}]_{ii}$ and its
mean is $y_i - [A^{-1}\mathbf y]_i / [A^{-1}]_{ii}$. Where a row has a gap $\mathbf x_?$, the
prediction is averaged over what it could be:

$$
p(y \mid \mathbf x_\text{known}) = \int p(y \mid \mathbf x_\text{known}, \mathbf x_?)\,
  p(\mathbf x_? \mid \mathbf x_\text{known})\, d\mathbf x_?
$$
""",
    )
