"""The errors of a fitted last layer along one axis: predicted, and measured."""

import math
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from nngp_core import Network
from nngp_core.spectrum import (
    FeatureCurve,
    SampledFeatureCurve,
    random_feature_curve,
    sampled_random_feature_curve,
)
from nngp_core.typing import Array
from nngp_dashboard.page.settings import SIGMA_B, SIGMA_W, Settings
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.double_descent.lesson import DIMENSIONS, EXAMPLES, NOISE, RIDGE, TARGET, TARGETS, WIDTH

#: At the `sparse` markers; then at all, roughly and in the end.
TRIALS = (4, 8, 48)
WIDEST, MOST_EXAMPLES = WIDTH.stops[-1], EXAMPLES.stops[-1]
# Lines and markers crowd about the peak, at these multiples of its place.
_DRAWN = (0.8, 0.85, 0.9, 0.93, 0.96, 0.98, 1, 1.02, 1.04, 1.07, 1.1, 1.15, 1.2)
_MEASURED = (0.01, 0.03, 0.1, 0.2, 0.35, 0.55, 0.8, 1, 1.25, 1.8, 3, 6, 20, 60, 200)
_SPARSE = (0.1, 0.35, 0.55, 1, 3)


@dataclass(frozen=True)
class Task:
    """A network, what it is to learn, and the widths and numbers of examples to try."""

    network: Network
    dimensions: int
    amplitudes: tuple[float, ...]
    ridge: float
    noise_variance: float
    widths: tuple[float, ...]
    sizes: tuple[int, ...]

    @classmethod
    def of(cls, settings: Settings) -> Self:
        """Return the task at the one width and number of examples that the controls name."""
        network = Network(1, settings.activation, settings[SIGMA_W], settings[SIGMA_B])
        learnt = settings[DIMENSIONS], TARGETS[settings[TARGET]], settings[RIDGE]
        return cls(
            network, *learnt, settings[NOISE] ** 2, (settings[WIDTH],), (settings[EXAMPLES],)
        )

    @property
    def biases(self) -> int:
        """How many more weights than units the last layer has."""
        return int(self.network.sigma_b > 0)

    @property
    def infinite(self) -> Self:
        """The same at infinite width."""
        return replace(self, widths=(math.inf,))

    def by_width(self) -> list[Self]:
        """Return the task at the widths of a line, of the markers, and of a sparse few of them."""
        places = _about(self.sizes[0] - self.biases, 1, WIDEST)
        return [replace(self, widths=widths) for widths in places]

    def by_examples(self) -> list[Self]:
        """Return the same along the number of examples."""
        places = _about(int(self.widths[0]) + self.biases, 1, MOST_EXAMPLES)
        return [replace(self, sizes=sizes) for sizes in places]

    def arguments(
        self,
    ) -> tuple[Network, int, tuple[float, ...], tuple[float, ...], tuple[int, ...], float, float]:
        """Return what the core's two functions take."""
        learnt = self.network, self.dimensions, self.amplitudes
        return *learnt, self.widths, self.sizes, self.ridge, self.noise_variance


def estimate(curve: FeatureCurve, quantity: str) -> tuple[Array, Array]:
    """Return one of a curve's fields, or the "size" of its weights, and any standard error."""
    name = "squared_weights" if quantity == "size" else quantity
    value = getattr(curve, name).ravel()
    sampled = curve.standard_error if isinstance(curve, SampledFeatureCurve) else None
    error = getattr(sampled, name).ravel() if sampled else np.zeros_like(value)
    if quantity == "size":
        return np.sqrt(value), error / (2 * np.sqrt(value) + 1e-300)
    return value, error


def _about(peak: int, low: int, high: int) -> list[tuple[int, ...]]:
    def whole(values: list[float]) -> tuple[int, ...]:
        return tuple(sorted({min(max(round(value), low), high) for value in values}))

    drawn = [*np.geomspace(low, high, 56), *(peak * multiple for multiple in _DRAWN)]
    marked = ([peak * multiple for multiple in multiples] for multiples in (_MEASURED, _SPARSE))
    return [*map(whole, (drawn, *marked))]


@cached(128)
def predicted(task: Task) -> FeatureCurve:
    """Return what the kernel's eigenvalues predict."""
    return random_feature_curve(*task.arguments())


@cached(128)
def measured(task: Task, trials: int, seed: int) -> SampledFeatureCurve:
    """Return what real networks achieve."""
    with heavy.job(
        "Fitting real networks", 6e-6 * trials * sum(task.sizes) * sum(task.widths) ** 0.5
    ):
        return sampled_random_feature_curve(*task.arguments(), trials, seed)
