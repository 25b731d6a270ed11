"""What was pickled with a release opens in every later one, and gives the answers it gave then.

`python tests/core/test_stored.py` writes the file of the current version. Never rewrite an old one.
"""

import copy
import io
import pickle
import re
from pathlib import Path

import numpy as np
import pytest

import nngp_core
from nngp_core import (
    ACTIVATIONS,
    ConvNetwork,
    GaussianProcess,
    Network,
    PiecewiseLinear,
    SmoothActivation,
    layers,
)
from nngp_core.estimators import NetworkKernel, NNGPClassifier, NNGPRegressor
from nngp_core.kernels import RBF
from nngp_core.layers import Sequential
from nngp_core.solvers import Cholesky, ConjugateGradients
from nngp_core.tagi import GaussianNetwork, TAGIRegressor

FOLDER = Path(__file__).with_name("stored")
X = np.sin(np.arange(48.0) ** 2).reshape(12, 4)
Y, NEW = X[:, 0] * X[:, 1] + X[:, 2], X[:3] + 0.25


def models():
    own = PiecewiseLinear([-1, 2], [0, 1], 0.1, 0.5, name="own")
    for phi in (*ACTIVATIONS, own, SmoothActivation(np.arcsinh)):
        yield Network(2, phi, 1.3, 0.2)
    yield ConvNetwork(readout="average", filter_size=2)
    for kernel in (Network(2, own).kernel, Network().ntk, RBF(2.0)):
        yield (prior := GaussianProcess(kernel, 0.05, 2.0))
    for solver in (Cholesky(), ConjugateGradients(tolerance=1e-10)):
        yield prior.condition(X, Y, solver=solver)
    yield NNGPRegressor().fit(X, Y)
    yield NNGPRegressor(activation=own, tune=False, solver=Cholesky()).fit(X, X[:, :2])
    yield NNGPClassifier().fit(X, np.where(Y > 0, "high", "low"))
    yield Sequential(
        layers.Conv(stride=2, padding="circular"),
        layers.Residual(layers.LayerNorm(), layers.Attention()),
        layers.AveragePool(1),
        "gelu",
        layers.GlobalAveragePool(),
        layers.Flatten(),
        layers.Dense(),
    )
    yield Sequential(
        layers.Conv(padding=2, weight_rate=3.0, bias_rate=0.0),
        layers.Product([layers.Dense(), "silu"], [layers.Dense(bias_rate=1.0)]),
        layers.Concat([], [layers.Dropout(0.2)]),
        layers.Flatten(),
        layers.Dense(),
    )
    yield GaussianProcess(RBF() ** 2 / 3).condition(X, Y, solver=ConjugateGradients(loose=True))
    prior = GaussianProcess(2 * Network().kernel + RBF() * Network().ntk, 0.05, prior_mean=0.3)
    yield prior.condition(X, Y, noise_variance=np.linspace(0.01, 0.1, 12)).condition(-X, Y)
    yield NNGPRegressor(kernel="ntk").fit(X, np.exp(5 * Y), sample_weight=1 + np.arange(12))
    yield NetworkKernel(Network(2, "erf"))
    yield GaussianNetwork.from_prior(Network(), inputs=4, width=3, rng=0).update(X, Y)
    yield TAGIRegressor().fit(X, Y)


def answers(model):
    if isinstance(model, NNGPClassifier):
        return [model.predict_proba(NEW), model.predict(NEW) == "high", model.depth_]
    if isinstance(model, NNGPRegressor):
        return [*model.predict(NEW, return_std=True), model.log_evidence_, model.noise_variance_]
    if isinstance(model, TAGIRegressor):
        return model.predict(NEW, return_std=True)
    if isinstance(model, GaussianNetwork):
        return [model.predict(NEW).mean, model.update(NEW, Y[:3]).predict(NEW).variance]
    if isinstance(model, NetworkKernel):
        return [model(NEW), model.theta]
    if isinstance(model, Sequential):
        return [model.kernel(NEW[..., None]), model.ntk(NEW[..., None])]
    if isinstance(model, Network | ConvNetwork):
        x = NEW if isinstance(model, Network) else NEW.reshape(3, 2, 2, 1)
        tangent = [model.ntk(x)] if model.activation._has_ntk else []
        return [model.kernel(x), *tangent, model.activation(NEW)]
    return [model.mean(NEW), model.observed_variance(NEW), model.condition(NEW, Y[:3]).log_evidence]


@pytest.mark.parametrize("path", sorted(FOLDER.glob("*.pickle")), ids=lambda path: path.stem)
def test_stored_models_give_the_answers_they_gave(path):
    stored = pickle.loads(path.read_bytes())
    assert len(stored) >= 23
    for model, then in stored:
        for now, before in zip(answers(model), then, strict=True):
            np.testing.assert_allclose(now, before, rtol=1e-6, atol=1e-9, err_msg=repr(model))


@pytest.mark.parametrize("path", sorted(FOLDER.glob("results/*")), ids=lambda path: path.stem)
def test_stored_results_hold_what_they_held(path):
    def check(result, then):
        for name, before in then.items():
            now = getattr(result, name)
            if isinstance(before, dict):
                check(now, before)
            elif callable(now):
                np.testing.assert_allclose(now(NEW), before, rtol=1e-5)
            else:
                np.testing.assert_equal(now, before)

    stored = pickle.loads(path.read_bytes())
    assert len(stored) >= 13
    for result, then in stored:
        check(result, then)


def test_every_version_in_the_changelog_has_a_stored_sample():
    changelog = (Path(__file__).parents[2] / "CHANGELOG.md").read_text("utf-8")
    versions = re.findall(r"^## (\d\S*)", changelog, flags=re.MULTILINE)
    assert versions[0] == nngp_core.__version__
    assert set(versions) == {path.stem for path in FOLDER.glob("*.pickle")}


def test_a_pickle_names_no_inner_module_and_a_copy_is_equal():
    class Strict(pickle.Unpickler):
        def find_class(self, module, name):
            assert not module.startswith("nngp"), f"{module}.{name} is named by its file"
            return super().find_class(module, name)

    for model in models():
        for twin in Strict(io.BytesIO(pickle.dumps(model))).load(), copy.copy(model):
            assert type(twin) is type(model)
            for now, before in zip(answers(twin), answers(model), strict=True):
                np.testing.assert_allclose(now, before, rtol=1e-9, atol=1e-12)


if __name__ == "__main__":
    with (FOLDER / f"{nngp_core.__version__}.pickle").open("xb") as file:
        pickle.dump([(model, answers(model)) for model in models()], file, protocol=5)
