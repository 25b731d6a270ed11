"""What the regressor and the classifier share: their arguments, the fit, and what it leaves."""

from __future__ import annotations

from collections.abc import Collection, Hashable, Mapping, Sequence
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, is_classifier
from sklearn.utils.validation import check_is_fitted

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core.activations.catalogue import ActivationLike
from nngp_core.estimators import fitting, hyperparameters, inputs, storage
from nngp_core.estimators.family import ARGUMENTS, Family
from nngp_core.estimators.model import Model
from nngp_core.estimators.nested import NestedParameters
from nngp_core.gp.posterior import Posterior
from nngp_core.kernels.base import Kernel
from nngp_core.solvers import choice
from nngp_core.solvers.choice import Solver
from nngp_core.typing import Array, Indices

_NETWORK_VALUES = ("depth", "sigma_w", "sigma_b")
_UNTUNED_NOISE_VARIANCE = 0.01


class NetworkEstimator(NestedParameters, BaseEstimator):  # type: ignore[misc]
    """A scikit-learn estimator around a `Model`."""

    _model: Model

    def __init__(
        self,
        depth: int | None = None,
        activation: ActivationLike = "relu",
        sigma_w: float = 1.0,
        sigma_b: float = 0.5,
        noise_variance: float | None = None,
        tune: bool = True,
        solver: Solver | None = None,
        *,
        network: Any = None,
        kernel: str | Kernel = "nngp",
        fixed: Collection[str] | None = None,
        feature_groups: Sequence[Hashable] | None = None,
    ) -> None:
        self.depth = depth
        self.activation = activation
        self.sigma_w = sigma_w
        self.sigma_b = sigma_b
        self.noise_variance = noise_variance
        self.tune = tune
        self.solver = solver
        self.network = network
        self.kernel = kernel
        self.fixed = fixed
        self.feature_groups = feature_groups

    @property
    def depth_(self) -> int | None:
        """The most probable depth; None for a `Sequential` or a kernel of your own."""
        return self._fitted_model.settings[0].depth or None

    @property
    def sigma_w_(self) -> float | None:
        """σ_ω of that network."""
        return self._model.settings[0].sigma_w if self.depth_ else None

    @property
    def sigma_b_(self) -> float | None:
        """σ_β of that network."""
        return self._model.settings[0].sigma_b if self.depth_ else None

    @property
    def feature_relevance_(self) -> Array:
        """How much the fit depends on each feature: (features,), with sum 1."""
        return self._fitted_model.relevance.copy()

    @property
    def kernel_(self) -> Kernel:
        """The most probable kernel, before the signal variance. It takes rows in the units of X."""
        return self._fitted_model.kernel_in_units

    @property
    def posterior_(self) -> Posterior:
        """The Gaussian process with that kernel, given the training data."""
        return self._fitted_model.posterior_in_units

    @property
    def jitter_(self) -> float:
        """What had to be added to the diagonal, on the scale of the fit; usually 0.0."""
        return max(posterior.jitter for posterior in self._fitted_model.posteriors)

    @property
    def log_evidence_(self) -> float:
        """The log density of the training targets under `posterior_`'s prior, in their units."""
        return self._fitted_model.log_evidence

    def to_dict(self) -> dict[str, Any]:
        """Return the fitted model as JSON values and NumPy arrays, which `from_dict` reads."""
        check_is_fitted(self)
        return storage.to_dict(type(self).__name__, self.__getstate__())

    @classmethod
    def from_dict(cls, stored: Mapping[str, Any]) -> Self:
        """Return the model that `to_dict` described, in this release or an earlier one."""
        estimator = cls()
        estimator.__dict__.update(storage.from_dict(cls.__name__, stored))
        return estimator

    def __getstate__(self) -> dict[str, Any]:
        return storage.flatten(super().__getstate__())

    def __setstate__(self, state: dict[str, Any]) -> None:
        super().__setstate__(NetworkEstimator().get_params() | storage.rebuild(state))

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "_model")

    @property
    def _fitted_model(self) -> Model:
        check_is_fitted(self)
        return self._model

    def _validate(
        self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None, **options: bool
    ) -> tuple[Array, Any, Array]:
        """Check the arguments of `fit`, forget any earlier fit, and drop rows of weight 0."""
        self._design = {name: getattr(self, name) for name in ARGUMENTS}
        self.__dict__.pop("_model", None)
        self._refuse_unused_values()
        Family.of(self._design)
        self._noise_variance()
        if not isinstance(self.tune, bool | np.bool_):
            raise TypeError(f"tune must be True or False, not {self.tune!r}")
        self._fixed()
        options |= {"allow_nd": self._has_own_kernel}
        x, checked = inputs.for_fit(self, X, y, ensure_min_samples=2 if self.tune else 1, **options)
        self._groups = self._numbered_groups(x.shape[-1])
        choice.choose(self.solver, x)
        weights = inputs.sample_weights(sample_weight, len(x))
        return x[weights > 0], checked[weights > 0], weights[weights > 0]

    def _fit(self, x: Array, y: Array, weights: Array) -> Model:
        """Tune if asked to, and condition on `y`, (n, targets)."""
        family, noise_variance = Family.of(self._design), self._noise_variance()
        model = fitting.as_given(family, self.solver, noise_variance, x, y, weights, self._groups)
        report = fitting.Report({}, 0, 0)
        # Tuning takes bounded time, so the factorisation's part grows with the rows.
        tuning = 0.95 / (1 + (len(x) / 10_000) ** 3) if self.tune else 0.0
        if self.tune:
            with progress.part(0.0, tuning, "Tuning"):
                classes = is_classifier(self)
                model, report = fitting.tuned(model, self._fixed(), classes=classes)
        self.evidence_by_depth_, self.depth_rows_, self.tuning_rows_ = report
        with progress.part(tuning, 1.0):
            _ = model.posteriors  # factorise now, not at the first prediction
        return model

    def _inputs(self, X: ArrayLike) -> Array:
        model = self._fitted_model
        return model.inputs(inputs.for_prediction(self, X, allow_nd=self._has_own_kernel))

    @property
    def _has_own_kernel(self) -> bool:
        return self._design["network"] is not None or not isinstance(self._design["kernel"], str)

    def _fixed(self) -> set[str]:
        """Return the names of all that is not tuned."""
        given = [self.fixed] if isinstance(self.fixed, str) else self.fixed
        if isinstance(given, Mapping) or not isinstance(given, Collection | None):
            raise TypeError(f'fixed must list names, as in fixed=["sigma_b"], not {given!r}')
        fixed = set(() if given is None else given)
        for name in fixed - set(hyperparameters.NAMES):
            raise Refusal(f"fixed has {name!r}; it takes {', '.join(hyperparameters.NAMES)}")
        fixed |= {name for name in ("depth", "noise_variance") if getattr(self, name) is not None}
        if is_classifier(self):
            fixed.add("target_transform")
        return fixed | set(_NETWORK_VALUES if self._has_own_kernel else ())

    def _numbered_groups(self, features: int) -> Indices:
        labels = range(features) if self.feature_groups is None else self.feature_groups
        if not isinstance(labels, Collection) or len(labels) != features:
            raise Refusal(f"feature_groups must have one label for each of the {features} features")
        numbers: dict[Hashable, int] = {}
        return np.array([numbers.setdefault(label, len(numbers)) for label in labels])

    def _noise_variance(self) -> float:
        given = _UNTUNED_NOISE_VARIANCE if self.noise_variance is None else self.noise_variance
        return _checks.non_negative("noise_variance", given)

    def _refuse_unused_values(self) -> None:
        """A search over a value that has no say would compare equal models."""
        defaults = NetworkEstimator()
        for name in ("activation", *_NETWORK_VALUES):
            if self._has_own_kernel and getattr(self, name) != getattr(defaults, name):
                raise Refusal(
                    f"{name} has no say beside a network or kernel of your own; leave it out, and "
                    f"set theirs, as in network__{name}"
                )
