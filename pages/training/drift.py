"""How far real networks leave their linearised twins, against the width (Lee et al. 2019)."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nngp_core import Network
from nngp_core.experiments import Estimate, sample_mean
from nngp_core.training import Descent, gradient_descent
from nngp_core.typing import Array
from nngp_dashboard.figures.convergence import measured, width_axis
from nngp_dashboard.figures.primitives import Figure, axis, curves, figure, line
from nngp_dashboard.figures.regression import observed
from nngp_dashboard.figures.theme import APPROXIMATION, EXPERIMENT, GUIDE, TANGENT, THEORY
from nngp_dashboard.page.controls import PointList
from nngp_dashboard.page.gestures import editing
from nngp_dashboard.page.scene import Reading, Scene, Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.training.lesson import DRIFT_WIDTH, EXAMPLES, POINTS, TIME
from pages.training.scene import columns

NETWORKS = 8
_MOST_STEPS = 600
# Training stops after this many time constants of the fastest mode, which all widths can reach.
_MOST_CONSTANTS = 150
_MOST_WEIGHTS = 140_000
_GRID = np.linspace(-3, 3, 61)
_DRAWN = 3
# The power laws hold for wide networks, so only so many of the widest give the slopes.
_FITTED = 5
_NAMES = "first layer's weights", "tangent kernel", "output, from its twin's"
_ROLES = THEORY, TANGENT, EXPERIMENT


class _Trained(NamedTuple):
    #: One estimate for each of `_NAMES`.
    drifts: list[Estimate]
    outputs: Array
    twins: Array


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the chosen width, and then the picture again with each further width."""
    network, points, seed = settings.network, settings[POINTS] or EXAMPLES, settings[SEED]
    widths = [w for w in DRIFT_WIDTH.stops if (network.depth - 1) * w**2 <= _MOST_WEIGHTS]
    chosen, time = min(settings[DRIFT_WIDTH], widths[-1]), _time(network, points, settings[TIME])
    shown = _train(network, points, time, chosen, seed)
    notes = [
        f"These networks learn so fast that training stops at t = {time:g}."
        * (time < settings[TIME]),
        f"At this depth the widest are {chosen}." * (chosen < settings[DRIFT_WIDTH]),
    ]
    functions = editing(_functions(shown, points, chosen), POINTS, points)
    done: list[_Trained] = []
    for width in widths:
        done.append(_train(network, points, time, width, seed))
        drifts = [[trained.drifts[k] for trained in done] for k in range(len(_NAMES))]
        complete = len(done) == len(widths)
        yield Scene(
            [functions, _against_width(widths, drifts)],
            [
                Reading(f"slopes from D = {widths[-_FITTED]}, predicted", "−½, or steeper"),
                *(_slope_readings(widths[-_FITTED:], drifts) if complete else []),
            ],
            note=" ".join(notes).strip(),
            snippet=_snippet(settings, points, time, widths, chosen),
        )


def drifts_of(descent: Descent) -> list[Estimate]:
    """Return the mean drift of the first weights, of the NTK and of the output, at the end."""
    twin = descent.linearisation
    assert twin is not None
    distance = np.sqrt(np.mean((descent.outputs - twin.outputs) ** 2, axis=-1))
    changes = twin.weight_change[..., 0], twin.ntk_change, distance
    return [sample_mean(change[-1]) for change in changes]


def log_slope(widths: list[int], drifts: list[Estimate]) -> tuple[float, float]:
    """Return the least squares slope on log axes, and its standard error."""
    values, errors = np.transpose([(drift.value, drift.standard_error) for drift in drifts])
    weights = np.log(widths) - np.log(widths).mean()
    weights /= weights @ weights
    return weights @ np.log(values), float(np.linalg.norm(weights * errors / values))


def _time(network: Network, points: PointList, wanted: float) -> float:
    fastest = np.linalg.eigvalsh(network.ntk(columns(points)[0]))[-1] / len(points)
    return (
        wanted if fastest * wanted <= _MOST_CONSTANTS else float(f"{_MOST_CONSTANTS / fastest:.2g}")
    )


@cached(256)
def _train(network: Network, points: PointList, time: float, width: int, seed: int) -> _Trained:
    x, y = columns(points)
    units, weights = network.depth * width * len(x), (network.depth - 1) * width**2
    with heavy.job("Training networks and their twins", 0.08 + 2e-5 * units + 5e-6 * weights):
        descent = gradient_descent(
            network, x, y, _GRID, time, width, NETWORKS, seed, _MOST_STEPS, linearise=True
        )
    assert descent.linearisation is not None
    return _Trained(drifts_of(descent), descent.outputs[-1], descent.linearisation.outputs[-1])


def _moved(drifts: list[Estimate]) -> bool:
    """Return whether every drift is above rounding, and so has a place on a log axis."""
    return all(drift.value > 1e-12 for drift in drifts)


def _slope_readings(widths: list[int], drifts: list[list[Estimate]]) -> list[Reading]:
    return [
        Reading(name, *log_slope(widths, series[-len(widths) :]))
        if _moved(series)
        else Reading(name, "no drift")
        for name, series in zip(_NAMES, drifts, strict=True)
    ]


def _functions(trained: _Trained, points: PointList, width: int) -> Figure:
    twins = curves(_GRID, trained.twins[:_DRAWN], APPROXIMATION, "their twins", opacity=1)
    real = curves(_GRID, trained.outputs[:_DRAWN], EXPERIMENT, "real networks", opacity=1)
    return figure(
        real | {"line": real["line"] | {"width": 3}},
        twins | {"line": twins["line"] | {"width": 3, "dash": APPROXIMATION.dash}},
        observed(*columns(points)),
        title=f"Three networks of width {width:,}",
        x=axis("input x", (_GRID[0], _GRID[-1])),
        y=axis("output y", (-3.2, 3.2)),
    )


def _against_width(widths: list[int], drifts: list[list[Estimate]]) -> Figure:
    ends, series = np.array([widths[0], widths[-1]]), zip(drifts, _ROLES, _NAMES, strict=True)
    marks = [measured(widths[: len(d)], d, role, name, 12) for d, role, name in series if _moved(d)]
    # Each guide runs through a last marker: the theory gives the slope, and not the height.
    weights, kernel = (float(d[-1].value) if _moved(d) else 0.1 for d in drifts[:2])
    ratio = widths[len(drifts[0]) - 1] / ends
    return figure(
        line(ends, weights * np.sqrt(ratio), THEORY, "1/√D", width=2),
        line(ends, kernel * ratio, GUIDE, "1/D", width=2),
        *marks,
        title="How far training moves them",
        x=width_axis(widths),
        y=axis("drift", log=True),
    )


def _snippet(
    settings: Settings, points: PointList, time: float, widths: list[int], chosen: int
) -> Snippet:
    code = f"""
{snippets.quoted(drifts_of, log_slope)}

{snippets.columns(points)}
net = {snippets.network(settings)}
grid, widths = np.linspace(-3, 3, {len(_GRID)}), np.array({widths})
runs = {{
    width: gradient_descent(
        net, x, y, grid, {time}, width, networks={NETWORKS}, rng={settings[SEED]}, \
max_steps={_MOST_STEPS}, linearise=True
    )
    for width in {{*widths.tolist(), {chosen}}}
}}
series = []
names = {list(_NAMES)}
for name, drifts in zip(names, zip(*(drifts_of(runs[width]) for width in widths))):
    series.append(np.array([(drift.value, drift.standard_error) for drift in drifts]).T)
    if all(drift.value > 1e-12 for drift in drifts):
        slope, error = log_slope(widths[-{_FITTED}:], drifts[-{_FITTED}:])
        print(name, slope, "±", error)

# The guides run through the last markers: the theory gives their slope, and not their height.
heights = [values[-1] if values.min() > 1e-12 else 0.1 for values, _ in series]
"""
    functions = {
        "real networks": f"grid, runs[{chosen}].outputs[-1, :{_DRAWN}].T",
        "their twins": f"grid, runs[{chosen}].linearisation.outputs[-1, :{_DRAWN}].T",
        "data": "x, y",
    }
    drifts = {name: f"widths, *series[{index}]" for index, name in enumerate(_NAMES)} | {
        "1/√D": "widths, heights[0] * np.sqrt(widths[-1] / widths)",
        "1/D": "widths, heights[1] * widths[-1] / widths",
    }
    return Snippet(code, [functions, drifts])
