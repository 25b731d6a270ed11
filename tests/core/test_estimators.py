"""What both estimators promise to scikit-learn and to those who store them."""

import pickle
import pickletools

import numpy as np
import pytest
from sklearn.exceptions import NotFittedError
from sklearn.model_selection import GridSearchCV
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler
from sklearn.utils.estimator_checks import parametrize_with_checks

from nngp_core import progress
from nngp_core.estimators import NNGPClassifier, NNGPRegressor
from nngp_core.solvers import ConjugateGradients, ConvergenceWarning

X = np.random.default_rng(0).normal(size=(60, 2))
Y = (X[:, 0] * X[:, 1] > 0).astype(int)

both = pytest.mark.parametrize("estimator", [NNGPRegressor, NNGPClassifier])


def output(model):
    if isinstance(model, NNGPClassifier):
        return model.predict_proba(X + 0.1)
    return np.array(model.predict(X + 0.1, return_std=True))


@parametrize_with_checks(
    # Comparing depths would only multiply the time that these hundreds of fits take.
    [
        estimator(**options)
        for estimator in (NNGPRegressor, NNGPClassifier)
        for options in ({"fixed": ("depth",)}, {"tune": False})
    ]
)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@both
def test_a_grid_search_over_a_pipeline_prefers_the_non_linear_network(estimator):
    pipeline = make_pipeline(StandardScaler(), estimator(tune=False))
    name = f"{estimator.__name__.lower()}__activation"
    search = GridSearchCV(pipeline, {name: ["linear", "relu"]}, cv=3).fit(X, Y)
    assert search.best_params_ == {name: "relu"}


@both
def test_a_pickle_holds_the_data_and_a_few_numbers(estimator):
    model = estimator().fit(X, Y)
    stored = pickle.dumps(model)
    assert len(stored) < 2 * X.nbytes + 2000
    words = {word for _, word, _ in pickletools.genops(stored) if isinstance(word, str)}
    assert {word for word in words if "nngp_" in word} == {
        f"nngp_core.estimators:{estimator.__name__}"
    }
    assert np.array_equal(output(pickle.loads(stored)), output(model))


@both
def test_a_fitted_model_is_not_changed_by_later_changes_to_its_data_or_arguments(estimator):
    x, y = X.copy(), Y.astype(float)
    model = estimator(tune=False).fit(x, y)
    before = output(model)
    x[:], y[:] = 0, 0
    model.set_params(activation="tanh", depth=5, noise_variance=1.0)
    assert np.array_equal(output(pickle.loads(pickle.dumps(model))), before)


def test_the_solver_is_used_and_gives_the_same_answer():
    iterative = NNGPRegressor(tune=False, solver=ConjugateGradients()).fit(X, Y)
    assert output(iterative) == pytest.approx(output(NNGPRegressor(tune=False).fit(X, Y)), abs=1e-4)
    hurried = ConjugateGradients(max_iterations=1, preconditioner_rank=0, loose=True)
    with pytest.warns(ConvergenceWarning):
        NNGPRegressor(tune=False, solver=hurried).fit(X, Y)


@both
@pytest.mark.parametrize("tune", [True, False])
@pytest.mark.parametrize(
    "bad",
    [
        {"depth": 0},
        {"depth": 1.5},
        {"activation": "rule"},
        {"sigma_w": -1},
        {"sigma_b": np.nan},
        {"noise_variance": -0.1},
        {"tune": "no"},
        {"solver": "cholesky"},
    ],
)
def test_a_bad_argument_is_named_before_any_work(estimator, tune, bad):
    with (
        progress.watch(lambda *_: pytest.fail("work began")),
        pytest.raises((ValueError, TypeError), match=next(iter(bad))),
    ):
        estimator(**{"tune": tune, **bad}).fit(X, Y)


@both
def test_a_fit_reports_progress_from_start_to_end(estimator):
    seen = []
    with progress.watch(lambda *report: seen.append(report)):
        estimator().fit(X, Y)
    fractions, labels = zip(*seen, strict=True)
    assert np.diff(fractions).min() >= -1e-12
    assert (fractions[0], fractions[-1]) == pytest.approx((0, 1))
    assert {"Tuning", "Fitting"} <= set(labels)


@both
def test_an_abandoned_fit_leaves_no_half_fitted_model(estimator):
    def stop(fraction, _):
        if fraction > 0.3:
            raise KeyboardInterrupt

    model = estimator(tune=False).fit(X, Y).set_params(tune=True)
    with progress.watch(stop), pytest.raises(KeyboardInterrupt):
        model.fit(2 * X, Y)
    for use in (lambda: model.predict(X), model.leave_one_out):
        with pytest.raises(NotFittedError):
            use()
