"""The one-dimensional data sets that a Gaussian process is fitted to in the lesson."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from nngp_dashboard.controls import Pairs


@dataclass(frozen=True)
class Scale:
    """An axis in the data's own units. The model sees (value − centre) / unit."""

    label: str
    span: tuple[float, float]
    centre: float = 0.0
    unit: float = 1.0


@dataclass(frozen=True)
class Observations:
    """Points, the axes to show them on, and the credit that goes with them."""

    points: Pairs
    x: Scale
    y: Scale
    credit: str = ""


def _damped_cosine() -> Pairs:
    """Draw the data of the source's figure 8, to the precision of a point placed by hand."""
    rng = np.random.default_rng(26)
    x = np.sort(rng.uniform(-1.4, 1.4, 15))
    y = 0.5 * np.cos(4.5 * x) * np.exp(-x - 1) + rng.normal(0, 0.1, 15)
    return tuple(zip(x.round(3).tolist(), y.round(3).tolist(), strict=True))


def _nile() -> Pairs:
    table = np.loadtxt(Path(__file__).with_name("nile.csv"), delimiter=",", skiprows=3)
    return tuple((year, flow) for year, flow in table.tolist())


SKETCH = Observations(
    ((-1.6, -0.3), (-0.7, 0.45), (0.4, -0.3), (1.4, 0.1)),
    Scale("input x", (-3, 3)),
    Scale("output y", (-2, 2)),
)
COSINE = Observations(_damped_cosine(), Scale("input x", (-2, 2)), Scale("output y", (-1, 1)))
NILE = Observations(
    _nile(),
    Scale("year", (1850, 1990), centre=1920, unit=30),
    Scale("flow in 10<sup>8</sup> m<sup>3</sup>", (300, 1600), centre=920, unit=170),
    "The Nile's yearly flow at Aswan, 1871–1970: public domain, first analysed by G. W. Cobb "
    "(Biometrika, 1978), copied from statsmodels. The model sees (year − 1920) / 30 and "
    "(flow − 920) / 170, and the evidence is in those units.",
)
