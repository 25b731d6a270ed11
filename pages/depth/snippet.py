"""The snippets of /depth."""

from nngp_dashboard.page.settings import NOISE, SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.depth import phases
from pages.depth.accuracy_map import TESTING, TRAINING
from pages.depth.layers import INPUTS, NETWORKS, followed


def layers_snippet(settings: Settings) -> str:
    """Return Python that prints the numbers of any view that follows the layers."""
    if settings.view == "flattening":
        return f"""{_verdict(settings)}
print("opposite inputs", net.correlation([1.0], [-1.0]).item())"""
    if settings.view == "gradients":
        return _gradients(settings)
    last = followed(settings.network).depth
    shorter = "" if last == settings.network.depth else f"\nnet = replace(net, depth={last})"
    return f"""{"from dataclasses import replace" if shorter else ""}
from nngp_core.experiments import sample_mean{_verdict(settings)}{shorter}
x = {INPUTS}
real = stability.propagate_finite(net, x, {settings[WIDTH]}, networks={NETWORKS}, \
rng={settings[SEED]})
observed = sample_mean(real.correlation[:, -1, 0, 2])
print("predicted", stability.propagate(net, x).correlation[-1, 0, 2])
{snippets.measured("observed", "observed")}
"""


def _gradients(settings: Settings) -> str:
    real = f"""
real = stability.backpropagate_finite(net, x, {settings[WIDTH]}, networks={NETWORKS}, \
rng={settings[SEED]})
observed = sample_mean(np.exp(real.log_squared_norm[:, 0, 0] / net.depth))
{snippets.measured("observed", "observed")}"""
    return f"""
import numpy as np
from nngp_core.experiments import sample_mean{_verdict(settings)}
x = {INPUTS[:1]}
exact = stability.backpropagate(net, x)
print("mean factor per layer", np.exp(exact.log_squared_norm[0, 0] / net.depth))\
{real if followed(settings.network) == settings.network else ""}
"""


def digits_snippet(settings: Settings) -> str:
    """Return Python that prints the verdict on the chosen network, and its accuracy."""
    return f"""
import numpy as np
from nngp_core.solvers import Cholesky
from sklearn.datasets import load_digits{_verdict(settings, "GaussianProcess", "scores")}
x, labels = load_digits(return_X_y=True)
x = (x - x.mean(axis=1, keepdims=True)) / x.std(axis=1, keepdims=True)
order = np.random.default_rng({settings[SEED]}).permutation(len(x))
train, test = order[:{TRAINING}], order[{TRAINING}:{TRAINING + TESTING}]

gp = GaussianProcess(net.kernel, noise_variance={settings[NOISE]}**2)
solver = Cholesky(loose=True)  # Far from the critical line the kernel is singular.
outputs = gp.condition(x[train], np.eye(10)[labels[train]] - 0.1, solver=solver).mean(x[test])
share, error = scores.accuracy(outputs.argmax(axis=1) == labels[test])
print("accuracy in percent", round(100 * share, 1), "±", 100 * error)
"""


def _verdict(settings: Settings, *names: str) -> str:
    critical = """
print("critical sigma_w²", stability.critical_sigma_w(net.activation, net.sigma_b) ** 2)"""
    exists = phases.critical_variance(settings.activation, settings.network.sigma_b)
    return f"""
{snippets.imports(settings, "Network", "stability", *names)}

net = {snippets.network(settings)}
limit = stability.fixed_point(net)
print("chi_1", limit.chi_1){critical if exists else ""}
print("depth scale", limit.correlation_depth)
"""
