"""Ways to solve the linear system behind `GaussianProcess.condition(x, y, solver=...)`.

Both give the same posterior. Without a `solver`, `condition` takes `Cholesky()` where that fits
in the memory available, and `ConjugateGradients()` otherwise.
"""

from nngp_core import _pickling
from nngp_core.solvers.choice import Solver
from nngp_core.solvers.cholesky import Cholesky
from nngp_core.solvers.iterative import ConjugateGradients, ConvergenceWarning
from nngp_core.solvers.jitter import JitterWarning
from nngp_core.solvers.system import Convergence

__all__ = [
    "Cholesky",
    "ConjugateGradients",
    "Convergence",
    "ConvergenceWarning",
    "JitterWarning",
    "Solver",
]

_pickling.by_public_names(__name__)
