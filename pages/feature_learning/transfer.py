"""The loss against Adam's learning rate at three widths, in two parametrisations."""

import math
from collections.abc import Iterator
from dataclasses import replace
from typing import Literal, TypeAlias

import numpy as np

from nngp_core import Network
from nngp_core.experiments import sample_mean
from nngp_core.training import adam_sweep
from nngp_core.typing import Array
from nngp_dashboard.figures import theme
from nngp_dashboard.figures.primitives import Figure, Trace, axis, figure, points, rule, unlisted
from nngp_dashboard.figures.theme import DATA, Role
from nngp_dashboard.images.sets import digits
from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Reading, Scene, Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.work import heavy
from nngp_dashboard.work.cache import cached
from pages.feature_learning.lesson import RATE

Kind: TypeAlias = Literal["standard", "mup"]
#: For each width, the loss of each run at each rate; infinite where training diverged.
Losses: TypeAlias = dict[int, Array]

WIDTHS, RUNS, STEPS = (32, 96, 288), 4, 60
NETWORK = Network(2, "relu", sigma_w=1.0, sigma_b=0.1)
POWERS = np.array(RATE.stops)
_TITLES: dict[Kind, str] = {"standard": "Standard parametrisation", "mup": "µP"}
_ROLES = [
    Role(colour, dash, symbol)
    for colour, dash, symbol in zip(
        theme.POSITIVE[2:], ("dot", "dash", "solid"), ("circle", "square", "diamond"), strict=True
    )
]
_SPAN = (0.02, 2.0)


@cached(128)
def run(kind: Kind, width: int, seed: int, number: int, steps: int) -> Array:
    """Return the loss that one network ends with at each rate; infinite where it diverged."""
    if width == WIDTHS[0] and kind == "mup":
        return run("standard", width, seed, number, steps)
    with heavy.job("Training by Adam", 0.15 + 8e-6 * width**2):
        images = digits()
        x, y = images.train.images.reshape(-1, 64) / 8 - 1, images.targets(images.train.labels)
        rng = np.random.default_rng([seed, number])
        sweep = adam_sweep(
            NETWORK, x, y, 2.0**POWERS, width, kind, base_width=WIDTHS[0], steps=steps, rng=rng
        )
    return np.where(sweep.diverged, math.inf, sweep.loss)


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield one run at each width in turn, and then the mean of more and more."""
    found: dict[Kind, Losses] = {kind: {} for kind in _TITLES}
    for runs in range(1, RUNS + 1):
        for width in WIDTHS:
            for kind, losses in found.items():
                losses[width] = np.array(
                    [run(kind, width, settings[SEED], r, STEPS) for r in range(runs)]
                )
            if runs == 1 or width == WIDTHS[-1]:
                yield (scene := _scene(found, settings[RATE]))
    yield replace(scene, snippet=_snippet(settings))


def _scene(found: dict[Kind, Losses], power: int) -> Scene:
    figures = [picking(_figure(kind, losses, power), x=RATE) for kind, losses in found.items()]
    lines = [_readings(kind, losses, power) for kind, losses in found.items()]
    return Scene(figures, under_each=lines, credit=f"Digits: {digits().credit}")


def _figure(kind: Kind, losses: Losses, power: int) -> Figure:
    traces, failed = list[Trace](), list[tuple[int, float]]()
    for (width, runs), role in zip(losses.items(), _ROLES, strict=False):
        ended = np.isfinite(runs).all(axis=0)
        x, mean = POWERS[ended], runs[:, ended].mean(axis=0)
        error = sample_mean(runs[:, ended]).standard_error if len(runs) > 1 else None
        style = {"mode": "lines+markers", "line": {"color": role.colour, "dash": role.dash}}
        traces.append(points(x, mean, role, f"width {width}", size=8, error=error) | style)
        ring = {"symbol": "circle-open", "size": 22, "color": role.colour, "line": {"width": 3}}
        best = mean.argmin()
        traces.append(unlisted(points(x[[best]], mean[[best]], role, "best", marker=ring)))
        failed += [(power, _SPAN[1] / 1.15) for power in POWERS[~ended]]
    if failed:
        powers, tops = np.transpose(failed)
        traces.append(points(powers, tops, replace(DATA, symbol="x"), "diverged", size=11))
    ticks, span = POWERS[::2], (POWERS[0] - 0.4, POWERS[-1] + 0.4)
    return figure(
        *traces,
        title=_TITLES[kind],
        x=axis("learning rate of Adam", span, tickvals=ticks, ticktext=[*map(_rate, ticks)]),
        y=axis("training loss", _SPAN, log=True, tickvals=[0.03, 0.1, 0.3, 1]),
        shapes=[rule(x=power, role=replace(DATA, dash="dot"))],
    )


def _readings(kind: Kind, losses: Losses, power: int) -> list[Reading]:
    width, runs = max(losses.items())
    best = (POWERS[found.mean(axis=0).argmin()] for found in losses.values())
    here, label = runs[:, RATE.stops.index(power)], f"loss, width {width}"
    if diverged := np.isinf(here).sum():
        loss = Reading(label, f"diverged in {diverged} of {len(here)} runs")
    elif len(here) > 1:
        mean = sample_mean(here)
        loss = Reading(label, float(mean.value), float(mean.standard_error))
    else:
        loss = Reading(label, here[0])
    return [Reading(f"{_TITLES[kind].split()[0]}: best", ", ".join(map(_rate, best))), loss]


def _rate(power: int) -> str:
    return f"2<sup>−{-power}</sup>"


def _snippet(settings: Settings) -> Snippet:
    code = f"""
images, labels = load_digits(return_X_y=True)
# The first image of each class, then the second of each, and so on.
order = np.argsort([np.sum(labels[:i] == c) for i, c in enumerate(labels)], kind="stable")
train = order[:{len(digits().train.labels)}]
x, y = images[train] / 8 - 1, np.eye(10)[labels[train]] - 0.1
net = {NETWORK!r}
powers, widths = np.array({POWERS.tolist()}), {WIDTHS}


def curve(parametrisation, width):
    sweeps = [
        adam_sweep(
            net, x, y, 2.0**powers, width, parametrisation, base_width={WIDTHS[0]}, \
steps={STEPS}, rng=rng
        )
        for rng in (np.random.default_rng([{settings[SEED]}, run]) for run in range({RUNS}))
    ]
    ended = ~np.any([sweep.diverged for sweep in sweeps], axis=0)
    loss = sample_mean([sweep.loss[ended] for sweep in sweeps])
    return np.array([powers[ended], loss.value, loss.standard_error])


def best(curve):
    return curve[:2, curve[1].argmin()]


def diverged(curves):
    return sorted({{power for curve in curves for power in powers if power not in curve[0]}})


standard = [curve("standard", width) for width in widths]
mup = [curve("mup", width) for width in widths]
for name, curves in [("standard", standard), ("µP", mup)]:
    for power, loss, error in curves[-1].T:
        if power == {settings[RATE]}:
            print(name, "loss at the greatest width", loss, "±", error)
"""
    plots = [
        {f"width {width}": f"*{kind}[{index}]" for index, width in enumerate(WIDTHS)}
        | {
            "best": tuple(f"*best({kind}[{index}])" for index in range(len(WIDTHS))),
            "diverged": f"diverged({kind}), [{_SPAN[1] / 1.15:.4g}] * len(diverged({kind}))",
        }
        for kind in _TITLES
    ]
    return Snippet(code, plots)
