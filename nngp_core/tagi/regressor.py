"""TAGI as a scikit-learn estimator, for tables that are too long for a Gaussian process."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted

from nngp_core import _checks, _pickling, progress
from nngp_core.activations.catalogue import ActivationLike
from nngp_core.estimators import inputs, units
from nngp_core.estimators.nested import NestedParameters
from nngp_core.estimators.tails import NO_COMPRESSION, Compression
from nngp_core.estimators.warping import NO_WARP, FeatureWarp
from nngp_core.layers.network import Network
from nngp_core.tagi import features, schedule
from nngp_core.tagi.network import GaussianNetwork
from nngp_core.typing import Array

_SIGMA_W, _SIGMA_B = 1.4, 0.5
# By default training visits about this many rows, in at least 1 and at most 128 epochs.
_VISITS, _MOST_EPOCHS = 300_000, 128


class TAGIRegressor(NestedParameters, RegressorMixin, BaseEstimator):  # type: ignore[misc]
    """A Bayesian network of finite width, fitted by TAGI in time that is linear in the rows.

    Wild features are compressed, heavy-tailed ones get a logarithm, and all are standardised, as
    is the target. A fifth of the rows, at most 2,000, is held out to choose how long to train and
    to measure the noise, and then is learnt too.

    Args:
        depth, activation: as for `Network`. Piecewise-linear activations are by far the fastest.
        width: the number of units in each hidden layer.
        max_epochs: the longest training to try. By default 128, or fewer for a long table.
        batch_size: how many rows make one update.
        random_state: the seed of the starting means and of the order of the rows.

    Attributes:
        network_: the `GaussianNetwork`, which acts on those features and target.
        noise_variance_: σ_n², in the target's units squared. It includes the model's own misfit.
        epochs_: the length of training that did best on the held-out rows.
    """

    def __init__(
        self,
        depth: int = 2,
        activation: ActivationLike = "relu",
        width: int = 50,
        max_epochs: int | None = None,
        batch_size: int = 10,
        random_state: Any = 0,
    ) -> None:
        self.depth = depth
        self.activation = activation
        self.width = width
        self.max_epochs = max_epochs
        self.batch_size = batch_size
        self.random_state = random_state

    @progress.part(0, 1, "Training")
    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Fit to `X`, (n, features), and `y`, (n,)."""
        self.__dict__.pop("network_", None)
        prior = Network(self.depth, self.activation, _SIGMA_W, _SIGMA_B)
        x, y = inputs.for_fit(self, X, y, y_numeric=True, ensure_min_samples=2)
        target = _checks.targets(y, len(x))[:, None]
        epochs = max(1, min(_VISITS // len(x), _MOST_EPOCHS))
        if self.max_epochs is not None:
            epochs = _checks.count("max_epochs", self.max_epochs)
        rng = np.random.default_rng(check_random_state(self.random_state).randint(2**31))
        start = GaussianNetwork.from_prior(prior, x.shape[1], self.width, rng=rng)
        y_units = units.measure(target)
        compression, warp = features.tame(x, y_units.standardise(target))
        x = warp(compression(x))
        x_units = units.measure(x)
        rows = schedule.Rows(x_units.standardise(x), y_units.standardise(target))
        network, self._noise, self.epochs_ = schedule.train(
            start, rows, epochs, self.batch_size, rng
        )
        # Plain arrays, so that a pickle names no private class.
        self._compression: tuple[Any, ...] = tuple(compression)
        self._warp: tuple[Any, ...] = tuple(warp)
        self._x_units, self._y_units, self.network_ = tuple(x_units), tuple(y_units), network
        return self

    def predict(
        self, X: ArrayLike, return_std: bool = False, *, include_noise: bool = True
    ) -> Array | tuple[Array, Array]:
        """Return the mean, (m,), and if asked the standard deviation of a new observation, (m,).

        With `include_noise=False` it is that of the function, which TAGI understates.
        """
        check_is_fitted(self)
        x = inputs.for_prediction(self, X)
        x = FeatureWarp(*self._warp)(Compression(*self._compression)(x))
        y_units = units.Units(*self._y_units)
        outputs = self.network_.predict(units.Units(*self._x_units).standardise(x))
        mean = y_units.restore(outputs.mean)[:, 0]
        if not return_std:
            return mean
        return mean, np.sqrt(outputs.variance[:, 0] + include_noise * self._noise) * y_units.scale

    @property
    def noise_variance_(self) -> float:
        """σ_n², in the target's units squared."""
        check_is_fitted(self)
        return float(self._noise * units.Units(*self._y_units).scale[0] ** 2)

    def __setstate__(self, state: dict[str, Any]) -> None:
        if "network_" in state and "_warp" not in state:  # as 0.2.0 stored it
            state = state | {"_compression": tuple(NO_COMPRESSION), "_warp": tuple(NO_WARP)}
            inputs.allow_unrecorded_times(state)
        super().__setstate__(state)

    def __sklearn_is_fitted__(self) -> bool:
        return "network_" in vars(self)


_pickling.by_public_name(TAGIRegressor, "nngp_core.tagi")
