"""What is read off a hidden layer. The page's snippets quote these functions."""

import numpy as np

from nngp_core import Network
from nngp_core.typing import Array


def share_at_data(w: Array, beta: Array, a: Array, x: Array) -> Array:
    """Return the share of the units' strength whose kinks are within 0.1 of an input."""
    near = np.abs(w[..., None] * x + beta[..., None]).min(axis=-1) < 0.1 * np.abs(w)
    strength = np.abs(a * w)
    return np.asarray((strength * near).sum(axis=-1) / (strength.sum(axis=-1) + 1e-300))


def own_kernel(net: Network, w: Array, beta: Array, x: Array) -> Array:
    """Return σ_β² + σ_ω² times the mean over the units of φ(h) φ(h′)."""
    hidden = net.activation(x[:, None] * w[..., None, :] + beta[..., None, :])
    return np.asarray(net.sigma_b**2 + net.sigma_w**2 * hidden @ hidden.mT / w.shape[-1])


def change(before: Array, after: Array) -> Array:
    """Return the size of a matrix's change over its size before."""
    return np.asarray(
        np.linalg.matrix_norm(after - before) / (np.linalg.matrix_norm(before) + 1e-300)
    )
