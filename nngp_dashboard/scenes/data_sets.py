"""The data that /regression and /finite-width have in common, and their controls."""

from pathlib import Path

import numpy as np

from nngp_dashboard.page.controls import Choice, PointList, Points, Slider, evenly
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes.observations import Observations, Scale


def _damped_cosine() -> PointList:
    """Draw the data of the source's figure 8, to the precision of a point placed by hand."""
    rng = np.random.default_rng(26)
    x = np.sort(rng.uniform(-1.4, 1.4, 15))
    y = 0.5 * np.cos(4.5 * x) * np.exp(-x - 1) + rng.normal(0, 0.1, 15)
    return tuple(zip(x.round(3).tolist(), y.round(3).tolist(), strict=True))


def _nile() -> PointList:
    table = np.loadtxt(Path(__file__).with_name("nile.csv"), delimiter=",", skiprows=3)
    return tuple((year, flow) for year, flow in table.tolist())


COSINE = Observations(_damped_cosine(), Scale("input x", (-2, 2)), Scale("output y", (-1, 1)))
NILE = Observations(
    _nile(),
    Scale("year", (1850, 1990), centre=1920, unit=30),
    Scale("flow in 10<sup>8</sup> m<sup>3</sup>", (300, 1600), centre=920, unit=170),
    "The Nile's yearly flow at Aswan, 1871–1970: public domain, first analysed by G. W. Cobb "
    "(Biometrika, 1978), copied from statsmodels. The model sees (year − 1920) / 30 and "
    "(flow − 920) / 170, and the evidence is in those units.",
)
_DATA_SETS = {"cosine": COSINE, "nile": NILE}

POINTS = Points("points", "Observations", None, most=120, bound=10_000, group="observed")
DATA = Choice(
    "data",
    "Data",
    "cosine",
    {"cosine": "damped cosine", "nile": "flow of the Nile"},
    clears=(POINTS,),
    group="observed",
)
SIGNAL = Slider("signal", "Signal σ<sub>p</sub>", 3.0, evenly(0.05, 4, 0.05), group="observed")


def chosen(settings: Settings) -> tuple[Observations, PointList]:
    """Return the data set, and its points as the visitor has edited them."""
    data = _DATA_SETS[settings[DATA]]
    return data, data.points if (edited := settings[POINTS]) is None else edited
