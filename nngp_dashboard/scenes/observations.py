"""A one-dimensional data set, with the axes to show it on."""

from dataclasses import dataclass

from nngp_core.typing import Array
from nngp_dashboard.page.controls import PointList


@dataclass(frozen=True)
class Scale:
    """An axis in the data's own units. The model sees (value − centre) / unit."""

    label: str
    span: tuple[float, float]
    centre: float = 0.0
    unit: float = 1.0

    def to_model(self, values: Array) -> Array:
        """Return values in the data's units as the model sees them."""
        return (values - self.centre) / self.unit

    def from_model(self, values: Array) -> Array:
        """Undo `to_model`."""
        return self.centre + self.unit * values

    def source(self, value: str) -> str:
        """Return `to_model(value)` as Python."""
        return value if self.unit == 1 else f"({value} - {self.centre}) / {self.unit}"

    def source_back(self, value: str) -> str:
        """Return `from_model(value)` as Python."""
        return value if self.unit == 1 else f"{self.centre} + {self.unit} * {value}"

    def source_of_sd(self, value: str) -> str:
        """Return a standard deviation in the data's units, as Python."""
        return value if self.unit == 1 else f"{self.unit} * {value}"


@dataclass(frozen=True)
class Observations:
    """Points, the axes to show them on, and the credit that goes with them."""

    points: PointList
    x: Scale
    y: Scale
    credit: str = ""
