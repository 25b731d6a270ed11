"""From checked data to a `Model`: as given, or standardised and tuned."""

import math
from collections.abc import Collection
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from scipy.linalg import helmert

from nngp_core.estimators import hyperparameters, rows, tuning, units
from nngp_core.estimators.evidence import Evidence
from nngp_core.estimators.family import Family
from nngp_core.estimators.model import Model, Setting
from nngp_core.estimators.tails import Compression, straightening_bend
from nngp_core.estimators.warping import NO_WARP, TargetTransform
from nngp_core.solvers.choice import Solver
from nngp_core.typing import Array, Indices

_DEPTHS = (1, 2, 4, 8, 16)
# With a scale for each feature and no noise, the evidence would bend the kernel to the flat tops of
# one-hot labels and not to the boundary between them. A part of the labels' variance.
_LEAST_LABEL_NOISE = 0.1


class Report(NamedTuple):
    """How the depth and the other values were chosen."""

    evidence_by_depth: dict[int, float]
    depth_rows: int
    tuning_rows: int


def as_given(
    family: Family,
    solver: Solver | None,
    noise_variance: float,
    x: Array,
    y: Array,
    weights: Array,
    groups: Indices,
) -> Model:
    """Return the model that uses the data and the values as they are, with signal variance 1."""
    setting = Setting(*family.given, 1.0, noise_variance, np.ones(x.shape[-1]))
    x_units, y_units, position = units.as_given(x), units.as_given(y), np.arange(len(x))
    return Model(
        family, solver, x_units, NO_WARP, None, y_units, x, y, weights, position, groups, [setting]
    )


def tuned(given: Model, fixed: Collection[str], *, classes: bool) -> tuple[Model, Report]:
    """Return the model of the same data, with all but the `fixed` values tuned."""
    noise_is_fixed = "noise_variance" in fixed
    if hyperparameters.may_warp(given.x, fixed):
        given = replace(
            given, compression=Compression.of(given.x, given.y[:, :0] if classes else given.y)
        )
    model, y = _standardised(given, one_scale=classes or noise_is_fixed)
    varying = np.flatnonzero(model.y.any(axis=0))
    if not varying.size:
        return model, Report({}, 0, 0)

    evidence = _evidence(model, varying, fixed, classes=classes)
    depth, y_units = given.settings[0].depth, model.y_units
    if noise_is_fixed:
        noise_variance = (math.sqrt(given.noise_variance) / y_units.scale.max()) ** 2
        evidence = evidence.given_noise(noise_variance)
    found = tuning.tune(evidence, [depth] if "depth" in fixed else _DEPTHS)

    values = found.comparison_rows * evidence.y.shape[1]
    in_units = values * float(np.log(y_units.scale[varying]).mean())
    evidences = {key: value - in_units for key, value in found.evidences.items() if depth}
    settings, transform = found.settings, None
    if noise_is_fixed:
        settings = [setting._replace(noise_variance=noise_variance) for setting in settings]
    elif found.target_bend:
        transform = TargetTransform.of(y, found.target_bend)
        y = transform(y)
        # The scale at which the transform is the warp that was tuned.
        y_units = units.Units(y.mean(axis=0), abs(found.target_bend) / np.ptp(model.y, axis=0))
    elif not classes:
        y_units.scale[varying] *= found.spreads
    model = replace(
        model,
        warp=found.warp,
        transform=transform,
        y_units=y_units,
        x=found.warp(model.x),
        y=y_units.standardise(y),
        settings=settings,
    )
    return model, Report(evidences, found.comparison_rows, found.refinement_rows)


def _standardised(given: Model, *, one_scale: bool) -> tuple[Model, Array]:
    """Return the model with repeats merged and the data standardised, and its targets as given."""
    x = given.compression(given.x)
    kept, weights, position = rows.merge_repeats(x, given.y, given.weights)
    x, y = x[kept], given.y[kept]
    x_units, y_units = units.measure(x), units.measure(y)
    if one_scale:
        y_units.scale[:] = y_units.scale.max()
    model = replace(given, x_units=x_units, y_units=y_units, weights=weights, position=position)
    return replace(model, x=x_units.standardise(x), y=y_units.standardise(y)), y


def _rounded(columns: Array) -> Array:
    """Drop the last digits, where a change of units leaves rounding that must not steer the search.

    The lower half of a heavy-tailed column lives in those digits, and keeps more of them.
    """
    is_table = hyperparameters.may_warp(columns, ())
    heavy = [bool(straightening_bend(column)) for column in columns.T] if is_table else False
    return np.where(heavy, columns.round(12), columns.round(8))


def _evidence(model: Model, varying: Indices, fixed: Collection[str], *, classes: bool) -> Evidence:
    y = model.y[:, varying]
    if classes:  # Centred one-hot labels sum to 0, so one column is redundant.
        y = y @ helmert(y.shape[1]).T
    x, y = _rounded(model.x), _rounded(y)
    space = hyperparameters.space(model.family, x, y, model.groups, fixed, classes=classes)
    order = rows.shuffled(y, tuning.COMPARISON_ROWS)
    floor = _LEAST_LABEL_NOISE * y.var() if classes and space.free[space.scales].any() else 0.0
    return Evidence(model.family, space, x, y, model.weights, order, least_noise_variance=floor)
