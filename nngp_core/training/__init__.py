"""Training by gradient descent: infinitely wide networks, lazy or rich, and real ones.

Both use the NTK parametrisation: every parameter starts as a standard normal, and a layer computes
σ_ω W h / √fan-in + σ_β b. So a parameter whose σ is 0 is never trained. `train_adam` and
`adam_sweep` are the exceptions: they train a network as a practitioner would.
"""

from nngp_core import _pickling
from nngp_core.training.adam import TrainedNetwork, train_adam
from nngp_core.training.descent import Descent, gradient_descent
from nngp_core.training.flow import Ensemble, gradient_flow, gradient_flow_marginals
from nngp_core.training.linearised import Linearisation
from nngp_core.training.own_kernels import FiniteKernels, finite_kernels
from nngp_core.training.rich_limit import MeanField, mean_field
from nngp_core.training.trainer import Trainer
from nngp_core.training.transfer import AdamSweep, adam_sweep

__all__ = [
    "AdamSweep",
    "Descent",
    "Ensemble",
    "FiniteKernels",
    "Linearisation",
    "MeanField",
    "TrainedNetwork",
    "Trainer",
    "adam_sweep",
    "finite_kernels",
    "gradient_descent",
    "gradient_flow",
    "gradient_flow_marginals",
    "mean_field",
    "train_adam",
]

_pickling.by_public_names(__name__)
