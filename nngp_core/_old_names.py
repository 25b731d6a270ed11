"""Keep old pickles opening: up to version 0.2.0 they name each class by the module that defined it.

If a class that such a pickle names moves again, it needs an entry here.
"""

import importlib
import sys
from functools import partial
from types import ModuleType

#: For each module of a released version, where its classes are now. A class that has been renamed
#: too has an entry of its own.
_MOVED = {
    "_activations.custom": "activations.custom",
    "_activations.moments": "activations.moments",
    "_activations.piecewise": "activations.piecewise",
    "_activations.smooth": "activations.smooth",
    "_base_network": "layers.base_network",
    "_conv.network": "layers.network",
    "_experiments.convergence": "experiments",
    "_experiments.hidden_unit": "experiments",
    "_experiments.one_network": "experiments",
    "_experiments.statistics": "experiments",
    "_gaussian_process": "gp.gaussian_process",
    "_network": "layers.network",
    "_scaled_kernel": "kernels.scaled",
    "_solvers.cholesky": "solvers.cholesky",
    "_solvers.iterative": "solvers.iterative",
    "_solvers.preconditioner": "solvers.preconditioner",
    "_solvers.system": "solvers.system",
    "_stability.fixed_point": "stability",
    "_stability.layers": "stability",
    "_training.descent": "training",
    "_training.flow": "training",
    "_training.own_kernels": "training",
}
_RENAMED: dict[tuple[str, str], tuple[str, str]] = {
    ("_activations.smooth", "Erf"): ("activations.erf", "Erf"),
    ("_activations.smooth", "Gelu"): ("activations.gelu", "Gelu"),
    ("_activations.smooth", "Sigmoid"): ("activations.tanh", "Sigmoid"),
    ("_activations.smooth", "Sine"): ("activations.sine", "Sine"),
    ("_activations.smooth", "Tanh"): ("activations.tanh", "Tanh"),
    ("_gaussian_process", "LeaveOneOut"): ("gp.posterior", "LeaveOneOut"),
}


def register() -> None:
    """Stand an empty module in for each old one, which imports a class when it is asked for it."""
    for old in {*_MOVED, *(module.partition(".")[0] for module in _MOVED)}:
        stand_in = sys.modules[f"nngp_core.{old}"] = ModuleType(f"nngp_core.{old}")
        vars(stand_in)["__getattr__"] = partial(_find, old)


def _find(old: str, name: str) -> object:
    if old not in _MOVED or name.startswith("__"):
        raise AttributeError(name)
    module, name = _RENAMED.get((old, name), (_MOVED[old], name))
    return getattr(importlib.import_module(f"nngp_core.{module}"), name)
