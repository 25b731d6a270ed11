"""The variance that is added to the diagonal of a singular kernel matrix.

Each point gets a fraction of its own variance, so that one far point does not blur the near ones.
"""

import warnings

import numpy as np

from nngp_core._errors import Refusal
from nngp_core.typing import Array

#: What is left of a variance below this fraction of it is rounding error, even if it is positive.
RESOLUTION = 1e-12
#: The fractions to try. Weights grow like 1/jitter and cancel in the mean; the first leaves it
#: seven digits.
LEVELS = (1e-9, 1e-7, 1e-5)

# Below this a variance has no usable reciprocal, so it counts as zero.
_VANISHED = 1e-290
# A shift of the mean by less than this fraction of the largest |y| does not matter.
_NOTICEABLE = 1e-3


class JitterWarning(UserWarning):
    """The jitter that a singular kernel matrix needed has moved the mean away from the data."""


def amounts(variance: Array, level: float) -> Array:
    """Return level · variance. A point with no variance borrows the least of the others', or 1."""
    usable = variance > _VANISHED
    return level * np.where(usable, variance, variance[usable].min() if usable.any() else 1.0)


def check(x: Array, y: Array, weights: Array, noise: Array, jitter: Array, loose: bool) -> None:
    """Refuse if jitter · weights, by which the mean misses y on its account, exceeds the noise.

    Equal inputs are judged together: to average their targets is right at any jitter. A `loose` fit
    gets a warning instead, and so does one with no noise, for which there is no better answer.
    """
    _, group, size = np.unique(x, axis=0, return_inverse=True, return_counts=True)
    miss = np.zeros((len(size), y.shape[1]))
    np.add.at(miss, group, jitter[:, None] * weights)
    miss = np.abs(miss / size[:, None])[group]
    if not np.any(miss > np.sqrt(noise)[:, None] + _NOTICEABLE * np.abs(y).max(axis=0)):
        return
    message = (
        f"the kernel matrix is singular in float64, and the jitter of {jitter.max():.2g} that it "
        f"needs moves the mean up to {miss.max():.2g} away from y; raise the noise, centre and "
        "scale x, or use a kernel whose values neither vanish nor all agree"
    )
    if noise.any() and not loose:
        raise Refusal(f"{message}; a solver with loose=True accepts it")
    warnings.warn(message, JitterWarning, stacklevel=4)
