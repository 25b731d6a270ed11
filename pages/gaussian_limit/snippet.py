"""The snippets of /gaussian-limit."""

from nngp_dashboard.figures.matplotlib_code import BY_HAND
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.scenes.stages import CURVES, X, nearest
from pages.gaussian_limit.lesson import STAGE, STAGE_NAMES
from pages.gaussian_limit.pairs import DOTS, MANY_DOTS, OTHER_PAIRS
from pages.gaussian_limit.width import LADDER

_DIAGONAL = """\
ends = [min(ax.dataLim.min), max(ax.dataLim.max)]
ax.plot(ends, ends, color=GUIDE, ls=":", lw=0.7)"""


def pairs_snippet(settings: Settings, pair: tuple[float, float], networks: int) -> Snippet:
    """Return Python that compares the moments of each stage at the two inputs."""
    code = f"""{_clouds(settings)}
clouds = [cloud(*stage) for stage in stages({list(pair)}, networks={networks}).values()]
for name, one in zip({STAGE_NAMES}, clouds):
    print(name, "covariance", one.covariance[0, 1])
    {snippets.measured("observed", "one.observed", "0, 1")}
"""
    return Snippet(code, [_scatter(f"clouds[{stage}]", MANY_DOTS) for stage in range(3)])


def curves_snippet(settings: Settings, pair: tuple[float, float], networks: int) -> Snippet:
    """Return Python that cuts one stage's curves at the two inputs, and tries other pairs."""
    inputs = sorted({x for other in OTHER_PAIRS for x in other})
    code = f"""{_clouds(settings)}
stage, x = "{settings[STAGE]}", {list(pair)}
here = cloud(*stages(x, networks={networks})[stage])
print("covariance", here.covariance[0, 1])
{snippets.measured("observed", "here.observed", "0, 1")}
print("mean", here.mean[0])
{snippets.measured("observed", "here.average", "0")}

grid = np.arange(-60, 61) / 20
curves = stages(grid, networks={CURVES})[stage][0]
cuts = curves[:, {[nearest(x) for x in pair]}]

inputs = {inputs}
values, mean, covariance = stages(inputs, networks={networks})[stage]
others = [
    cloud(values[:, two], mean[two], covariance[np.ix_(two, two)])
    for two in {[[inputs.index(x) for x in other] for other in OTHER_PAIRS]}
]
"""
    return Snippet(
        code,
        [
            {"* networks": "grid, curves.T", "their values*": f"x * {CURVES}, cuts.ravel()"},
            _scatter("here", DOTS - CURVES) | {"a curve's values": "*cuts.T"},
            *(_scatter(f"others[{index}]", DOTS) for index in range(len(OTHER_PAIRS))),
        ],
    )


def _clouds(settings: Settings) -> str:
    return f'''
net = {snippets.network(settings)}


def stages(x, networks):
    """Return each stage's values in real networks, and its mean and covariance in the limit."""
    layers = net.sample_layers(x, width={settings[WIDTH]}, networks=networks, rng={settings[SEED]})
    z, unit, zero = layers[:, -2], hidden_unit(net, x), np.zeros(len(x))
    return {{
        "preactivations": (z, zero, unit.preactivation_covariance),
        "activations": (net.activation(z), unit.mean, unit.covariance),
        "outputs": (layers[:, -1], zero, net.kernel(x)),
    }}


def cloud(values, mean, covariance):
    average, observed = sample_mean(values), sample_covariance(values)
    return SimpleNamespace(
        values=values, mean=mean, covariance=covariance, average=average, observed=observed
    )

'''


def _scatter(cloud: str, dots: int) -> dict[str, str]:
    return {
        "a network": f"*{cloud}.values[:{dots}].T",
        "predicted": f"*ellipse({cloud}.mean, {cloud}.covariance)",
        "observed": f"*ellipse({cloud}.average.value, {cloud}.observed.value)",
        BY_HAND: _DIAGONAL,
    }


def width_snippet(settings: Settings, networks: int) -> Snippet:
    """Return Python that measures the excess kurtosis of the output, at several widths."""
    code = f"""
net = {snippets.network(settings)}
x, width = [{settings[X]}], {settings[WIDTH]}
outputs = net.sample_finite(x, width, networks={networks}, rng={settings[SEED]})
print("predicted excess kurtosis", predicted_kurtosis(net, x, width)[0])
if outputs.any():
    kurtosis = sample_kurtosis(outputs)
    {snippets.measured("observed", "kurtosis", "0")}
limit, variance = net.kernel.diag(x)[0], sample_covariance(outputs)
print("variance of the limit", limit)
{snippets.measured("observed", "variance", "0, 0")}

f = np.sqrt(limit) * np.linspace(-4.5, 4.5, 121)
counts, edges = np.histogram(outputs, 2 * round(1.3 * len(outputs) ** (1 / 3)) + 1, f[[0, -1]])

networks, ladder = {LADDER}, []
for each, count in networks.items():
    try:
        found = measured_kurtosis(net, x, each, count, {settings[SEED]})
        ladder.append((each, found.value.item(), found.standard_error.item()))
    except Refusal:
        print(f"At width {{each}} every network has died.")
widths = np.array(list(networks))
"""
    histogram = {
        "* networks": "(edges[1:] + edges[:-1]) / 2, counts / len(outputs) / np.diff(edges)",
        "infinite width": "f, np.exp(-(f**2) / (2 * limit)) / np.sqrt(2 * np.pi * limit)",
    }
    law = {
        "*/ D": "widths, predicted_kurtosis(net, x, 1).round(20) / widths",
        "finite networks": "*np.transpose(ladder)",
    }
    return Snippet(code, [histogram, law])
