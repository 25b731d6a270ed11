"""What depth does: signals and gradients layer by layer, their limits, and the critical line."""

from nngp_core import _pickling
from nngp_core.stability.critical import critical_sigma_w
from nngp_core.stability.gradients import Backpropagation, backpropagate, backpropagate_finite
from nngp_core.stability.infinite_depth import FixedPoint, chi_1, fixed_point
from nngp_core.stability.propagation import Propagation, propagate, propagate_finite

__all__ = [
    "Backpropagation",
    "FixedPoint",
    "Propagation",
    "backpropagate",
    "backpropagate_finite",
    "chi_1",
    "critical_sigma_w",
    "fixed_point",
    "propagate",
    "propagate_finite",
]

_pickling.by_public_names(__name__)
