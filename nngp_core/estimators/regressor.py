"""Regression with the kernel of an infinitely wide network."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import MultiOutputMixin, RegressorMixin

from nngp_core import _checks
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._numerics.square_root import symmetric_root
from nngp_core._runtime import memory
from nngp_core.estimators.estimator import NetworkEstimator
from nngp_core.estimators.predictive import Predictive, mean_over_noise
from nngp_core.estimators.warping import TargetTransform
from nngp_core.typing import Array, Seed


class NNGPRegressor(MultiOutputMixin, RegressorMixin, NetworkEstimator):  # type: ignore[misc]
    """Gaussian-process regression with the kernel of an infinitely wide network.

    Args:
        depth, noise_variance: the number of hidden layers, and the variance of the noise on an
            observation. One that is given is held. By default they are tuned, or else 1 and 0.01.
        activation, sigma_w, sigma_b: as for `Network`. Tuning starts from the σs.
        tune: if True, standardise the data, and let the evidence choose the depth, σ_ω, σ_β, the
            noise and signal variance, a scale for each feature and a transform of the target.
            If False, use the data and the values exactly as given, with signal variance 1.
        solver: as for `GaussianProcess.condition`.
        network: a `Sequential`, `Network` or `ConvNetwork` to use as it is, in place of the first
            four arguments. `X` may then hold sequences or images.
        kernel: "nngp", "ntk", or a kernel to use in place of a network.
        fixed: the names of what else tuning must leave as it is, such as "sigma_w", "sigma_b",
            "feature_scales" and "target_transform".
        feature_groups: a label for each column. Columns with the same label share a scale.

    Attributes:
        evidence_by_depth_: the best log evidence at each depth tried, on `depth_rows_` rows.
        depth_rows_: how many rows chose the depth: at most 500.
        tuning_rows_: how many chose the other values: at most 2,000. Predictions use every row.
    """

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Fit to `X`, (n, features), and `y`, (n,) or (n, targets). Targets share one kernel.

        A row's noise variance is inversely proportional to its `sample_weight`.
        """
        x, y, weights = self._validate(X, y, sample_weight, multi_output=True, y_numeric=True)
        self._model = self._fit(x, _checks.targets(y, len(x)).reshape(len(x), -1), weights)
        return self

    def predict(
        self,
        X: ArrayLike,
        return_std: bool = False,
        return_cov: bool = False,
        *,
        include_noise: bool = True,
    ) -> Array | tuple[Array, Array]:
        """Return the mean, (m,), and if asked the standard deviation, (m,), or covariance, (m, m).

        These describe **new observations**, noise included, in the units of y. With
        `include_noise=False` they describe the underlying function, E[y | x]. With two or more
        targets each result gains a last axis, as in scikit-learn's `GaussianProcessRegressor`.
        """
        if return_std and return_cov:
            raise Refusal("ask for return_std or return_cov, not both")
        x, model = self._inputs(X), self._model
        if return_cov:
            return self._mean_and_covariance(x, include_noise)
        if not (return_std or model.transform):
            return _squeeze(model.y_units.restore(model.means(x).mean(axis=0)))
        mean, variance = model.moments(x)
        observed = self._observed(mean, variance)
        if not return_std:
            return observed.mean
        if include_noise:
            return observed.mean, observed.sd
        if model.transform:
            fraction = variance / np.maximum(variance + model.noise_variance, np.finfo(float).tiny)
            return observed.mean, observed._sd_of_part(fraction[:, 0])
        return observed.mean, _squeeze(np.sqrt(variance) * model.y_units.scale)

    def predictive(self, X: ArrayLike) -> Predictive:
        """Return the distribution of a new observation at each row.

        It has `mean`, `sd`, `quantile(probability)`, `cdf(y)` and `log_density(y)`.
        """
        x = self._inputs(X)
        return self._observed(*self._model.moments(x))

    def predict_interval(self, X: ArrayLike, coverage: float = 0.95) -> tuple[Array, Array]:
        """Return the lower and upper ends of the central band for a new observation."""
        if not 0 < _checks.number("coverage", coverage) < 1:
            raise Refusal(f"coverage must lie between 0 and 1, such as 0.95, not {coverage}")
        predictive = self.predictive(X)
        return predictive.quantile((1 - coverage) / 2), predictive.quantile((1 + coverage) / 2)

    def sample_y(
        self,
        X: ArrayLike,
        n_samples: int = 1,
        random_state: Seed = 0,
        *,
        include_noise: bool = True,
    ) -> Array:
        """Return joint draws of what `predict` describes: (m, n_samples) or (m, targets, …)."""
        count, rng = _checks.count("n_samples", n_samples), _checks.generator(random_state)
        x, model = self._inputs(X), self._model
        size = 48 * len(x) * model.y.shape[1] * (len(x) + count)
        memory.require(size, f"sampling at {len(x):,} rows", "use fewer rows or samples")
        mean, covariance = model.joint(x, noise=include_noise)
        draws = np.empty((count, *mean.shape))
        for target, centre in enumerate(mean.T):
            root = symmetric_root(covariance[..., target])
            draws[..., target] = centre + rng.standard_normal((count, len(x))) @ root
        draws = _squeeze(model.y_units.restore(draws))
        if model.transform and include_noise:
            draws = model.transform.inverse(draws)
        elif model.transform:
            noise_sd = np.sqrt(model.noise_variance) * model.y_units.scale[0]
            draws = mean_over_noise(model.transform, draws, noise_sd)
        return np.moveaxis(draws, 0, -1)

    def leave_one_out(self) -> tuple[Array, Array]:
        """Return the mean and standard deviation of `leave_one_out_predictive`."""
        predictive = self.leave_one_out_predictive()
        return predictive.mean, predictive.sd

    def leave_one_out_predictive(self) -> Predictive:
        """Return the distribution of each training target given all the others.

        The hyperparameters are those fitted to every row.
        """
        model = self._fitted_model
        return self._observed(*(each[model.position] for each in model.leave_one_out()))

    @property
    def target_transform_(self) -> TargetTransform | None:
        """The logarithm under which y is modelled, or None. Call it, print it, or use `inverse`."""
        return self._fitted_model.transform

    @property
    def noise_variance_(self) -> float | Array:
        """σ_n², in the target's units squared; one for each of several targets.

        Under a transform it varies with y, and this is its mean over the training rows.
        """
        return self._in_squared_units(self._fitted_model.settings[0].noise_variance)

    @property
    def signal_variance_(self) -> float | Array:
        """σ_p², the factor on `kernel_`, in the same units and shape."""
        return self._in_squared_units(self._fitted_model.settings[0].signal_variance)

    def _observed(self, mean: Array, variance: Array) -> Predictive:
        """Add the noise to the function's standardised moments, and restore the units."""
        model = self._model
        scale = np.sqrt(variance + model.noise_variance) * model.y_units.scale
        return Predictive(_squeeze(model.y_units.restore(mean)), _squeeze(scale), model.transform)

    def _mean_and_covariance(self, x: Array, include_noise: bool) -> tuple[Array, Array]:
        model = self._model
        size = 32 * len(x) ** 2 * model.y.shape[1]
        memory.require(size, f"a covariance of {len(x):,} rows", "use return_std")
        mean, covariance = model.joint(x, noise=False)
        observed = self._observed(mean, covariance.diagonal().T)
        covariance[np.diag_indices(len(x))] += model.noise_variance * include_noise
        with _squares_in_range():
            if not model.transform:
                return observed.mean, _squeeze(covariance * model.y_units.scale**2)
            sd = np.maximum(observed.scale / model.y_units.scale, 1e-150)
            return observed.mean, observed._covariance(covariance[..., 0] / sd / sd[:, None])

    def _in_squared_units(self, variance: float) -> float | Array:
        model = self._model
        with _squares_in_range():
            squared = variance * model.y_units.scale**2
            if model.transform:
                squared *= np.mean(np.exp(-2 * model.log_slopes))
        return _squeeze(squared)[()]


@contextmanager
def _squares_in_range() -> Iterator[None]:
    try:
        with np.errstate(over="raise"):
            yield
    except FloatingPointError:
        raise OutOfRangeError("the variance of y overflows float64; rescale y") from None


def _squeeze(values: Array) -> Array:
    """Drop the last axis, that of the targets, if there is only one."""
    return values[..., 0] if values.shape[-1] == 1 else values
