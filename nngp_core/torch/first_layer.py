"""The one place where it matters at any width that weights are not Gaussian.

A hidden layer sums ever more terms, so only its weights' variance counts. The first layer sums as
many as the data have features, and a sum of a few uniform terms is not Gaussian.
"""

import warnings
from collections.abc import Mapping, Sequence

import numpy as np

from nngp_core.torch.formula import Formula
from nngp_core.torch.initialisers import Finding
from nngp_core.torch.nodes import Node, Weights
from nngp_core.typing import Array

# With d standard normal features, the kernel of one tanh layer is out by about this over d + 2.
_ERRORS = {"uniform": 0.3, "truncated normal": 0.15, "normal": 0.0}
_WORTH_SAYING = 0.02


def warn_unless_gaussian(nodes: Sequence[Node], found: Mapping[str, Finding], x: Array) -> None:
    """Say so if an activation gets a sum of few terms that are not Gaussian, on inputs like x."""
    bent = [node for node in nodes if isinstance(node.step, Formula) and not node.step.line]
    for node in nodes:
        if not isinstance(node.step, Weights) or node.parents[0].wide or not node.step.weight:
            continue
        finding = found[node.step.weight.name]
        terms = min(finding.fan_in, _features(x))
        error = _ERRORS[finding.family] / (terms + 2)
        if error > _WORTH_SAYING and any(each.sources & node.sources for each in bent):
            warnings.warn(
                f"{node.where} has {finding.family} weights, and sums too few of them "
                f"({terms:.0f}) to be Gaussian at any width. The twin's weights are normal, so its "
                f"kernels may be out by some {error:.0%}; draw this layer's weights and bias with "
                "nn.init.normal_ to make them exact",
                stacklevel=3,
            )


def _features(x: Array) -> float:
    """Return how many features of an input are not 0: one, for one-hot inputs."""
    return float(np.count_nonzero(x.reshape(len(x), -1), axis=1).max() or np.inf)
