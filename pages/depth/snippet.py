"""The snippets of /depth."""

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.images.inputs import standardised
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import NOISE, SEED, WIDTH, Settings
from nngp_dashboard.scenes import snippets
from pages.depth import accuracy_map, phases
from pages.depth.accuracy_map import ANGLES, TESTING, TRAINING, ByAngle, percent_right
from pages.depth.figures import Plane, centres
from pages.depth.layers import INPUTS, NETWORKS, followed, on_circle
from pages.depth.lesson import WHOLE

_ON_PLANE = {
    "critical line": "[critical(sigma) for sigma in sigmas], sigmas**2",
    "He init": "2, 0",
    "chosen": "net.sigma_w**2, net.sigma_b**2",
}
_SHOWN = '''
def shown(logs):
    """Return the values, as far as a log axis can show them."""
    return np.exp(np.where(abs(logs) < 600, logs, np.nan))

'''


def layers_snippet(settings: Settings) -> Snippet:
    """Return the snippet of any view that follows the layers."""
    views = {"layers": _layers, "gradients": _gradients, "flattening": _flattening}
    work, plots = views[settings.view](settings)
    plane = _plane(settings)
    code = f"""{_verdict(settings, *plane.chi.shape)}
chi = stability.chi_1(net.activation, np.sqrt(weights), np.sqrt(biases)[:, None])

{work}"""
    diagram = _ON_PLANE | {"ln χ₁": "weights, biases, np.log(chi.clip(1e-9, 1e9))"}
    return Snippet(code, [diagram, *plots])


def _layers(settings: Settings) -> tuple[str, list[Plot]]:
    last = followed(settings.network).depth
    net = "net" if last == settings.network.depth else f"replace(net, depth={last})"
    code = f"""{_SHOWN}
x = {INPUTS}  # an input, its near twin, and an unrelated one
exact = stability.propagate(net, x)
real = stability.propagate_finite({net}, x, {_sizes(settings)})
observed = sample_mean(real.correlation[:, -1, 0, 2])
print("predicted", exact.correlation[{last}, 0, 2])
{snippets.measured("observed", "observed")}
"""
    variance = {
        "infinite width": "shown(exact.log_variance[:, 0])",
        "width *": "shown(real.log_variance[..., 0]).T",
    }
    correlation = {
        "real pair": "np.hstack(real.correlation[:, :, 0, 1:])",
        "near twins": "exact.correlation[:, 0, 1]",
        "unrelated inputs": "exact.correlation[:, 0, 2]",
    }
    return code, [variance, correlation]


def _gradients(settings: Settings) -> tuple[str, list[Plot]]:
    real = f"""\
real = stability.backpropagate_finite(net, x, {_sizes(settings)}).log_squared_norm[..., 0]
observed = sample_mean(np.exp(real[:, 0] / net.depth))
{snippets.measured("observed", "observed")}"""
    code = f"""{_SHOWN}
x = {INPUTS[:1]}
exact = stability.backpropagate(net, x).log_squared_norm[:, 0]
print("mean factor per layer", np.exp(exact[0] / net.depth))
{real if followed(settings.network) == settings.network else ""}
"""
    return code, [{"infinite width": "shown(exact)", "width *": "shown(real).T"}]


def _flattening(settings: Settings) -> tuple[str, list[Plot]]:
    code = f"""
{snippets.quoted(on_circle)}

degrees = np.linspace(0, 180, 46)
correlations = 1 - stability.propagate(net, on_circle(np.radians(degrees))).gap[:, 0]
print("opposite inputs", correlations[-1, -1])
layers = np.unique(np.linspace(0, net.depth, 101).round().astype(int))
"""
    depths = (max(1, round(settings.network.depth / share)) for share in (25, 5, 1))
    curves = {f"L = {depth}": f"degrees, correlations[{depth}]" for depth in depths}
    inputs = {"inputs": "degrees, np.cos(np.radians(degrees))"}
    return code, [inputs | curves, {"*": "degrees, layers, correlations[layers]"}]


def digits_snippet(settings: Settings) -> Snippet:
    """Return Python that measures the accuracy of the chosen network, and all over the plane."""
    code = f"""{_verdict(settings, accuracy_map.ROWS, accuracy_map.COLUMNS)}
TRAINING, TESTING, ANGLES, noise = {TRAINING}, {TESTING}, {ANGLES}, {settings[NOISE]}


{snippets.quoted(standardised, percent_right, on_circle, ByAngle)}

images, labels = load_digits(return_X_y=True)
chosen = np.random.default_rng({settings[SEED]}).permutation(len(images))[: TRAINING + TESTING]
x, labels = standardised(images)[chosen], labels[chosen]
percent = percent_right(net.kernel, noise, x, labels)
error = scores.accuracy(np.arange(TESTING) < round(percent * TESTING / 100))[1]
print("accuracy in percent", round(percent, 1), "±", 100 * error)

cosines = x @ x[:TRAINING].T / x.shape[1]
angles = np.arccos(np.where(cosines > 1 - 1e-12, 1.0, cosines))


def row(sigma_b):
    cells = (replace(net, sigma_w=math.sqrt(weight), sigma_b=sigma_b) for weight in weights)
    numbers = np.arange(len(x), dtype=float)
    return [percent_right(ByAngle(cell, angles), noise, numbers, labels) for cell in cells]


accuracies, across = [row(math.sqrt(bias)) for bias in biases], row(net.sigma_b)
"""
    cut = {"": "weights, across", "at *": "weights, across", "chosen": "net.sigma_w**2, percent"}
    return Snippet(code, [_ON_PLANE | {"accuracy": "weights, biases, accuracies"}, cut])


def _sizes(settings: Settings) -> str:
    return f"{settings[WIDTH]}, networks={NETWORKS}, rng={settings[SEED]}"


def _plane(settings: Settings) -> Plane:
    return phases.plane(settings.network, whole=settings[WHOLE])


def _verdict(settings: Settings, rows: int, columns: int) -> str:
    right, top = _plane(settings).corner
    return f'''
{snippets.quoted(centres)}

def critical(sigma_b):
    """Return σ_ω² on the critical line, where there is one."""
    try:
        return stability.critical_sigma_w(net.activation, sigma_b) ** 2
    except Refusal:
        return np.nan


net = {snippets.network(settings)}
limit = stability.fixed_point(net)
print("chi_1", limit.chi_1)
print("critical sigma_w²", critical(net.sigma_b))
print("depth scale", limit.correlation_depth)

# The plane of σ_ω² and σ_β².
weights, biases = centres({right}, {columns}), centres({top}, {rows})
sigmas = np.linspace(0, np.sqrt({top}), 31)'''
