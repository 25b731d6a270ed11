"""The exact Bayesian posterior of a network of finite width, to hold against its process.

Given the hidden weights, the output layer is a Gaussian process and is integrated out. Tempered
sequential Monte Carlo samples what remains, so the posterior is a mixture of Gaussian processes.
"""

from nngp_core import _pickling
from nngp_core.bayes.posterior import FinitePosterior, Prediction
from nngp_core.bayes.sampling import DisagreementWarning, finite_posterior

__all__ = ["DisagreementWarning", "FinitePosterior", "Prediction", "finite_posterior"]

_pickling.by_public_names(__name__)
