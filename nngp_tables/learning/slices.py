"""The fit along one feature at a time, with every other feature at its typical value."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from nngp_core.typing import Array
from nngp_tables.learning import encoding
from nngp_tables.learning.encoding import Categorical, Feature
from nngp_tables.reading import dates, in_order

MOST_FEATURES = 64
_POINTS_IN_ALL = 1_500
_MOST_POINTS = 300


@dataclass(frozen=True, eq=False)
class Slice:
    """Each model's answers at the positions `x`, and where the held-out rows lie on that axis."""

    kind: str  # "number", "date" (as ISO text), "time" (in hours) or "text"
    x: list[Any]
    answers: dict[str, Array]
    held_out: list[Any]


class Sweep:
    """The encoded `inputs` of the slices along the first `count` features, one after another."""

    def __init__(self, features: list[Feature], count: int) -> None:
        self._features = features[:count]
        points = min(_POINTS_IN_ALL // max(len(self._features), 1), _MOST_POINTS)
        self._grids = [_grid(feature, points) for feature in self._features]
        typical = np.hstack([feature.encode(_typical(feature)) for feature in features])
        blocks, start = [typical[:0]], 0
        for feature, grid in zip(self._features, self._grids, strict=True):
            blocks.append(typical.repeat(len(grid), axis=0))
            blocks[-1][:, start : start + len(feature.groups)] = feature.encode(grid)
            start += len(feature.groups)
        self.inputs = np.vstack(blocks)

    def cut(self, answers: dict[str, Array], held_out: Sequence[NDArray[Any]]) -> dict[str, Slice]:
        """Part each model's answers to `inputs` into one slice for each feature."""
        bounds = pairwise(np.cumsum([0, *map(len, self._grids)]))
        return {
            feature.form.name: Slice(
                feature.form.kind,
                _positions(feature, grid),
                {name: found[start:stop] for name, found in answers.items()},
                _positions(feature, values),
            )
            for feature, grid, (start, stop), values in zip(
                self._features, self._grids, bounds, held_out, strict=False
            )
        }


def _typical(feature: Feature) -> NDArray[Any]:
    if isinstance(feature, Categorical):
        return np.array(feature.levels[:1], object)
    return np.array([feature.median])


def _grid(feature: Feature, points: int) -> NDArray[Any]:
    if isinstance(feature, Categorical):
        levels = feature.seen if len(feature.seen) <= encoding.MOST_LEVELS else feature.levels
        return np.array(in_order(levels), object)
    if feature.cycles and feature.high - feature.low > points / 8:
        # Too few points to follow a day or a week would draw a false rhythm: stay in step with it.
        step = 7 if "weekday" in feature.cycles and feature.high - feature.low > points else 1
        step *= np.ceil((feature.high - feature.low) / step / points)
        return np.arange(feature.low + (feature.median - feature.low) % step, feature.high, step)
    return np.linspace(feature.low, feature.high, points)


def _positions(feature: Feature, values: NDArray[Any]) -> list[Any]:
    if isinstance(feature, Categorical):
        return [value or "(empty)" for value in values]
    if feature.form.kind == "date":
        return [None if np.isnan(value) else dates.iso(value) for value in values]
    unit = 24 if feature.form.kind == "time" else 1
    return [None if np.isnan(value) else unit * float(value) for value in values]
