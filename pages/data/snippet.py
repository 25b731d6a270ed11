"""The snippets of /data."""

from pprint import pformat

from nngp_tables.bundled import Example
from nngp_tables.learning import Problem


def snippet(example: Example, problem: Problem, split: tuple[int, int] | None) -> str:
    """Return Python that fits the same NNGP to a bundled table.

    `split` is the seed and the number of held-out rows; without it, every row is learnt from.
    """
    estimator = "NNGPClassifier" if problem.has_classes else "NNGPRegressor"
    options = "".join(f", {name}={value}" for name, value in example.options.items())
    features = pformat([column.name for column in problem.columns], width=88, compact=True)
    loading = f"""
import numpy as np
from sklearn.datasets import {example.loader}
from nngp_core.estimators import {estimator}

data = {example.loader}(as_frame=True{options})
features = {features}
x, y = data.data[features].to_numpy(), data.target.to_numpy()
"""
    noise = "" if problem.has_classes else 'print("noise σ_n", np.sqrt(nngp.noise_variance_))\n'
    tuned = f"""\
print("depth", nngp.depth_)
print("σ_ω", nngp.sigma_w_)
print("σ_β", nngp.sigma_b_)
{noise}relevance = dict(zip(features, nngp.feature_relevance_))"""
    if split is None:
        return f"""{loading}
nngp = {estimator}().fit(x, y)
{"probabilities" if problem.has_classes else "mean, sd"} = nngp.leave_one_out()
print("training rows", len(y))
{tuned}
"""
    seed, held_out = split
    score = (
        'print("accuracy", np.mean(predicted == y[test]))'
        if problem.has_classes
        else 'print("RMSE", np.sqrt(np.mean((predicted - y[test]) ** 2)))'
    )
    return f"""{loading}\
rows = np.random.default_rng({seed}).permutation(len(y))
train, test = np.sort(rows[:-{held_out}]), rows[-{held_out}:]

nngp = {estimator}().fit(x[train], y[train])
predicted = nngp.predict(x[test])
print("training rows", len(train))
{tuned}
{score}
"""
