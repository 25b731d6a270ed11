"""The snippets of /generalisation."""

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.generalisation import learning, spectrum
from pages.generalisation.lesson import EXAMPLES, FREQUENCY, KERNEL, WIDTH


def snippet(settings: Settings) -> Snippet:
    """Return the snippet of the open view."""
    return {"spectrum": _spectrum, "modes": _modes}.get(settings.view, _curve)(settings)


def _spectrum(settings: Settings) -> Snippet:
    points, width = spectrum.POINTS, settings[WIDTH]
    networks = spectrum.networks(settings.network, width)
    has_ntk = spectrum.tangent_eigenvalues(settings.network) is not None
    tangent = '\nntk = circle_spectrum(net.ntk)[k]\nprint("NTK", ntk[chosen])' * has_ntk
    code = f"""
net, chosen = {snippets.network(settings)}, {settings[FREQUENCY]}
k = np.arange({FREQUENCY.stops[-1] + 1})
nngp = circle_spectrum(net.kernel)[k]
print("NNGP", nngp[chosen]){tangent}

degrees = np.linspace(0, 360, {points + 1})
x = circle(np.radians(degrees[:-1]))
outputs = net.sample_finite(x, width={width}, networks={networks}, rng={settings[SEED]})
power = sample_mean(np.abs(np.fft.rfft(outputs)[:, k] / {points}) ** 2)
{snippets.measured("real networks", "power", "chosen")}

sd = np.sqrt(net.kernel.diag(x[:1])[0])
every = {"np.r_[nngp, ntk]" if has_ntk else "nngp"}
floor = 1e-10 * (every.max() or 1)  # What is smaller is only marked, at the foot of the axis.
foot = np.full(len(k), np.r_[every[every > floor], every.max() or 1].min() / 10)
kept, small = power.value > floor, (nngp > 0) & (nngp <= floor)
"""
    functions = {
        "± 2 sd*": "[0, 360], [[2 * sd, -2 * sd]] * 2",
        "real networks": "degrees, np.c_[outputs, outputs[:, 0]][:5].T",
    }
    eigenvalues = {
        "NTK": "k[ntk > floor], ntk[ntk > floor]",
        "NNGP": "k[nngp > floor], nngp[nngp > floor]",
        "real networks": "k[kept], power.value[kept], power.standard_error[kept]",
        "0": "k[nngp == 0], foot[nngp == 0]",
        "smaller still": "k[small], foot[small]",
    }
    return Snippet(code, [functions, eigenvalues])


def _modes(settings: Settings) -> Snippet:
    task, most = learning.Task.of(settings), EXAMPLES.stops[-1]
    code = f"""{_learning(settings, task)}
waves = {task.followed}
shares = predicted.amplitudes[:, waves] / target[waves]
found = measured.amplitudes[:, waves] / target[waves]
errors = measured.standard_error.amplitudes[:, waves] / abs(target[waves])
for k, share, mean, error in zip(waves, shares[row], found[row], errors[row]):
    print(f"wave k={{k}}: predicted", share, "measured", mean, "±", error)


def wave(amplitudes, angles):
    return np.cos(np.outer(angles, np.arange(len(amplitudes)))) @ amplitudes


# One training set, and its fit.
rng, degrees = np.random.default_rng({task.seed}), np.linspace(0, 360, {spectrum.POINTS + 1})
angles, grid = rng.uniform(0, 2 * np.pi, {most})[:n], np.radians(degrees)
y = wave(target, angles) + rng.normal(0, noise, {most})[:n]
fit = GaussianProcess(kernel, noise**2).condition(circle(angles), y, solver=Cholesky(loose=True))
"""
    fit = {
        "examples": "np.degrees(angles), y",
        "target": "degrees, wave(target, grid)",
        "predicted average": "degrees, wave(predicted.amplitudes[row], grid)",
        "this fit*": "degrees, fit.mean(circle(grid))",
    }
    shares: Plot = {
        "predicted": tuple(f"sizes, shares[:, {index}]" for index in range(len(task.followed))),
        "measured": "sizes[marked].repeat(len(waves)), found[marked].ravel(), "
        "errors[marked].ravel()",
    }
    return Snippet(code, [fit, shares])


def _curve(settings: Settings) -> Snippet:
    code = f"""{_learning(settings, learning.Task.of(settings))}
theory, found, error = predicted.test_error, measured.test_error, measured.standard_error.test_error
print("predicted", theory[row])
print("measured", found[row], "±", error[row])
"""
    curve = {
        "predicted": "sizes, theory",
        "measured": "sizes[marked], found[marked], error[marked]",
    }
    ratio = {
        "within*": "sizes[[0, -1]], 0.85, 1.15",
        "predicted": "sizes[[0, -1]], [1, 1]",
        "measured": "sizes[marked], (found / theory)[marked], (error / theory)[marked]",
    }
    return Snippet(code, [curve, ratio])


def _learning(settings: Settings, task: learning.Task) -> str:
    return f"""
kernel = {snippets.network(settings)}.{"ntk" if settings[KERNEL] == "ntk" else "kernel"}
# The amplitudes of cos(0θ), cos(1θ), and so on.
{snippets.listed("target", task.amplitudes.tolist())}
{snippets.listed("sizes", task.sizes)}
n, noise = {settings[EXAMPLES]}, {task.noise}
row, target, sizes = sizes.index(n), np.array(target), np.array(sizes)
marked = np.log2(sizes) % 1 == 0

predicted = learning_curve(circle_spectrum(kernel), target, sizes, noise**2)
measured = sampled_learning_curve(kernel, target, sizes, noise**2, {task.trials}, \
rng={task.seed})"""
