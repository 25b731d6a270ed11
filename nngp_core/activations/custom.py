"""A caller's own smooth function as an activation, with a check on every result."""

from __future__ import annotations

import warnings
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.activations import hermite, quadrature
from nngp_core.activations.base import parity
from nngp_core.activations.mehler import Mehler, tabulate
from nngp_core.activations.normalised import Normalised
from nngp_core.activations.pairs import Pairs, Products
from nngp_core.activations.smooth import Smooth
from nngp_core.typing import Array

_PROMISED, _USELESS = 1e-9, 1e-3
_MOST_TERMS, _MOST_SPLITS = 4096, 64
# The function is never asked beyond s = 1e30, where even z⁴ has a square within float64.
_MOST_LOG_SD = 69.0
# The central difference of eighth order.
_STENCIL = {1: 4 / 5, 2: -1 / 5, 3: 4 / 105, 4: -1 / 280}


@dataclass(frozen=True)
class SmoothActivation(Smooth):
    """Any smooth `function` that acts elementwise on NumPy arrays.

    Without `derivative`, the slope comes from finite differences. Kernels and moments are accurate
    to 1e-9 of their scale, by an estimate made with each result. The first result that misses this
    comes with a warning that gives the estimate, and any worse than 1e-3 is refused.

    >>> SmoothActivation(np.arcsinh).accuracy(sigma=2.0) < 1e-9
    True
    """

    function: Callable[[Array], ArrayLike]
    derivative: Callable[[Array], ArrayLike] | None = None
    name: str = field(default="", compare=False, repr=False, kw_only=True)

    def __post_init__(self) -> None:
        if not callable(self.function):
            raise TypeError(f"function must be callable, not {self.function!r}")
        if not (self.derivative is None or callable(self.derivative)):
            raise TypeError(f"derivative must be callable or None, not {self.derivative!r}")
        vars(self)["name"] = self.name or getattr(self.function, "__name__", "function")
        self._slope(np.array([[-0.7, 0.2], [0.0, 1.3]]))  # Fail now, not deep inside a kernel.

    def __getstate__(self) -> dict[str, object]:
        return {name: value for name, value in vars(self).items() if name != "_warned"}

    def accuracy(self, sigma: float) -> float:
        """Estimate the relative error of one layer whose preactivations are N(0, sigma²)."""
        return self._series(np.array([_checks.non_negative("sigma", sigma)]))[1]

    @property
    def _parity(self) -> int:
        z = np.geomspace(0.1, 1e6, 100)
        with np.errstate(all="ignore"):
            return parity(*(np.asarray(self.function(sign * z), float) for sign in (1, -1)))

    def _apply(self, function: Callable[[Array], ArrayLike], z: Array) -> Array:
        try:
            with np.errstate(all="ignore"):
                result = function(z.copy())
        except (TypeError, ValueError) as error:
            raise TypeError(f"{self.name} must accept a NumPy array: {error}") from error
        if np.shape(result) != z.shape or np.iscomplexobj(result):
            raise TypeError(f"{self.name} must return one real number for each of its inputs")
        values = np.asarray(result, dtype=np.float64)
        if (bad := ~np.isfinite(values)).any():
            raise Refusal(f"{self.name} is not finite at z = {z[bad][0]:.6g}")
        return values[()]

    def _value(self, z: Array) -> Array:
        return self._apply(self.function, z)

    def _slope(self, z: Array) -> Array:
        if self.derivative is not None:
            return self._apply(self.derivative, z)
        step = 2.0**-9 * np.maximum(1, np.abs(z) / 64)
        rises = [
            weight * (self._value(z + k * step) - self._value(z - k * step))
            for k, weight in _STENCIL.items()
        ]
        slope: Array = sum(rises) / step
        return slope

    def _moments(self, mu: Array, sigma: Array) -> tuple[Array, Array, Array]:
        coarse, splits = quadrature.moments(self._value, self._slope, mu, sigma), 2
        while True:
            fine = mean, variance, _ = quadrature.moments(
                self._value, self._slope, mu, sigma, splits
            )
            scale = np.maximum(np.hypot(mean, np.sqrt(variance)), 1e-150)
            changes = np.abs(np.subtract(fine, coarse)) / scale
            error = np.max([changes[0], changes[1] / scale, changes[2] * sigma], initial=0.0)
            if error <= _PROMISED / 10 or splits >= _MOST_SPLITS:
                self._check_accuracy(error, sigma)
                return fine
            coarse, splits = fine, 2 * splits

    def _pairs(self, log_sd: Array) -> Pairs:
        return Normalised(self._products, log_sd, _MOST_LOG_SD)

    def _products(self, sd: Array) -> Products:
        series, error = self._series(sd)
        self._check_accuracy(error, sd)
        return series

    def _series(self, sd: Array) -> tuple[Mehler, float]:
        """Return the series, and how far it is from Parseval's identities for φ and φ′."""
        nodes, weights, basis = hermite.resolve(self._slope, sd.max(), stride=1, most=_MOST_TERMS)
        z = np.outer(nodes, sd)
        values, slopes = self._value(z), self._slope(z)
        mean, coefficients = weights @ values, basis @ slopes
        square, slope_square = weights @ values**2, weights @ slopes**2
        integrated = mean**2 + sd**2 * (1 / np.arange(1, len(basis) + 1) @ coefficients**2)
        edges = weights[0] * (values[0] ** 2 + values[-1] ** 2)
        errors = [
            (np.abs(integrated - square) + edges) / np.maximum(square, 1e-300),
            np.abs(np.sum(coefficients**2, axis=0) - slope_square)
            / np.maximum(slope_square, 1e-16),
        ]
        return Mehler(tabulate(sd, mean, coefficients), stride=1), float(np.max(errors))

    def _check_accuracy(self, error: float, sd: Array) -> None:
        if error <= _PROMISED:
            return
        message = (
            f"{self.name} is accurate only to about {error:.0e} at a standard deviation of "
            f"{sd.max():.3g}; scale the inputs or sigma_w down, check any derivative given, or, "
            "for a function with kinks, use PiecewiseLinear or one of ACTIVATIONS"
        )
        if not error <= _USELESS:
            raise Refusal(message)
        if "_warned" not in vars(self):
            rest = f". This is said once; results worse than {_USELESS:g} are refused"
            warnings.warn(message + rest, RuntimeWarning, stacklevel=2)
            vars(self)["_warned"] = True
