"""Ways to solve the linear system behind `GaussianProcess.condition(x, y, solver=...)`."""

from nngp_core._cholesky import Cholesky

__all__ = ["Cholesky"]
