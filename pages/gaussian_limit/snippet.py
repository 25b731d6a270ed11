"""The snippets of /gaussian-limit."""

from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.scenes.stages import X


def pairs_snippet(
    settings: Settings, pair: tuple[float, float], networks: int, stages: tuple[str, ...]
) -> str:
    """Return Python that prints these stages' moments at the two inputs."""
    sides = {
        "preactivations": "z, 0.0, unit.preactivation_covariance",
        "activations": "net.activation(z), unit.mean[0], unit.covariance",
        "outputs": "f, 0.0, net.kernel(x)",
    }
    rows = "".join(f'\n    ("{stage}", {sides[stage]}),' for stage in stages)
    return f"""
{snippets.imports(settings, "Network")}
from nngp_core.experiments import hidden_unit, sample_covariance, sample_mean

net = {snippets.network(settings)}
x = {list(pair)}
layers = net.sample_layers(x, width={settings[WIDTH]}, networks={networks}, rng={settings[SEED]})
z, f, unit = layers[:, -2], layers[:, -1], hidden_unit(net, x)
for stage, values, mean, covariance in [{rows}
]:
    observed, average = sample_covariance(values), sample_mean(values)
    print(stage, "covariance", covariance[0, 1])
    {snippets.measured("observed", "observed", "0, 1")}
    print(stage, "mean", mean)
    {snippets.measured("observed", "average", "0")}
"""


def width_snippet(settings: Settings, networks: int) -> str:
    """Return Python that prints the excess kurtosis of the output, predicted and observed."""
    return f"""
{snippets.imports(settings, "Network")}
from nngp_core.experiments import predicted_kurtosis, sample_covariance, sample_kurtosis

net = {snippets.network(settings)}
x, width = [{settings[X]}], {settings[WIDTH]}
outputs = net.sample_finite(x, width, networks={networks}, rng={settings[SEED]})
print("predicted excess kurtosis", predicted_kurtosis(net, x, width)[0])
if outputs.any():
    kurtosis = sample_kurtosis(outputs)
    {snippets.measured("observed", "kurtosis", "0")}
variance = sample_covariance(outputs)
print("variance of the limit", net.kernel.diag(x)[0])
{snippets.measured("observed", "variance", "0, 0")}
"""
