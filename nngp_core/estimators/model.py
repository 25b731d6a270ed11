"""A fitted model: the data as the kernel sees them, and a posterior for each setting.

Predictions average over the settings. The variance is the mean of theirs plus the variance of
their means, which is how a band allows for doubt about the hyperparameters.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core.estimators.family import Family
from nngp_core.estimators.tails import NO_COMPRESSION, Compression
from nngp_core.estimators.units import Units
from nngp_core.estimators.warping import FeatureWarp, TargetTransform
from nngp_core.gp.gaussian_process import GaussianProcess
from nngp_core.gp.posterior import Posterior
from nngp_core.kernels.algebra import ComposableKernel
from nngp_core.kernels.base import Kernel
from nngp_core.solvers.choice import Solver
from nngp_core.typing import Array, Indices

# Relevance costs a prediction at so many rows for each group of features.
_SHUFFLED_ROWS, _MOST_SHUFFLED_GROUPS = 300, 500


class Setting(NamedTuple):
    """y ~ N(0, signal_variance · k(scales · x, scales · x′) + noise_variance / weight)."""

    depth: int
    sigma_w: float
    sigma_b: float
    signal_variance: float
    noise_variance: float
    scales: Array


@dataclass(frozen=True, eq=False)
class Model:
    """Gaussian processes on standardised data. The first of `settings` is the most probable."""

    family: Family
    solver: Solver | None
    x_units: Units
    warp: FeatureWarp
    transform: TargetTransform | None
    y_units: Units  # of the transformed target
    x: Array  # standardised and warped
    y: Array  # (n, targets): transformed and standardised
    weights: Array
    position: Indices  # for each row that was given, the row of `x` that stands for it
    groups: Indices  # for each feature, the number of its group
    settings: list[Setting]
    compression: Compression = NO_COMPRESSION  # of wild features, before `x_units`

    @cached_property
    def posteriors(self) -> list[Posterior]:
        """One for each setting. They are n² large, so they are not stored but made when needed."""
        return [
            self._condition(
                GaussianProcess(self.family.kernel(*s[:3]), s.noise_variance, s.signal_variance),
                self.x * s.scales,
                self.y,
            )
            for s in progress.steps(self.settings)
        ]

    @property
    def noise_variance(self) -> float:
        """That of a new observation, standardised."""
        return float(np.mean([setting.noise_variance for setting in self.settings]))

    @property
    def is_wild(self) -> NDArray[np.bool_]:
        """Whether each row has a feature that was compressed."""
        columns, low, high, width = self.compression
        if not columns:
            return np.zeros(len(self.x), bool)
        x = self.x_units.restore(self.warp.inverse(self.x))[:, columns]
        return np.asarray(np.any(np.abs(x - np.clip(x, low, high)) > 1e-3 * width, axis=1))

    @property
    def log_slopes(self) -> Array:
        """The log slope of the target's transform at each row."""
        if not self.transform:
            return np.zeros(len(self.y))
        return self.transform.log_slope(self.transform.inverse(self.y_units.restore(self.y)[:, 0]))

    @property
    def log_evidence(self) -> float:
        """That of the most probable setting, in the target's units."""
        with np.errstate(divide="ignore"):
            jacobian = self.log_slopes.sum() - len(self.y) * np.log(self.y_units.scale).sum()
        return self.posteriors[0].log_evidence + float(jacobian)

    @cached_property
    def relevance(self) -> Array:
        """The most probable fit's total Sobol index for each group, split among its columns.

        That is the mean square change in the fit when the group's values are shuffled among rows.
        """
        sizes = np.bincount(self.groups)
        effects = np.zeros(len(sizes))
        if self.x.ndim == 2 and len(sizes) <= _MOST_SHUFFLED_GROUPS:
            rng, posterior = np.random.default_rng(0), self.posteriors[0]
            rows = np.resize(rng.permutation(len(self.x)), _SHUFFLED_ROWS)
            x, others = (self.x[r] * self.settings[0].scales for r in (rows, rng.permutation(rows)))
            fit = progress.aside(posterior.mean)(x)
            for group in progress.steps(range(len(sizes))):
                change = posterior.mean(np.where(self.groups == group, others, x)) - fit
                effects[group] = np.hypot.reduce(change, axis=None)
        effects = (effects / effects.max()) ** 2 if effects.any() else sizes.astype(float)
        return np.asarray((effects / sizes / effects.sum())[self.groups])

    def inputs(self, x: Array) -> Array:
        """Return rows in the caller's units as `self.x` has them."""
        if x.shape[1:] != self.x.shape[1:]:
            raise Refusal(f"each input has shape {x.shape[1:]}, but {self.x.shape[1:]} in training")
        return self.warp(self.x_units.standardise(self.compression(x)))

    def means(self, x: Array) -> Array:
        """Return each setting's mean at prepared inputs: (settings, m, targets)."""
        return np.array(list(self._each(Posterior.mean, x)))

    def moments(self, x: Array) -> tuple[Array, Array]:
        """Return the function's mean and variance, both (m, targets)."""
        with progress.part(0.0, 0.1):
            means = self.means(x)
        with progress.part(0.1, 1.0):
            return _average(means, list(self._each(Posterior.variance, x)))

    def joint(self, x: Array, *, noise: bool) -> tuple[Array, Array]:
        """Return the mean, (m, targets), and the covariance, (m, m, targets)."""
        with progress.part(0.0, 0.1):
            means = self.means(x)
        spread = means - means.mean(axis=0)
        covariance = np.einsum("sit,sjt->ijt", spread, spread)
        with progress.part(0.1, 1.0):
            for within in self._each(Posterior.covariance, x):
                covariance += within[..., None]
        covariance /= len(means)
        covariance[np.diag_indices(len(x))] += self.noise_variance * noise
        return means.mean(axis=0), covariance

    def leave_one_out(self, rows: Indices | None = None) -> tuple[Array, Array]:
        """Return the function's mean and variance at rows of `self.x`, each without itself."""
        parts = [posterior.leave_one_out(rows) for posterior in progress.steps(self.posteriors)]
        return _average(np.array([part.mean for part in parts]), [part.variance for part in parts])

    @cached_property
    def kernel_in_units(self) -> Kernel:
        """The most probable kernel, as a function of rows in the caller's units."""
        best = self.settings[0]
        kernel, (offset, scale) = self.family.kernel(*best[:3]), self.x_units
        if offset.any() or np.any(scale != 1) or np.any(best.scales != 1) or self.warp.columns:
            return _Prepared(kernel, self.x_units, self.warp, best.scales, self.compression)
        return kernel

    @cached_property
    def posterior_in_units(self) -> Posterior:
        """The most probable posterior over the caller's rows, and a single target's units."""
        best, y, offset, scale = self.settings[0], self.y, 0.0, 1.0
        if y.shape[1] == 1:
            y, (offset, scale) = self.y_units.restore(y)[:, 0], np.ravel(self.y_units).tolist()
        variances = best.noise_variance * scale**2, best.signal_variance * scale**2
        prior = GaussianProcess(self.kernel_in_units, *variances, prior_mean=offset)
        x = self.compression.inverse(self.x_units.restore(self.warp.inverse(self.x)))
        return self._condition(prior, x, y)

    def _condition(self, prior: GaussianProcess, x: Array, y: Array) -> Posterior:
        noise = None if np.all(self.weights == 1) else prior.noise_variance / self.weights
        return prior.condition(x, y, solver=self.solver, noise_variance=noise)

    def _each(self, method: Callable[[Posterior, Array], Array], x: Array) -> Iterator[Array]:
        for setting, posterior in zip(self.settings, progress.steps(self.posteriors), strict=True):
            yield method(posterior, x * setting.scales)


def _average(means: Array, variances: list[Array]) -> tuple[Array, Array]:
    return means.mean(axis=0), np.mean(variances, axis=0)[:, None] + means.var(axis=0)


@dataclass(frozen=True, eq=False, repr=False)
class _Prepared(ComposableKernel):
    """A kernel of rows that are first standardised, warped and scaled."""

    kernel: Kernel
    units: Units
    warp: FeatureWarp
    scales: Array
    compression: Compression = NO_COMPRESSION

    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        return self.kernel(self._prepare("x", x), None if x2 is None else self._prepare("x2", x2))

    def diag(self, x: ArrayLike) -> Array:
        return self.kernel.diag(self._prepare("x", x))

    def __repr__(self) -> str:
        return f"<{self.kernel!r} of tuned features>"

    def _prepare(self, name: str, x: ArrayLike) -> Array:
        x = _checks.inputs(name, x)
        if x.shape[-1] != len(self.scales):
            raise Refusal(f"{name} has {x.shape[-1]} features, but training had {len(self.scales)}")
        return self.warp(self.units.standardise(self.compression(x))) * self.scales
