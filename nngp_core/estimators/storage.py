"""A fitted estimator as plain data, which is what a pickle and `to_dict` both hold.

No class of this package is named in it, so classes may move. A change to what is stored raises
`FORMAT`, and adds a step here that reads the older one.
"""

from collections.abc import Mapping
from dataclasses import astuple, replace
from typing import Any

import numpy as np

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.estimators import fitting, inputs
from nngp_core.estimators.family import ARGUMENTS, Family
from nngp_core.estimators.model import Model, Setting
from nngp_core.estimators.tails import Compression
from nngp_core.estimators.units import Units
from nngp_core.estimators.warping import FeatureWarp, TargetTransform

FORMAT = 2

_SHARED = (
    *ARGUMENTS,
    *("noise_variance", "tune", "fixed", "feature_groups"),
    *("n_features_in_", "depth_rows_", "tuning_rows_", "_design", "_time_columns", "_groups"),
)
_STORED = {"NNGPRegressor": _SHARED, "NNGPClassifier": (*_SHARED, "_sharpness", "_softness")}


def flatten(state: dict[str, Any]) -> dict[str, Any]:
    """Return an estimator's attributes with its `Model` as arrays, and without the posteriors."""
    state = state | {"_format": FORMAT}
    if not (model := state.get("_model")):
        return state
    plain = {
        "x": model.x,
        "y": model.y,
        "x_units": np.array(model.x_units),
        "y_units": np.array(model.y_units),
        "warped_columns": model.warp.columns,
        "warp": np.array(model.warp[1:]),
        "compressed_columns": model.compression.columns,
        "compression": np.array(model.compression[1:]),
        "transform": model.transform and list(astuple(model.transform)),
        "weights": None if np.all(model.weights == 1) else model.weights,
        "position": None if len(model.position) == len(model.x) else model.position,
        "settings": np.array([[*setting[:-1], *setting.scales] for setting in model.settings]),
    }
    return state | {"_model": plain}


def rebuild(state: dict[str, Any]) -> dict[str, Any]:
    """Undo `flatten`, whichever release did it."""
    state = dict(state)
    if state.pop("_format", 1) == 1:
        _from_first_format(state)
    if state.get("_fitted"):
        return _from_first_release(state)
    if not (plain := state.get("_model")):
        return state
    rows = len(plain["x"])
    model = Model(
        family=Family.of(state["_design"]),
        solver=state.get("solver"),
        x_units=Units(*plain["x_units"]),
        warp=FeatureWarp(list(plain["warped_columns"]), *plain["warp"]),
        transform=TargetTransform(*plain["transform"]) if plain["transform"] else None,
        y_units=Units(*plain["y_units"]),
        x=plain["x"],
        y=plain["y"],
        weights=np.ones(rows) if plain["weights"] is None else plain["weights"],
        position=np.arange(rows) if plain["position"] is None else plain["position"],
        groups=state["_groups"],
        settings=[Setting(int(s[0]), *s[1:5].tolist(), s[5:]) for s in plain["settings"]],  # type: ignore[call-arg]
        compression=Compression(
            list(plain["compressed_columns"]), *np.array(plain["compression"], float)
        ),
    )
    return state | {"_model": model}


def to_dict(kind: str, state: dict[str, Any]) -> dict[str, Any]:
    """Return flattened attributes as JSON values and arrays. The solver is left to the reader."""
    stored = {"format": FORMAT, "estimator": kind, "model": state["_model"]}
    stored |= {name.lstrip("_"): _json(name, state[name]) for name in _STORED[kind]}
    stored["evidence_by_depth_"] = [list(pair) for pair in state["evidence_by_depth_"].items()]
    for name in state.keys() & {"classes_", "feature_names_in_"}:
        stored[name] = _json(name, state[name].tolist())
    return stored


def from_dict(kind: str, stored: Mapping[str, Any]) -> dict[str, Any]:
    """Return the attributes of the estimator that `to_dict` described."""
    if not isinstance(stored, Mapping) or stored.get("estimator") != kind:
        raise Refusal(f"this is not what {kind}.to_dict() returns")
    if stored.get("format") not in range(1, FORMAT + 1):
        raise Refusal(f"the model has format {stored.get('format')!r}; upgrade to read it")
    try:
        state = {name: stored[name.lstrip("_")] for name in _STORED[kind]}
        state["_groups"] = np.array(state["_groups"], dtype=np.intp)
        state["evidence_by_depth_"] = dict(stored["evidence_by_depth_"])
        if kind == "NNGPClassifier":
            state["classes_"] = np.array(stored["classes_"])
        if "feature_names_in_" in stored:
            state["feature_names_in_"] = np.array(stored["feature_names_in_"], dtype=object)
        state = rebuild(state | {"_model": _arrays(stored["model"]), "_format": stored["format"]})
        _check(state)
    except (LookupError, TypeError, ValueError) as error:
        raise Refusal(f"the stored model is damaged ({type(error).__name__}: {error})") from error
    return state


def _json(name: str, value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _json(key, each) for key, each in value.items()}
    if isinstance(value, np.generic):
        value = value.item()
    if isinstance(value, str | int | float | None):
        return value
    if isinstance(value, list | tuple | set | range | np.ndarray) or hasattr(value, "to_list"):
        return [_json(name, each) for each in value]
    raise Refusal(f"{name} holds {value!r}, which is not plain data; pickle this model instead")


def _arrays(plain: Mapping[str, Any]) -> dict[str, Any]:
    """Return the model's arrays checked, whether they come as arrays or as lists."""
    checked = dict(plain)
    for name in ("x", "y", "x_units", "y_units", "warp", "weights", "settings", "position"):
        if plain[name] is not None:
            checked[name] = _checks.finite_array(name, plain[name])
    if plain["position"] is not None:
        checked["position"] = checked["position"].astype(np.intp)
    return checked


def _check(state: dict[str, Any]) -> None:
    model: Model = state["_model"]
    (rows, features), targets = model.x.shape, len(state.get("classes_", model.y_units.scale))
    sound = {
        "x": features == state["n_features_in_"] == len(model.groups),
        "groups": np.array_equal(np.unique(model.groups), range(len(set(model.groups)))),
        "y": model.y.shape == (rows, targets) and model.y_units.scale.shape == (targets,),
        "x_units": model.x_units.scale.shape == (features,),
        "warp": model.warp.bend.shape == (len(model.warp.columns),)
        and set(model.warp.columns) <= set(range(features))
        and bool(np.all(model.warp.span > 0) and np.all(model.warp.sd > 0)),
        "compression": model.compression.width.shape == (len(model.compression.columns),)
        and set(model.compression.columns) <= set(range(features))
        and bool(np.isfinite(model.compression[1:]).all() and np.all(model.compression.width > 0)),
        "transform": not model.transform or bool(np.isfinite(model.log_slopes).all()),
        "weights": model.weights.shape == (rows,) and model.weights.min() > 0,
        "position": model.position.min() >= 0 and model.position.max() < rows,
        "settings": {setting.scales.shape for setting in model.settings} == {(features,)},
    }
    for name in (name for name, holds in sound.items() if not holds):
        raise Refusal(f"{name} does not fit the rest")


def _from_first_format(state: dict[str, Any]) -> None:
    """Have a refit tune what it tuned then, when only `fixed` held a depth or a noise."""
    fixed = state.get("fixed") or ()
    for name, default in (("depth", 1), ("noise_variance", 0.01)):
        if name not in fixed and (state["tune"] or state[name] == default):
            state[name] = None
    if state.get("network") is not None or not isinstance(state.get("kernel", ""), str):
        state |= {"depth": None, "activation": "relu", "sigma_w": 1.0, "sigma_b": 0.5}  # unused
    if state.get("_model"):
        state["_model"] = state["_model"] | {"compressed_columns": [], "compression": [[]] * 3}
    inputs.allow_unrecorded_times(state)


def _from_first_release(state: dict[str, Any]) -> dict[str, Any]:
    values = state.pop("depth_"), state.pop("_activation"), *state.pop("_parameters")
    design = dict(zip(ARGUMENTS, (*values, None, "nngp"), strict=True))
    x, y, noise = state.pop("_x"), state.pop("_y"), state.pop("_noise_variance")
    groups = np.arange(x.shape[1])
    model = fitting.as_given(
        Family.of(design), state["solver"], noise, x, y, np.ones(len(x)), groups
    )
    model = replace(
        model,
        x_units=Units(state.pop("_x_offset"), state.pop("_x_scale")),
        y_units=Units(state.pop("_y_offset"), state.pop("_y_scale")),
        settings=[model.settings[0]._replace(signal_variance=state.pop("_signal_variance"))],
    )
    del state["_fitted"]
    return state | {"_model": model, "_design": design, "_time_columns": None, "_groups": groups}
