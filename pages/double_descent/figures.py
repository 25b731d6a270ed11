"""Errors, weights and eigenvalues along the width or the examples, and the map of both."""

import math
from dataclasses import dataclass, replace

import numpy as np

from nngp_core.spectrum import SampledFeatureCurve
from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Axis,
    Figure,
    Trace,
    axis,
    figure,
    heatmap,
    line,
    points,
    rule,
)
from nngp_dashboard.figures.theme import APPROXIMATION, DATA, EXPERIMENT, GUIDE, THEORY
from pages.double_descent.curves import MOST_EXAMPLES, WIDEST, Task, estimate, predicted
from pages.double_descent.lesson import FIXED_WIDTH

_LIMIT = replace(THEORY, dash="dash")
_CHOSEN = replace(DATA, dash="dot")
# A log axis has no place for 0.
_FLOOR = 1e-30
_CELLS = 25
_TICKS = [float(f"{digit}e{power}") for power in range(-4, 6) for digit in (1, 3)]


@dataclass(frozen=True)
class Sweep:
    """A task along one axis: where its line is drawn, where it is measured, and the result."""

    chosen: Task
    drawn: Task
    marked: Task
    real: SampledFeatureCurve | None = None

    @property
    def by_width(self) -> bool:
        """Whether that axis is the width."""
        return len(self.drawn.widths) > 1

    def places(self, task: Task) -> Array:
        """Return a task's values along the axis."""
        return np.array(task.widths if self.by_width else task.sizes, float)

    @property
    def peak(self) -> float:
        """Where the weights are as many as the examples."""
        task = self.chosen
        return task.sizes[0] - task.biases if self.by_width else task.widths[0] + task.biases


def test_errors(sweep: Sweep) -> Figure:
    """Picture the test error, and that of infinite width."""
    x = sweep.places(sweep.drawn)
    limit = np.resize(_flat(predicted(sweep.drawn.infinite).test_error), len(x))
    traces = [line(x, limit, _LIMIT, "NNGP: infinite width", width=2), *_both(sweep, "test_error")]
    wide = np.ptp(np.log10(np.concatenate([trace["y"] for trace in traces]))) > 4
    y = (
        _log_axis("mean squared error")
        if wide
        else axis("mean squared error", log=True, tickvals=_TICKS)
    )
    return _along(sweep, traces, "Test error", y, grow=1.4)


def training_errors(sweep: Sweep) -> Figure:
    """Picture the training error."""
    y = _log_axis("mean squared error")
    return _along(sweep, _both(sweep, "training_error"), "Training error", y)


def weights(sweep: Sweep) -> Figure:
    """Picture the size of the last layer."""
    y = _log_axis("size of the weights ‖θ‖")
    return _along(sweep, _both(sweep, "size"), "The last layer's weights", y)


def eigenvalues(sweep: Sweep) -> Figure:
    """Picture the smallest eigenvalue of the network's own kernel matrix, beside the ridge."""
    traces = [line([1, WIDEST], [sweep.chosen.ridge] * 2, APPROXIMATION, "ridge δ")]
    if sweep.real:
        x, smallest = sweep.places(sweep.marked), sweep.real.smallest_eigenvalue.ravel()
        seen = smallest > 0
        joined = {"mode": "lines+markers", "line": {"color": EXPERIMENT.colour, "width": 1.5}}
        traces.append(points(x[seen], smallest[seen], EXPERIMENT, "real networks", size=9) | joined)
    title = "The kernel matrix's smallest eigenvalue"
    return _along(sweep, traces, title, _log_axis("eigenvalue"))


def error_map(task: Task) -> Figure:
    """Picture the predicted test error against both the examples and the width."""
    sizes = np.linspace(10, MOST_EXAMPLES, _CELLS).round().astype(int)
    widths = sizes[sizes <= FIXED_WIDTH.stops[-1]] - task.biases
    grid = replace(task, widths=tuple(widths.tolist()), sizes=tuple(sizes.tolist()))
    errors = predicted(grid).test_error
    return figure(
        heatmap(sizes, widths, errors, "test error", span=(0, 1.5), power=1.5, zsmooth=False),
        title="Predicted test error",
        x=axis("examples n", (5, MOST_EXAMPLES + 5)),
        y=axis("width D", (widths[0] - 5, widths[-1] + 5)),
        shapes=[rule(y=task.widths[0], role=_CHOSEN), rule(x=task.sizes[0], role=_CHOSEN)],
    )


def _both(sweep: Sweep, quantity: str) -> list[Trace]:
    theory = _flat(estimate(predicted(sweep.drawn), quantity)[0])
    traces = [line(sweep.places(sweep.drawn), theory, THEORY, "predicted")]
    if sweep.real:
        mean, error = map(_flat, estimate(sweep.real, quantity))
        x = sweep.places(sweep.marked)
        traces.append(points(x, mean, EXPERIMENT, "real networks", size=9, error=error))
    return traces


def _along(sweep: Sweep, traces: list[Trace], title: str, y: Axis, grow: float = 1.0) -> Figure:
    x = sweep.places(sweep.drawn)
    name, ticks = (
        ("width D", [1, 10, 100, 1000]) if sweep.by_width else ("examples n", [3, 10, 30, 100])
    )
    left = sweep.peak > x[-1] / 5
    label = {
        "text": "weights = examples",
        "x": math.log10(sweep.peak),
        "xanchor": "right" if left else "left",
        "xshift": -10 if left else 10,
        "yref": "paper",
        "y": 1,
        "showarrow": False,
        "font": {"color": GUIDE.colour},
    }
    return figure(
        *traces,
        title=title,
        x=axis(name, (x[0] / 1.2, x[-1] * 1.2), log=True, tickvals=ticks),
        y=y,
        grow=grow,
        shapes=[rule(x=sweep.peak), rule(x=sweep.places(sweep.chosen)[0], role=_CHOSEN)],
        annotations=[label],
    )


def _log_axis(title: str) -> Axis:
    return axis(title, log=True, exponentformat="power")


def _flat(values: Array) -> Array:
    return np.maximum(values.ravel(), _FLOOR)
