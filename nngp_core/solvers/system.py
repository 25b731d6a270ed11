"""The seam between a Gaussian process and the linear algebra that conditions it."""

from dataclasses import dataclass
from typing import Any, Protocol

from nngp_core.typing import Array


@dataclass(frozen=True)
class Convergence:
    """How an iterative solve ended. `residual` is ‖y − A w‖ / ‖y‖ for the worst target."""

    converged: bool
    residual: float
    iterations: int


class System(Protocol):
    """A = k(X, X) + diag(noise + jitter), in whatever form a solver keeps it."""

    @property
    def jitter(self) -> Array | float:
        """What was added to the diagonal to make A invertible."""
        ...

    @property
    def batch_size(self) -> int:
        """How many columns `split` should be given at a time."""
        ...

    def as_arrays(self) -> dict[str, Any]:
        """Return as plain data what its solver's `_from_arrays` needs besides the kernel and X."""
        ...

    def solve(self, y: Array) -> tuple[Array, Convergence | None]:
        """Return A⁻¹ y for y of shape (n, targets), and the report of an iterative solver."""
        ...

    def divide(self, columns: Array) -> Array:
        """Return A⁻¹ B to the accuracy of `split`. May overwrite the (n, m) B."""
        ...

    def predict(self, x: Array, weights: Array) -> Array:
        """Return k(x, X) weights."""
        ...

    def split(self, columns: Array) -> tuple[Array, Array]:
        """Return l(B) and r(B) such that l(B)ᵀ r(C) = Bᵀ A⁻¹ C. May overwrite the (n, m) B."""
        ...

    def bracket(self, columns: Array) -> tuple[Array, Array]:
        """Return quick lower and upper bounds on bᵀ A⁻¹ b for each column b. May overwrite them."""
        ...

    def log_determinant(self) -> tuple[float, float]:
        """Return log det A and its standard error."""
        ...

    def inverse_diagonal(self) -> Array:
        """Return the diagonal of A⁻¹."""
        ...
