import math

import numpy as np
import pytest
from scipy.special import logsumexp, softmax

from nngp_core import ConvNetwork, GaussianProcess, Network, Refusal, progress
from nngp_core.bayes import DisagreementWarning, finite_posterior, sampling
from nngp_core.bayes.model import Model
from nngp_core.bayes.unit_moves import replace_units

X, Y, NEW = np.array([-1.5, -0.4, 0.5, 1.6]), np.array([0.6, -0.3, 0.2, 0.9]), [-2.0, 0.1, 0.5]
QUICK = {"runs": 4, "particles": 16, "sweeps": 1}


def by_importance(network, x, y, new, noise, width, count=30_000):
    """Return the log evidence, means and variances, and their errors, from whole prior networks."""
    draws = network.sample_finite(np.concatenate([x, new]), width, count, rng=1)
    log_weights = -np.sum((draws[:, : len(y)] - y) ** 2 / noise + math.log(math.tau * noise), 1) / 2
    weights, outputs = softmax(log_weights), draws[:, len(y) :]
    terms = np.hstack([outputs, (outputs - weights @ outputs) ** 2])
    errors = np.sqrt(weights**2 @ (terms - weights @ terms) ** 2)
    log_evidence = logsumexp(log_weights) - math.log(count)
    return np.r_[log_evidence, weights @ terms], np.r_[np.linalg.norm(weights), errors]


def estimates(post, new):
    at = post.predict(new)
    errors = np.r_[post.log_evidence_error, at.mean_error, at.variance_error]
    return np.r_[post.log_evidence, at.mean, at.variance], errors


@pytest.mark.parametrize(
    ("depth", "activation", "width", "features"),
    [(1, "relu", 1, 1), (1, "tanh", 3, 2), (2, "relu", 2, 2), (3, "hard_tanh", 2, 1)],
)
def test_it_agrees_with_importance_sampling(depth, activation, width, features):
    network = Network(depth, activation, 1.4, 0.6)
    x, new = (np.column_stack([v, np.cos(v)])[:, :features] for v in (X, NEW))
    found, errors = estimates(
        finite_posterior(network, x, Y, 0.2, width, 0, runs=16, sweeps=2), new
    )
    expected, their_errors = by_importance(network, x, Y, new, 0.2, width)
    assert np.all(np.abs(found - expected) < 4 * np.hypot(errors, their_errors))
    assert errors.max() < 0.06


def test_standard_errors_are_the_scatter_over_seeds():
    effort = {"runs": 8, "particles": 16, "sweeps": 1}
    posts = [finite_posterior(Network(), X, Y, 0.3, 4, seed, **effort) for seed in range(24)]
    values, errors = zip(*(estimates(post, NEW) for post in posts), strict=True)
    ratio = np.std(values, axis=0, ddof=1) / np.sqrt(np.mean(np.square(errors), axis=0))
    assert 0.75 < ratio.mean() < 1.3


def test_a_wide_network_has_the_posterior_of_its_process():
    post = finite_posterior(Network(), X, Y, 0.1, 1024, 0, signal_variance=2.0, **QUICK)
    process = GaussianProcess(Network().kernel, 0.1, 2.0).condition(X, Y)
    np.testing.assert_allclose(post.mean(NEW), process.mean(NEW), atol=0.02)
    np.testing.assert_allclose(post.observed_variance(NEW), process.observed_variance(NEW), 0.03)
    assert post.log_evidence == pytest.approx(process.log_evidence, abs=0.05)


@pytest.mark.parametrize("name", ["relu", "sin"])
def test_samples_are_networks_with_the_posteriors_moments(name):
    network, count = Network(2, name), 2000
    post = finite_posterior(network, X, Y, 0.5, 3, 0, **QUICK)
    draws, variance = post.sample(NEW, count, rng=1), post.variance(NEW)
    assert np.all(np.abs(draws.mean(0) - post.mean(NEW)) < 4 * np.sqrt(variance / count))
    np.testing.assert_allclose(draws.var(0), variance, rtol=0.25)
    units = np.reshape(NEW, (-1, 1))
    for weights, biases in post.sample_parameters(count, rng=1):
        units = network.activation(z := units @ weights + biases[:, None])
    np.testing.assert_allclose(z[..., 0], draws, atol=1e-12)


def test_updated_factors_equal_new_ones():
    rng, model = np.random.default_rng(0), Model(Network(), 9, X[:, None], Y, 1e-3, 1.0)
    units, proposed = np.abs(rng.normal(size=(2, 70, 9, 4)))
    factor, before = model.factorise(units), units.copy()
    tolerance = rng.exponential(size=(70, 9))
    taken = replace_units(factor, units, proposed, model.weight_variance, tolerance)
    assert 0.2 < taken.mean() < 0.9
    assert np.array_equal(units, np.where(taken[..., None], proposed, before))
    np.testing.assert_allclose(factor, model.factorise(units), atol=1e-9)


def test_a_seed_fixes_the_result():
    first, again, other = (finite_posterior(Network(), X, Y, 0.3, 4, s, **QUICK) for s in (0, 0, 1))
    assert first.log_evidence == again.log_evidence != other.log_evidence
    assert np.array_equal(first.sample(NEW, 2, rng=0), again.sample(NEW, 2, rng=0))


def test_progress_rises_to_one_and_a_watcher_can_abandon():
    seen = []
    with progress.watch(lambda fraction, label: seen.append(fraction)):
        finite_posterior(Network(2), X, Y, 0.3, 4, 0, **QUICK)
    assert np.all(np.diff(seen) > -1e-12)
    assert seen[-1] == pytest.approx(1)

    def impatient(fraction, label):
        if fraction > 0.1:
            raise TimeoutError(label)

    with pytest.raises(TimeoutError, match="Sampling networks"), progress.watch(impatient):
        finite_posterior(Network(), X, Y, 0.3, 4, 0, runs=2000)


def test_runs_that_disagree_say_so():
    x = np.linspace(-2, 2, 12)
    with pytest.warns(DisagreementWarning, match="raise sweeps or particles"):
        post = finite_posterior(Network(), x, np.sin(3 * x), 1e-3, 6, 0, runs=8, particles=2)
    assert not post.runs_agree


def test_by_default_runs_that_disagree_are_repeated_and_in_the_end_refused(monkeypatch):
    x, hard = np.linspace(-2, 2, 12), {"noise_variance": 3e-3, "width": 4, "rng": 0, "runs": 8}
    with pytest.warns(DisagreementWarning):
        finite_posterior(Network(), x, np.sin(3 * x), **hard, loose=True)
    assert finite_posterior(Network(), x, np.sin(3 * x), **hard).runs_agree
    monkeypatch.setattr(sampling, "_MORE_SWEEPS", [1])
    with pytest.raises(Refusal, match=r"the runs disagree.*loose=True"):
        finite_posterior(Network(), x, np.sin(3 * x), **hard)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"width": 10**7}, r"would take at least [\d,.]+ s, and the limit is 600 s"),
        ({"width": 0}, "width must be at least 1"),
        ({"runs": 1}, "runs must be at least 2"),
        ({"noise_variance": 0.0}, "noise_variance must exceed"),
        ({"y": Y[:3]}, "y has 3 values but x has 4 rows"),
        ({"y": np.ones((4, 2))}, "one output"),
        ({"x": [0, 1, np.nan, 2]}, r"x\[2\] is NaN"),
    ],
)
def test_refusals_name_the_cause(change, message):
    with pytest.raises(Refusal, match=message):
        finite_posterior(**{"network": Network(), "x": X, "y": Y} | change)


def test_other_networks_and_other_features_are_refused():
    with pytest.raises((TypeError, Refusal), match="fully connected"):
        finite_posterior(ConvNetwork(), X, Y)
    with pytest.raises(Refusal, match="x has 2 features but the training inputs have 1"):
        finite_posterior(Network(), X, Y, 0.5, **QUICK, rng=0).mean(np.ones((3, 2)))
