"""Ways to solve the linear system behind `GaussianProcess.condition(x, y, solver=...)`.

Both give the same posterior. Without a `solver`, `condition` takes `Cholesky()` where that fits
in the memory available, and `ConjugateGradients()` otherwise.
"""

from nngp_core._cholesky import Cholesky
from nngp_core._iterative import ConjugateGradients, ConvergenceWarning
from nngp_core._solver_choice import Solver

__all__ = ["Cholesky", "ConjugateGradients", "ConvergenceWarning", "Solver"]
