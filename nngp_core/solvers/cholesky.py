"""Exact solves from A = Uᵀ U. Further observations add columns to U, and change none."""

from contextlib import nullcontext
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from nngp_core import progress
from nngp_core._errors import Refusal
from nngp_core._runtime import memory
from nngp_core._runtime.blas import single_threaded
from nngp_core._runtime.cutting import spans
from nngp_core.kernels.base import Kernel
from nngp_core.solvers import cluster, jitter, tiles, triangular
from nngp_core.solvers.system import System
from nngp_core.typing import Array

if TYPE_CHECKING:
    from distributed import Client


@dataclass(frozen=True)
class Cholesky(cluster.WithClient):
    """Factorise the kernel matrix: exact, in n³/3 operations and 4 n² bytes.

    Args:
        loose: whether to return a fit that jitter has moved away from the data, with a
            `JitterWarning`. Otherwise it is refused.
        client: a Dask `Client` whose workers compute the kernel's entries, each of them once. That
            suits a dear kernel, such as a pooled one. The factor stays with the caller.
    """

    loose: bool = False
    client: "Client | None" = None

    #: The fraction of a fit's time that `_prepare` takes.
    _preparation: ClassVar[float] = 0.99

    def _prepare(self, kernel: Kernel, x: Array, noise: Array, earlier: System | None) -> System:
        memory.require(
            memory_needed(x),
            f"the Cholesky factor of {len(x):,} points",
            "use solver=ConjugateGradients(), whose memory is linear in n, or fewer points",
        )
        begun = [earlier] if isinstance(earlier, _Factor) else []
        empty = [_Factor(kernel, x[:0], [], np.zeros(0), level) for level in (0.0, *jitter.LEVELS)]
        for start in begun + empty:
            if factor := start.extended(x, noise, self.client):
                return factor
        raise Refusal(
            "the kernel is not positive semi-definite on x: even with its diagonal raised by "
            f"{jitter.LEVELS[-1]:g} of itself the matrix has no Cholesky factor"
        )

    def _from_arrays(self, kernel: Kernel, x: Array, arrays: dict[str, Any]) -> System:
        return _Factor(kernel, x, **arrays)


def memory_needed(x: Array) -> int:
    """Return the bytes of the triangle, a batch of predictions and the kernel's copy of `x`."""
    n = len(x)
    return 4 * n * n + 12 * n * min(n, tiles.SIDE) + x.nbytes


@dataclass(frozen=True, eq=False)
class _Factor:
    """The `System` that `Cholesky` prepares."""

    kernel: Kernel
    x: Array
    panels: list[Array]
    jitter: Array | float
    #: The fraction of its own variance that a further point gets as jitter.
    jitter_level: float = 0.0
    client: "Client | None" = None

    def extended(self, x: Array, noise: Array, client: "Client | None") -> "_Factor | None":
        """Return the factor for `x`, which begins with this one's points; None if singular."""
        done, panels = len(self.x), self.panels
        added = np.zeros(len(x))
        added[:done] = self.jitter
        if self.jitter_level:
            variance = progress.aside(self.kernel.diag)(x[done:]) + noise[done:]
            added[done:] = jitter.amounts(variance, self.jitter_level)
        runs = spans(len(x), tiles.SIDE, start=done)
        # Up to a tile, BLAS is better left as it is than limited and restored.
        with single_threaded() if len(x) > tiles.SIDE else nullcontext():
            for rows in progress.steps(runs, costs=(run.stop**3 - run.start**3 for run in runs)):
                with progress.part(0.0, 0.3):
                    panel = cluster.panel(client, self.kernel, x, rows)
                with progress.part(0.3, 1.0):
                    shift = noise[rows] + added[rows]
                    if not triangular.eliminate(panels, panel, shift, jitter.RESOLUTION):
                        return None
                panels = triangular.append(panels, panel)
        return _Factor(self.kernel, x, panels, added, self.jitter_level, client)

    @property
    def batch_size(self) -> int:
        return tiles.SIDE

    def as_arrays(self) -> dict[str, Any]:
        return {"panels": self.panels, "jitter": self.jitter, "jitter_level": self.jitter_level}

    def solve(self, y: Array) -> tuple[Array, None]:
        return self.divide(y.copy()), None

    def divide(self, columns: Array) -> Array:
        triangular.forward(self.panels, columns)
        triangular.backward(self.panels, columns)
        return columns

    def predict(self, x: Array, weights: Array) -> Array:
        return cluster.multiply(self.client, self.kernel, x, self.x, weights)

    def split(self, columns: Array) -> tuple[Array, Array]:
        triangular.forward(self.panels, columns)
        return columns, columns

    def bracket(self, columns: Array) -> tuple[Array, Array]:
        exact = np.einsum("ij,ij->j", *self.split(columns))
        return exact, exact

    def log_determinant(self) -> tuple[float, float]:
        return 2 * float(np.log(triangular.diagonal(self.panels)).sum()), 0.0

    def inverse_diagonal(self) -> Array:
        return triangular.inverse_diagonal(self.panels)
