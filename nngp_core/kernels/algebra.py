"""Sums, products and powers of kernels, which are kernels again.

See Rasmussen and Williams (2006), §4.2.4.
"""

from __future__ import annotations

from abc import ABC, abstractmethod
from dataclasses import dataclass
from numbers import Real
from typing import ClassVar, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from nngp_core import _checks, progress
from nngp_core._errors import OutOfRangeError, Refusal
from nngp_core.kernels.base import Kernel, is_kernel
from nngp_core.kernels.scaled import ScaledKernel
from nngp_core.typing import Array

#: A kernel, or a number that stands for the constant kernel.
Operand: TypeAlias = Kernel | float


class ComposableKernel(ABC):
    """A `Kernel` with `+` and `*`, whose other operand is any kernel or a number of at least 0.

    It can also be divided by a positive number, and raised to a whole power.
    """

    # NumPy then leaves `np.float64(2) * kernel` to `__rmul__`.
    __array_ufunc__ = None

    @abstractmethod
    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        """Return k(x, x2) as a new (n, m) array; without `x2`, k(x, x)."""

    @abstractmethod
    def diag(self, x: ArrayLike) -> Array:
        """Return k(xᵢ, xᵢ), of shape (n,), without forming the matrix."""

    def __add__(self, other: Operand) -> ComposableKernel:
        return Sum(self, other)

    def __radd__(self, other: Operand) -> ComposableKernel:
        return Sum(other, self)

    def __mul__(self, other: Operand) -> ComposableKernel:
        return Product(self, other)

    def __rmul__(self, other: Operand) -> ComposableKernel:
        return Product(other, self)

    def __truediv__(self, divisor: float) -> ComposableKernel:
        if is_kernel(divisor):
            raise TypeError("a quotient of kernels is no covariance; divide by a number")
        if _checks.number("the divisor of a kernel", divisor) <= 0:
            raise Refusal(f"the divisor of a kernel must be greater than 0, not {divisor}")
        return self * (1 / divisor)

    def __pow__(self, exponent: float) -> ComposableKernel:
        return Power(self, exponent)


def _operand(value: Operand) -> Operand:
    if isinstance(value, Real):
        return _checks.non_negative("a number in a sum or product of kernels", value)
    if not is_kernel(value):
        raise TypeError(f"a kernel combines with a kernel or a number, not with {value!r}")
    return value


@dataclass(frozen=True)
class _Combination(ComposableKernel):
    left: Operand
    right: Operand

    _operation: ClassVar[np.ufunc]

    def __post_init__(self) -> None:
        vars(self).update(left=_operand(self.left), right=_operand(self.right))

    def __call__(self, x: ArrayLike, x2: ArrayLike | None = None) -> Array:
        return self._combine([kernel(x, x2) for kernel in progress.steps(self._kernels)])

    def diag(self, x: ArrayLike) -> Array:
        return self._combine([kernel.diag(x) for kernel in progress.steps(self._kernels)])

    @property
    def _kernels(self) -> list[Kernel]:
        """The operands that are not numbers, with their output checked."""
        operands = (self.left, self.right)
        return [ScaledKernel(each, 1.0) for each in operands if not isinstance(each, float)]

    def _combine(self, values: list[Array]) -> Array:
        numbers = [each for each in (self.left, self.right) if isinstance(each, float)]
        try:
            with np.errstate(over="raise"):
                self._operation(*values, *numbers, out=values[0])
        except FloatingPointError:
            raise OutOfRangeError(f"{self!r} overflows float64") from None
        return values[0]


class Sum(_Combination):
    """k(x, x′) = left(x, x′) + right(x, x′)."""

    _operation = np.add

    def __repr__(self) -> str:
        return f"{self.left!r} + {_bracketed(self.right, Sum)}"


class Product(_Combination):
    """k(x, x′) = left(x, x′) · right(x, x′)."""

    _operation = np.multiply

    def __repr__(self) -> str:
        return f"{_bracketed(self.left, Sum)} * {_bracketed(self.right, _Combination)}"


class Power(_Combination):
    """k(x, x′) = left(x, x′) ^ right, for a whole number `right`."""

    _operation = np.power

    def __post_init__(self) -> None:
        exponent = _checks.number("the exponent of a kernel", self.right)
        if exponent < 1 or not exponent.is_integer():
            raise Refusal(
                f"the exponent of a kernel must be a whole number of at least 1, not {exponent:g}: "
                "other powers need not be covariances"
            )
        super().__post_init__()

    def __repr__(self) -> str:
        return f"{_bracketed(self.left, _Combination)} ** {self.right:g}"


def _bracketed(operand: Operand, kind: type) -> str:
    return f"({operand!r})" if isinstance(operand, kind) else repr(operand)
