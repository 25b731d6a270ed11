"""The snippets of /generalisation."""

import textwrap

from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import snippets
from pages.generalisation import learning, spectrum
from pages.generalisation.lesson import EXAMPLES, FREQUENCY, KERNEL, WIDTH


def snippet(settings: Settings) -> str:
    """Return the snippet of the open view."""
    return _spectrum(settings) if settings.view == "spectrum" else _learning(settings)


def _spectrum(settings: Settings) -> str:
    points, width = spectrum.POINTS, settings[WIDTH]
    networks = spectrum.networks(settings.network, width)
    has_ntk = spectrum.tangent_eigenvalues(settings.network) is not None
    tangent = '\nprint("NTK", circle_spectrum(net.ntk)[k])' * has_ntk
    return f"""
import numpy as np
{snippets.imports(settings, "Network")}
from nngp_core.spectrum import circle, circle_spectrum

net, k = {snippets.network(settings)}, {settings[FREQUENCY]}
print("NNGP", circle_spectrum(net.kernel)[k]){tangent}

x = circle(np.linspace(0, 2 * np.pi, {points}, endpoint=False))
outputs = net.sample_finite(x, width={width}, networks={networks}, rng={settings[SEED]})
power = np.abs(np.fft.rfft(outputs)[:, k] / {points}) ** 2
print("real networks", power.mean(), "±", power.std(ddof=1) / np.sqrt(len(power)))
"""


def _learning(settings: Settings) -> str:
    task = learning.Task.of(settings)
    target = textwrap.fill(str(task.amplitudes.tolist()), 80, subsequent_indent=" " * 10)
    report = """print("predicted", predicted.test_error[0])
print("measured", measured.test_error[0], "±", measured.standard_error.test_error[0])"""
    if settings.view == "modes":
        report = f"""for k in {task.followed[:3]}:
    print("predicted share of wave", k, predicted.amplitudes[0, k] / target[k])
    error = measured.standard_error.amplitudes[0, k] / abs(target[k])
    print("measured", measured.amplitudes[0, k] / target[k], "±", error)"""
    return f"""
{snippets.imports(settings, "Network")}
from nngp_core.spectrum import circle_spectrum, learning_curve, sampled_learning_curve

kernel = {snippets.network(settings)}.{"ntk" if settings[KERNEL] == "ntk" else "kernel"}
# The amplitudes of cos(0θ), cos(1θ), and so on.
target = {target}
sizes, noise = [{settings[EXAMPLES]}, {task.sizes[-1]}], {task.noise}
predicted = learning_curve(circle_spectrum(kernel), target, sizes, noise**2)
measured = sampled_learning_curve(kernel, target, sizes, noise**2, {task.trials}, \
rng={task.seed})
{report}
"""
