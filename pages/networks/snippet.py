"""The snippets of /networks."""

from nngp_dashboard.figures.matplotlib_code import BY_HAND
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from nngp_dashboard.scenes.stages import CURVES
from pages.networks.diagram import DRAWN

_DIAGRAM = f"""\
# The fuller a unit, the larger its |h|. A layer shows its first {DRAWN} at most.
shown = np.abs(h[:, :{DRAWN}, at])
rows = (shown.shape[1] - 1) / 2 - np.arange(shown.shape[1])
for layer, (left, right) in enumerate(pairwise([[0], *[rows] * net.depth, [0]])):
    ends = np.reshape(np.meshgrid(left, right), (2, -1))
    ax.plot([layer, layer + 1], ends, color=GUIDE, lw=0.5, zorder=0)
for layer, sizes in enumerate(shown, 1):
    ax.scatter([layer] * len(rows), rows, 250, "white", edgecolors=EXPERIMENT)
    ax.scatter([layer] * len(rows), rows, 250, EXPERIMENT, alpha=sizes / (sizes.max() or 1))
for place, name in [(0, "x"), (net.depth + 1, "f")]:
    ax.text(place, 0, name, ha="center", va="center", bbox=dict(boxstyle="circle", fc="white"))"""


def snippet(settings: Settings, at: int) -> Snippet:
    """Return Python that draws the same networks and prints their numbers at the input x[at]."""
    given = f"""
net = {snippets.network(settings)}
x, at = np.arange(-60, 61) / 20, {at}"""
    return (_one if settings.view == "one" else _many)(settings, given)


def _one(settings: Settings, given: str) -> Snippet:
    squares = f"squares = sample_mean(h[-1, :, at] ** 2)\n{snippets.measured('mean h²', 'squares')}"
    code = f"""{given}
units = sample_units(net, x, width={settings[WIDTH]}, rng={settings[SEED]})
h = net.activation(units.preactivations)  # by layer, unit and input
print("output", units.output[at])
{squares if settings[WIDTH] > 1 else 'print("h²", h[-1, 0, at] ** 2)'}
limit = hidden_unit(net, [x[at]])
print("at infinite width", limit.covariance[0, 0] + limit.mean[0] ** 2)
"""
    units = {"unit": f"x, h[-1, :{DRAWN}].T", "at the input": f"[x[at]], [h[-1, :{DRAWN}, at]]"}
    output = {"output": "x, units.output", "at the input": "x[at], units.output[at]"}
    return Snippet(code, [{BY_HAND: _DIAGRAM}, units, output])


def _many(settings: Settings, given: str) -> Snippet:
    code = f"""{given}
layers = net.sample_layers(x, width={settings[WIDTH]}, networks={CURVES}, rng={settings[SEED]})
z, outputs, variance = layers[:, -2], layers[:, -1], net.kernel.diag(x)
mean, covariance = sample_mean(outputs), sample_covariance(outputs)
print("predicted variance", variance[at])
{snippets.measured("observed variance", "covariance", "at, at")}
{snippets.measured("mean", "mean", "at")}
"""
    outputs = {"limit*": "x, -2 * variance**0.5, 2 * variance**0.5", "*": "x, outputs.T"}
    return Snippet(code, [{"*": "x, z.T"}, {"*": "x, net.activation(z).T"}, outputs])
