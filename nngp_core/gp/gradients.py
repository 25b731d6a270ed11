"""Derivatives of a kernel in its inputs. Both results have the shape of `x`.

They are exact for `RBF`, for the kernel and the NTK of any network on vectors, and for sums,
products and powers of these. Any other kernel is differenced, at two evaluations a feature.
"""

from functools import partial

import numpy as np

from nngp_core._numerics.differences import row_gradients
from nngp_core.kernels.algebra import Operand, Power, Product, Sum
from nngp_core.kernels.rbf import RBF
from nngp_core.kernels.scaled import ScaledKernel
from nngp_core.layers.base_network import _NetworkKernel
from nngp_core.layers.infinite import reverse_mode
from nngp_core.typing import Array


def of_rows(kernel: Operand, x: Array, x2: Array, weights: Array) -> Array:
    """Return Σⱼ weights[i, j] ∂k(xᵢ, x2ⱼ) / ∂xᵢ."""

    def value(factor: Operand, at: Array = x) -> Array | float:
        return ScaledKernel(factor, 1.0)(at, x2) if callable(factor) else factor

    match kernel:
        case float():
            return np.zeros(x.shape)
        case ScaledKernel(inner, factor):
            return factor * of_rows(inner, x, x2, weights)
        case Sum(left, right):
            return of_rows(left, x, x2, weights) + of_rows(right, x, x2, weights)
        case Product(left, right):
            through_left = of_rows(left, x, x2, weights * value(right))
            return through_left + of_rows(right, x, x2, weights * value(left))
        case Power(base, float(exponent)):
            return of_rows(base, x, x2, weights * exponent * value(base) ** (exponent - 1))
        case RBF(length_scale):
            # ∂k/∂x = k (x′ − x) / ℓ², measured from one of the inputs to keep its digits.
            terms = weights * kernel(x, x2)
            total: Array = terms @ (x2 - x2[0]) - terms.sum(axis=1)[:, None] * (x - x2[0])
            return total / length_scale / length_scale
        case _NetworkKernel(network, view) if reverse_mode.serves(network, x):
            return reverse_mode.input_gradient(network, x, x2, weights, ntk=view == "ntk")
    return row_gradients(lambda moved: np.vecdot(value(kernel, moved), weights), x, x2)


def of_diagonal(kernel: Operand, x: Array, others: Array) -> Array:
    """Return ∂k(xᵢ, xᵢ) / ∂xᵢ. `others` are further inputs, which show each feature's scale."""

    def value(factor: Operand, at: Array = x) -> Array:
        return ScaledKernel(factor, 1.0).diag(at) if callable(factor) else np.full(len(at), factor)

    match kernel:
        case float() | RBF():
            return np.zeros(x.shape)
        case ScaledKernel(inner, factor):
            return factor * of_diagonal(inner, x, others)
        case Sum(left, right):
            return of_diagonal(left, x, others) + of_diagonal(right, x, others)
        case Product(left, right):
            through_left = of_diagonal(left, x, others).T * value(right)
            return (through_left + of_diagonal(right, x, others).T * value(left)).T
        case Power(base, float(exponent)):
            return (of_diagonal(base, x, others).T * (exponent * value(base) ** (exponent - 1))).T
        case _NetworkKernel(network, view) if reverse_mode.serves(network, x):
            return reverse_mode.diagonal_gradient(network, x, ntk=view == "ntk")
    return row_gradients(partial(value, kernel), x, others)
