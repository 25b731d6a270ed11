"""A Gaussian process given observations (Rasmussen and Williams 2006, §2.2 and §5.4)."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, _display, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core._runtime import memory
from nngp_core._runtime.cutting import spans
from nngp_core.gp import gradients
from nngp_core.gp.process import Prior, Process
from nngp_core.solvers import jitter, tiles
from nngp_core.solvers.choice import Solver, choose
from nngp_core.solvers.system import System
from nngp_core.typing import Array, Indices

# Reverse mode holds a dozen numbers for each entry of the kernel.
_GRADIENTS_AT_ONCE = 64


@dataclass(frozen=True, eq=False)
class LeaveOneOut:
    """The prediction at each training input from all the other observations."""

    mean: Array
    variance: Array
    observed_variance: Array


class Posterior(Process):
    """A `GaussianProcess` given observations y at X; `condition` makes one.

    With m and K the prior's mean and covariance, and A = K(X, X) + diag(noise + jitter), the mean
    is m(x) + K(x, X) A⁻¹ (y − m(X)) and the covariance K(x, x′) − K(x, X) A⁻¹ K(X, x′).

    Attributes:
        jitter: the most variance that had to be added to a point of a singular A; usually 0.0.
        solver: the solver that was used.
        convergence: an iterative solver's `converged`, `residual` and `iterations`; else None.
    """

    def __init__(
        self,
        prior: Prior,
        x: Array,
        y: Array,
        solver: Solver | None,
        noise: Array,
        earlier: System | None = None,
    ) -> None:
        self._prior, self._x, self._y, self._noise, self._requested = prior, x, y, noise, solver
        self.noise_variance = prior.noise_variance
        self.solver, centred = choose(solver, x), self._centred
        with progress.part(0.0, self.solver._preparation, "Fitting"):
            self._system = self.solver._prepare(prior._scaled, x, noise, earlier)
        with (
            progress.part(self.solver._preparation, 1.0, "Fitting"),
            np.errstate(over="ignore", invalid="ignore"),
        ):
            self._weights, self.convergence = self._system.solve(centred)
            progress.report(1.0)
        if not np.isfinite(self._weights).all():
            raise OutOfRangeError("y is too large for so small a variance: rescale y")
        self.jitter = float(self._jitter.max())
        if self.jitter:
            jitter.check(x, centred, self._weights, noise, self._jitter, self.solver.loose)

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_system": self._system.as_arrays()}

    def __setstate__(self, state: dict[str, object]) -> None:
        vars(self).update(state)
        if isinstance(arrays := state["_system"], dict):  # Up to version 0.2.0 it was an object.
            self._system = self.solver._from_arrays(self._prior._scaled, self._x, arrays)
        if "_noise" not in state:  # Version 0.1.0 had one noise for all observations.
            self._noise = np.full(len(self._x), self.noise_variance)

    def __repr__(self) -> str:
        return f"<{self._prior!r} given {len(self._x):,} observations>"

    def _repr_html_(self) -> str:
        facts: dict[str, object] = {
            "Kernel": repr(self._prior._scaled.kernel),
            "Observations": f"{len(self._x):,}, each of shape {self._x.shape[1:]}",
            "Noise variance": f"{self.noise_variance:.4g}",
            "Signal variance": f"{self._prior._scaled.signal_variance:.4g}",
            "Solver": type(self.solver).__name__,
        }
        if self.convergence is None:  # After conjugate gradients it would cost another solve.
            with suppress(OutOfRangeError):
                facts["Log evidence"] = f"{self.log_evidence:.6g}"
        else:
            facts["Residual"] = f"{self.convergence.residual:.2g}"
        if self.jitter:
            facts["Jitter"] = f"{self.jitter:.2g}"
        return _display.table("Posterior of a Gaussian process", facts.items())

    @progress.part(0.0, 1.0, "Predicting")
    def mean(self, x: ArrayLike) -> Array:
        """Return E f(x), of shape (m,), or (m, targets) if y had that shape."""
        x = self._like_training("x", x)
        mean = self._system.predict(x, self._weights)
        mean += self._prior.mean(x).reshape(len(x), -1)
        return mean.reshape(len(x), *self._y.shape[1:])

    @progress.part(0.0, 1.0, "Computing variances")
    def variance(self, x: ArrayLike) -> Array:
        """Return var f(x), of shape (m,), never negative. It is the same for every target."""
        x = self._like_training("x", x)
        variance: Array = self._prior_variance(x)
        for batch in self._batches(len(x)):
            variance[batch] -= np.einsum("ij,ij->j", *self._split(x[batch]))
        return np.maximum(variance, 0.0)

    @progress.part(0.0, 1.0, "Bounding variances")
    def variance_bounds(self, x: ArrayLike) -> tuple[Array, Array]:
        """Return a lower and an upper bound on var f(x), each of shape (m,), without a solve.

        After `ConjugateGradients` any number of them cost one pass over the kernel matrix, and
        each pair fails to hold with a probability of 1e-5. After `Cholesky` both are `variance`.
        """
        x = self._like_training("x", x)
        upper, lower = bounds = np.tile(self._prior_variance(x), (2, 1))
        for batch in self._batches(len(x)):
            bounds[:, batch] -= self._system.bracket(progress.aside(self._cross)(x[batch]))
        return np.maximum(lower, 0.0), np.maximum(upper, 0.0)

    @progress.part(0.0, 1.0, "Computing covariances")
    def covariance(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """Return cov(f(x), f(x2)), of shape (m, m2); without `x2`, cov(f(x), f(x))."""
        x = self._like_training("x", x)
        sides = [x] if x2 is None else [x, self._like_training("x2", x2)]
        m, m2 = len(x), len(sides[-1])
        memory.require(
            16 * m * m2 + 16 * len(self._x) * (m + m2),
            f"a {m:,} × {m2:,} posterior covariance",
            "variance() gives its diagonal in batches",
        )
        covariance = progress.aside(self._prior.covariance)(*sides)
        halves = [self._split(side) for side in progress.steps(sides, costs=map(len, sides))]
        tiles.subtract_product(covariance, halves[0][0], halves[-1][1], symmetric=x2 is None)
        if x2 is None:
            np.fill_diagonal(covariance, np.maximum(covariance.diagonal(), 0.0))
        return covariance

    def mean_gradient(self, x: ArrayLike) -> Array:
        """Return ∂ E f(xᵢ) / ∂xᵢ, of shape (m, d), or (m, d, targets) if y had that shape."""
        x, kernel = self._like_training("x", x), self._prior._scaled
        gradient = np.empty((*x.shape, self._weights.shape[1]))
        for batch in self._batches(len(x), _GRADIENTS_AT_ONCE):
            for target, weights in enumerate(self._weights.T):
                rows = np.tile(weights, (len(x[batch]), 1))
                gradient[batch, ..., target] = gradients.of_rows(kernel, x[batch], self._x, rows)
        gradient += self._prior._mean_gradient(x, self._x).reshape(*x.shape, -1)
        return gradient.reshape(*x.shape, *self._y.shape[1:])

    def variance_gradient(self, x: ArrayLike) -> Array:
        """Return ∂ var f(xᵢ) / ∂xᵢ = ∂K(xᵢ, xᵢ) − 2 ∂K(xᵢ, X) A⁻¹ K(X, xᵢ), of shape (m, d)."""
        x, kernel = self._like_training("x", x), self._prior._scaled
        gradient = progress.aside(gradients.of_diagonal)(kernel, x, self._x)
        for batch in self._batches(len(x), _GRADIENTS_AT_ONCE):
            weights = self._system.divide(progress.aside(self._cross)(x[batch]))
            gradient[batch] -= 2 * gradients.of_rows(kernel, x[batch], self._x, weights.T)
        return gradient

    def condition(
        self,
        x: ArrayLike,
        y: ArrayLike,
        *,
        solver: Solver | None = None,
        noise_variance: ArrayLike | None = None,
    ) -> Posterior:
        """Return the process given these observations as well.

        With `Cholesky` each costs O(n²), and the two posteriors hold the old factor in common.
        `ConjugateGradients` solves afresh.
        """
        x = self._like_training("x", x)
        y = _checks.targets(y, len(x))
        if y.shape[1:] != self._y.shape[1:]:
            raise Refusal(f"y has shape {y.shape} but the earlier y had shape {self._y.shape}")
        noise = np.concatenate([self._noise, self._noise_of(len(x), noise_variance)])
        x, y = np.concatenate([self._x, x]), np.concatenate([self._y, y])
        return Posterior(self._prior, x, y, solver or self._requested, noise, self._system)

    @property
    def log_evidence(self) -> float:
        """log p(y) = −½ (yᵀ A⁻¹ y + log det A + n log 2π), for y less the prior's mean.

        It is summed over the targets.
        """
        n, targets = self._weights.shape
        fit = float(np.vdot(self._centred, self._weights))
        if not math.isfinite(fit):
            raise OutOfRangeError("the log evidence overflows float64; rescale y")
        return -float(fit + targets * (self._log_determinant[0] + n * math.log(math.tau))) / 2

    @property
    def log_evidence_error(self) -> float:
        """The standard error of `log_evidence`: 0.0, unless the solver can only estimate it."""
        return float(self._weights.shape[1] * self._log_determinant[1] / 2)

    @progress.part(0.0, 1.0, "Leaving one out")
    def leave_one_out(self, rows: ArrayLike | None = None) -> LeaveOneOut:
        """Predict each observation, or those with the indices `rows`, from all the others.

        The mean is yᵢ − (A⁻¹y)ᵢ / (A⁻¹)ᵢᵢ. `observed_variance` is 1 / (A⁻¹)ᵢᵢ less the jitter, and
        `variance` is that less the noise. All rows cost about as much as the Cholesky fit did;
        `ConjugateGradients` pays a solve for each row, and so insists on `rows`.
        """
        chosen = slice(None) if rows is None else _row_indices(rows, len(self._x))
        if isinstance(chosen, slice):
            precision = self._system.inverse_diagonal()
        else:
            precision = np.empty(len(chosen))
            for batch in self._batches(len(chosen)):
                units = np.equal.outer(np.arange(len(self._x)), chosen[batch]).astype(float)
                precision[batch] = np.einsum("ij,ij->j", *self._system.split(units))
        y, noise = self._y[chosen], self._noise[chosen]
        mean = y - (self._weights[chosen] / precision[:, None]).reshape(y.shape)
        variance = np.maximum(1 / precision - noise - self._jitter[chosen], 0.0)
        return LeaveOneOut(mean, variance, variance + noise)

    @cached_property
    def _centred(self) -> Array:
        """y − m(X), of shape (n, targets)."""
        y, mean = (each.reshape(len(each), -1) for each in (self._y, self._prior.mean(self._x)))
        if mean.shape[1] not in (1, y.shape[1]):
            raise Refusal(f"prior_mean has {mean.shape[1]} targets but y has {y.shape[1]}")
        return y - mean

    @property
    def _jitter(self) -> Array:
        return np.broadcast_to(self._system.jitter, len(self._x))

    @cached_property
    def _log_determinant(self) -> tuple[float, float]:
        return self._system.log_determinant()

    @progress.aside
    def _prior_variance(self, x: Array) -> Array:
        return self._prior.variance(x)

    def _batches(self, count: int, most: int = tiles.SIDE) -> Iterator[slice]:
        return progress.steps(spans(count, min(self._system.batch_size, most)))

    def _cross(self, x: Array) -> Array:
        """Return K(X, x)."""
        return tiles.matrix(self._prior._scaled, self._x, x)

    def _split(self, x: Array) -> tuple[Array, Array]:
        with progress.part(0.0, 0.2):
            cross = self._cross(x)
        with progress.part(0.2, 1.0):
            return self._system.split(cross)

    def _like_training(self, name: str, value: ArrayLike) -> Array:
        x = _checks.inputs(name, value)
        if x.shape[1:] != self._x.shape[1:]:
            new, old = (" × ".join(map(str, array.shape[1:])) for array in (x, self._x))
            advice = _checks.one_row_advice(name, x, self._x)
            raise Refusal(f"{name} has {new} features but the training inputs have {old}{advice}")
        return x


def _row_indices(rows: ArrayLike, n: int) -> Indices:
    indices = np.asarray(rows)
    if indices.ndim != 1 or indices.dtype.kind not in "iu" or not indices.size:
        raise TypeError("rows must be a list of one or more whole numbers")
    if indices.min() < 0 or indices.max() >= n:
        raise Refusal(f"rows must lie between 0 and {n - 1}")
    return indices.astype(np.intp)
