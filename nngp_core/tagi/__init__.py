"""Tractable approximate Gaussian inference (TAGI; Goulet, Nguyen and Amiri, 2021).

Every weight and bias is an independent Gaussian. A forward pass carries means and variances through
the activations' moments, and an observation updates each parameter in closed form.
"""

from typing import TYPE_CHECKING

from nngp_core import _extras, _pickling
from nngp_core.tagi.layer import GaussianLayer
from nngp_core.tagi.network import GaussianNetwork, Gaussians

if TYPE_CHECKING:
    from nngp_core.tagi.regressor import TAGIRegressor

__all__ = ["GaussianLayer", "GaussianNetwork", "Gaussians", "TAGIRegressor"]

_pickling.by_public_names(__name__)


def __getattr__(name: str) -> object:
    """Load scikit-learn, which takes a second, only for those who ask for the estimator."""
    if name != "TAGIRegressor":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _extras.require("sklearn")
    from nngp_core.tagi.regressor import TAGIRegressor

    return TAGIRegressor
