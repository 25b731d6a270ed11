"""What a module does to each value alone, however many calls it takes to write."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nngp_core.activations import catalogue
from nngp_core.activations.base import Activation
from nngp_core.activations.custom import SmoothActivation
from nngp_core.activations.piecewise import PiecewiseLinear
from nngp_core.typing import Array

_INFIX: dict[str, Callable[..., Array]] = {
    "+": np.add,
    "-": np.subtract,
    "*": np.multiply,
    "/": np.divide,
    "**": np.power,
}
_FUNCTIONS: dict[str, Callable[..., Array]] = {
    "maximum": np.maximum,
    "minimum": np.minimum,
    **{name: getattr(np, name) for name in ("arcsinh", "arctan", "cos", "exp", "log1p", "sqrt")},
}
_PROBES = np.linspace(-9.0, 9.0, 38)


@dataclass(frozen=True, repr=False)
class Formula:
    """A function of z: an `operation` on numbers and other formulas.

    The operation is "z", a sign, a function of NumPy, or a smooth activation's name. One that is
    itself a formula stands for that formula's derivative.
    """

    operation: str | Formula
    operands: tuple[Formula | float, ...] = ()

    def __call__(self, z: Array) -> Array:
        values = [each(z) if isinstance(each, Formula) else each for each in self.operands]
        if isinstance(self.operation, Formula):
            inner, phi, outer = factors(self.operation)
            return inner * outer * phi.slope(inner * values[0])
        if self.operation == "z":
            return z
        function = (_INFIX | _FUNCTIONS).get(self.operation) or catalogue.activation(self.operation)
        return function(*values)

    def __repr__(self) -> str:
        return "lambda z: " + (str(self)[1:-1] if self.operation in _INFIX else str(self))

    def __str__(self) -> str:
        if isinstance(self.operation, Formula):
            return f"slope({self.operation!r})({self.operands[0]})"
        if self.operation in _INFIX:
            return f"({self.operands[0]} {self.operation} {self.operands[1]})"
        return f"{self.operation}({', '.join(map(str, self.operands))})" if self.operands else "z"

    def after(self, first: Formula) -> Formula:
        """Return z ↦ self(first(z))."""
        operands = (o.after(first) if isinstance(o, Formula) else o for o in self.operands)
        return first if self == Z else Formula(self.operation, tuple(operands))

    def at(self, z: float) -> float:
        """Return its value at one point."""
        with np.errstate(all="ignore"):
            return float(self(np.array([z]))[0])

    @property
    def line(self) -> tuple[float, float] | None:
        """Its slope and its value at 0, if it is a straight line."""
        if knots(self) != ():
            return None
        return _tidy(self.at(1.0) - self.at(0.0)), self.at(0.0)


Z = Formula("z")


def formula(operation: str | Formula, *operands: Formula | float) -> Formula:
    """Return the formula, with its numbers as floats."""
    return Formula(operation, tuple(o if isinstance(o, Formula) else float(o) for o in operands))


class Factors(NamedTuple):
    """The formula outer · activation(inner · z)."""

    inner: float
    activation: Activation
    outer: float


@lru_cache(maxsize=256)
def factors(f: Formula) -> Factors:
    """Return the formula as an activation of the catalogue if it can be, or else as a new one."""
    if (kinks := knots(f)) is not None:
        return _piecewise(f, kinks or (0.0,))
    match f.operation, f.operands:
        case ("*", (Formula() as rest, float(number)) | (float(number), Formula() as rest)):
            return factors(rest)._replace(outer=factors(rest).outer * number)
        case ("/", (Formula() as rest, float(number))):
            return factors(rest)._replace(outer=factors(rest).outer / number)
        case (str(name), (Formula(line=(slope, 0.0)),)) if name in catalogue.ACTIVATIONS:
            return Factors(slope, catalogue.activation(name), 1.0)
    with np.errstate(all="ignore"):
        values = f(_PROBES)
    named = map(catalogue.activation, catalogue.ACTIVATIONS)
    same = (phi for phi in named if np.allclose(phi(_PROBES), values, rtol=1e-12, atol=1e-14))
    return Factors(1.0, next(same, None) or SmoothActivation(f, name=str(f)), 1.0)


@lru_cache(maxsize=256)
def knots(f: Formula | float) -> tuple[float, ...] | None:
    """Return where a piecewise-linear formula may bend, and None for any other."""
    if not isinstance(f, Formula) or f == Z:
        return ()
    found = [knots(operand) for operand in f.operands]
    if None in found:
        return None
    points = sorted({point for each in found for point in each or ()})
    match f.operation, f.operands:
        case ("+" | "-", _) | ("*", (float(), _)) | ("*" | "/", (_, float())):
            return tuple(points)
        case ("maximum" | "minimum", _):
            return tuple(sorted({*points, *_zeros(Formula("-", f.operands), points or [0.0])}))
    return None


def _zeros(f: Formula, points: list[float]) -> list[float]:
    """Return where a function that is linear between and beyond the points meets 0."""
    z = np.array([points[0] - 1, *points, points[-1] + 1])
    values = f(z)
    with np.errstate(all="ignore"):
        zeros = z[:-1] - values[:-1] * np.diff(z) / np.diff(values)
    inside = (zeros >= [-np.inf, *points]) & (zeros <= [*points, np.inf]) & np.isfinite(zeros)
    return [_tidy(zero) for zero in zeros[inside]]


def _piecewise(f: Formula, points: tuple[float, ...]) -> Factors:
    z = np.array([points[0] - 1, *points, points[-1] + 1])
    slopes = [_tidy(slope) for slope in np.diff(f(z)) / np.diff(z)]
    bends = [z for k, z in enumerate(points) if slopes[k] != slopes[k + 1]] or [0.0]
    values, left, right = [_tidy(f.at(bend)) for bend in bends], slopes[0], slopes[-1]
    inner = outer = 1.0
    if bends == values == [0.0] and (left or right):
        if abs(left) > abs(right):
            inner, left, right = -1.0, -right, -left
        outer, left, right = right, _tidy(left / right), 1.0
    phi = PiecewiseLinear(bends, values, left, right)
    named = map(catalogue.activation, catalogue.ACTIVATIONS)
    return Factors(inner, next((each for each in named if each == phi), phi), outer)


def _tidy(value: float) -> float:
    """Drop the digits that a difference has spoilt, and the sign of 0."""
    return float(f"{value:.13g}") + 0.0
