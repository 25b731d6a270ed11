"""Solves in memory linear in n: the kernel matrix is recomputed, tile by tile, at every step."""

import warnings
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nngp_core import _checks, progress
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core._runtime.cutting import spans
from nngp_core.kernels.base import Kernel
from nngp_core.solvers import cluster, jitter, krylov, tiles
from nngp_core.solvers.preconditioner import Preconditioner, approximate
from nngp_core.solvers.system import Convergence, System
from nngp_core.typing import Array

if TYPE_CHECKING:
    from distributed import Client

_PROBES = 32
# χ² with 64 degrees of freedom falls below 26.5 with a probability under 1e-5.
_BRACKET_PROBES, _LEAST_CHI_SQUARED = 64, 26.5
_FEWEST_COLUMNS = 64
_WORKING_COPIES = 9


class ConvergenceWarning(UserWarning):
    """A `loose` solve stopped short of the tolerance, so the result is approximate."""


@dataclass(frozen=True)
class ConjugateGradients(cluster.WithClient):
    """Iterate without storing the kernel matrix. Each iteration computes n²/2 of its entries.

    Args:
        tolerance: the relative residual ‖y − A w‖ / ‖y‖ to reach.
        max_iterations: where to give up.
        preconditioner_rank: more means fewer iterations, at 8 n bytes each.
        client: a Dask `Client` whose workers compute the tiles. A pickle leaves it out, so an
            unpickled posterior computes locally.
        loose: whether to return a solve that falls short of the tolerance, or that jitter has
            moved away from the data, with a warning. Otherwise it is refused.
    """

    tolerance: float = 1e-6
    max_iterations: int = 1000
    preconditioner_rank: int = 1000
    client: "Client | None" = None
    loose: bool = False

    #: The fraction of a fit's time that `_prepare` takes.
    _preparation: ClassVar[float] = 0.05

    def __post_init__(self) -> None:
        if not 0 < _checks.non_negative("tolerance", self.tolerance) < 1:
            raise Refusal(f"tolerance must lie between 0 and 1, not {self.tolerance}")
        _checks.count("max_iterations", self.max_iterations)
        _checks.count("preconditioner_rank", self.preconditioner_rank, minimum=0)
        super().__post_init__()

    def _prepare(self, kernel: Kernel, x: Array, noise: Array, earlier: System | None) -> System:
        memory.require(
            memory_needed(x, self.preconditioner_rank),
            f"solving for {len(x):,} points by conjugate gradients",
            "use fewer points"
            + (", or a lower preconditioner_rank" * (self.preconditioner_rank > 0)),
        )
        # With no factorisation to reveal a singular matrix, a noiseless one is taken to be so.
        variance = progress.aside(kernel.diag)(x)
        noiseless = noise <= jitter.amounts(variance + noise, jitter.RESOLUTION)
        added = np.where(noiseless, jitter.amounts(variance + noise, jitter.LEVELS[0]), 0.0)
        preconditioner = approximate(kernel, x, variance, noise + added, self.preconditioner_rank)
        return _Iteration(self, kernel, x, noise + added, added, preconditioner)

    def _from_arrays(self, kernel: Kernel, x: Array, arrays: dict[str, Any]) -> System:
        preconditioner = Preconditioner(**arrays["preconditioner"])
        return _Iteration(self, kernel, x, arrays["shift"], arrays["jitter"], preconditioner)


def memory_needed(x: Array, rank: int) -> int:
    """Return the bytes of the preconditioner, a batch of solves and the kernel's copy of `x`."""
    n, rank = len(x), min(rank, len(x))
    return 8 * n * (rank + _WORKING_COPIES * _batch_size(n)) + 40 * rank**2 + x.nbytes


def _batch_size(n: int) -> int:
    return min(max(2**21 // n, _FEWEST_COLUMNS), tiles.SIDE)


@dataclass(frozen=True, eq=False)
class _Iteration:
    """The `System` that `ConjugateGradients` prepares."""

    settings: ConjugateGradients
    kernel: Kernel
    x: Array
    #: noise + jitter
    shift: Array | float
    jitter: Array | float
    preconditioner: Preconditioner

    @property
    def batch_size(self) -> int:
        return _batch_size(len(self.x))

    def as_arrays(self) -> dict[str, Any]:
        preconditioner = vars(self.preconditioner)
        return {"shift": self.shift, "jitter": self.jitter, "preconditioner": preconditioner}

    def solve(self, y: Array) -> tuple[Array, Convergence]:
        return self._solve(y, self.settings.tolerance, "the mean")

    def predict(self, x: Array, weights: Array) -> Array:
        return cluster.multiply(self.settings.client, self.kernel, x, self.x, weights)

    def divide(self, columns: Array) -> Array:
        # A posterior variance is a small difference of large numbers, and needs the extra digits.
        return self._solve(columns, self.settings.tolerance / 100, "variances")[0]

    def split(self, columns: Array) -> tuple[Array, Array]:
        return columns, self.divide(columns)

    def bracket(self, columns: Array) -> tuple[Array, Array]:
        """Bound bᵀ A⁻¹ b = bᵀw − wᵀr + rᵀ A⁻¹ r, where w = P⁻¹ b and r = A w − b.

        With D = diag(noise + jitter) ⪯ A, ρ² = rᵀ D⁻¹ r and ω² = wᵀ D w, the second term is
        within ±ωρ and the third between 0 and ρ². For z ~ N(0, D⁻¹), ρ² is the mean of
        (zᵀr)² = ((A z)ᵀw − zᵀb)², so one product A z serves every b.
        """
        probes, images = self._probes
        weights = self.preconditioner.solve(columns)
        projections = images.T @ weights - probes.T @ columns
        rho = np.sqrt(np.sum(projections**2, axis=0) / _LEAST_CHI_SQUARED)
        estimate = np.einsum("ij,ij->j", columns, weights)
        omega = np.linalg.norm(np.sqrt(self._diagonal) * weights, axis=0)
        return np.maximum(estimate - omega * rho, 0.0), estimate + omega * rho + rho**2

    @cached_property
    def _probes(self) -> tuple[Array, Array]:
        """Columns z ~ N(0, D⁻¹), and A z."""
        normals = np.random.default_rng(1).standard_normal((len(self.x), _BRACKET_PROBES))
        probes = normals / np.sqrt(self._diagonal)
        return probes, self._multiply(probes)

    def log_determinant(self) -> tuple[float, float]:
        probes = self.preconditioner.sample(_PROBES, np.random.default_rng(0))
        solved = self._iterate(probes, self.settings.tolerance)
        self._check(solved.residual, len(solved.alphas), "the log evidence")
        estimates = len(self.x) * krylov.mean_log_eigenvalue(solved)
        error = float(estimates.std(ddof=1) / np.sqrt(_PROBES))
        return self.preconditioner.log_determinant() + float(estimates.mean()), error

    def inverse_diagonal(self) -> Array:
        raise Refusal(
            f"leaving one out would take {len(self.x):,} solves by conjugate gradients; "
            "pass a few hundred rows, or use solver=Cholesky()"
        )

    def _solve(self, b: Array, tolerance: float, purpose: str) -> tuple[Array, Convergence]:
        solution, residual, iterations = np.empty_like(b), 0.0, 0
        for batch in progress.steps(spans(b.shape[1], self.batch_size)):
            solved = self._iterate(b[:, batch], tolerance)
            solution[:, batch] = solved.columns
            residual = max(residual, solved.residual)
            iterations = max(iterations, len(solved.alphas))
        return solution, self._check(residual, iterations, purpose)

    def _iterate(self, b: Array, tolerance: float) -> krylov.Solution:
        most = self.settings.max_iterations
        return krylov.solve(self._multiply, self.preconditioner.solve, b, tolerance, most)

    @property
    def _diagonal(self) -> Array:
        return np.reshape(self.shift, (-1, 1))

    def _multiply(self, vectors: Array) -> Array:
        """Return A vectors."""
        product = cluster.multiply(self.settings.client, self.kernel, self.x, None, vectors)
        return product + self._diagonal * vectors

    def _check(self, residual: float, iterations: int, purpose: str) -> Convergence:
        settings = self.settings
        if residual <= settings.tolerance:
            return Convergence(True, residual, iterations)
        cure = (
            "raise max_iterations, preconditioner_rank or noise_variance"
            if iterations == settings.max_iterations
            else "rounding allows no better, so raise tolerance or noise_variance"
        )
        message = (
            f"conjugate gradients did not converge for {purpose}: the residual is {residual:.2g} "
            f"after {iterations} iterations, against a tolerance of {settings.tolerance:g}; {cure}"
        )
        if not settings.loose:
            raise Refusal(f"{message}, or accept a rough result with loose=True")
        warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return Convergence(False, residual, iterations)
