"""Training over many epochs when neither the noise nor the right length is known.

Every epoch counts the rows as new evidence, so the variances shrink and learning stalls. Training
therefore first explores, forgetting half of the precision it has gained after each epoch, and then
settles without forgetting. Each epoch takes the last one's mean squared residual as its noise.
"""

from typing import NamedTuple

import numpy as np

from nngp_core import progress
from nngp_core.tagi.layer import GaussianLayer
from nngp_core.tagi.network import GaussianNetwork
from nngp_core.typing import Array, Indices

_MOST_HELD_OUT, _MOST_FOR_RESIDUALS = 2000, 500
_LEAST_NOISE = 1e-8
# The search ends when training this many times as long as the best has not beaten it.
_PATIENCE = 8


class Rows(NamedTuple):
    """Standardised features, and the target as a column."""

    x: Array
    y: Array

    def take(self, which: Indices) -> "Rows":
        return Rows(self.x[which], self.y[which])

    def misfit(self, belief: GaussianNetwork) -> tuple[Array, Array]:
        """Return each row's squared residual, and the variance that the belief admits to there."""
        outputs = belief.predict(self.x)
        return (outputs.mean - self.y) ** 2, outputs.variance


class _Attempt(NamedTuple):
    """How a belief that has explored for `length` epochs does on held-out rows once settled."""

    squares: Array
    variances: Array
    length: int
    explored: GaussianNetwork

    @property
    def noise(self) -> float:
        """The likeliest noise variance, or more if that leaves the 95% band too few of the rows.

        A mean of squares less a mean of variances would be ruled by the few rows that lie far out.
        """
        tried = self.squares.mean() * np.geomspace(1e-4, 2, 500) + _LEAST_NOISE
        total = self.variances + tried
        likeliest = tried[np.sum(np.log(total) + self.squares / total, axis=0).argmin()]
        return float(max(likeliest, np.quantile(self.squares / 1.96**2 - self.variances, 0.95)))


def train(
    start: GaussianNetwork, rows: Rows, most_epochs: int, batch_size: int, rng: np.random.Generator
) -> tuple[GaussianNetwork, float, int]:
    """Return the trained belief, the noise variance, and the number of exploring epochs."""

    def run(belief: GaussianNetwork, on: Rows, explore: int, settle: int) -> GaussianNetwork:
        for epoch in progress.steps(range(explore + settle)):
            some = on.take(rng.permutation(len(on.y))[:_MOST_FOR_RESIDUALS])
            noise = max(progress.aside(some.misfit)(belief)[0].mean(), _LEAST_NOISE)
            belief = belief.fit(on.x, on.y, noise, batch_size=batch_size, rng=rng)
            belief = _half_forgotten(belief, start) if epoch < explore else belief
        return belief

    order = rng.permutation(len(rows.y))
    cut = max(1, min(len(order) // 5, _MOST_HELD_OUT))
    held_out, rest = rows.take(order[:cut]), rows.take(order[cut:])
    lengths = sorted({max(1, most_epochs >> halvings) for halvings in range(6)})
    attempts, explored, done = list[_Attempt](), start, 0
    with progress.part(0.0, 0.8):
        for length in progress.steps(lengths, costs=lengths):
            explored, done = run(explored, rest, length - done, 0), length
            settled = run(explored, rest, 0, 1 + length // 4)
            attempts.append(_Attempt(*held_out.misfit(settled), length, explored))
            best = min(attempts, key=lambda attempt: attempt.squares.mean())
            if length >= _PATIENCE * best.length:
                break
    with progress.part(0.8, 1.0):
        belief = run(best.explored, rows, best.length // 4, 1 + best.length // 4)
    return belief, best.noise, best.length


def _half_forgotten(belief: GaussianNetwork, start: GaussianNetwork) -> GaussianNetwork:
    """Return the belief with each precision half way back to where it started."""

    def between(now: Array, then: Array) -> Array:
        return 2 * now * then / (now + then)

    layers = [
        GaussianLayer(
            now.weight_mean,
            between(now.weight_variance, then.weight_variance),
            now.bias_mean,
            between(now.bias_variance, then.bias_variance),
        )
        for now, then in zip(belief.layers, start.layers, strict=True)
    ]
    return GaussianNetwork(layers, belief.activation, belief.moments)
