"""Measure finite networks at a ladder of widths, and picture how their kernels reach the limit."""

from collections.abc import Callable, Mapping
from typing import TypeVar

from nngp_core import Network, Refusal, progress
from nngp_core.experiments import KernelErrors, kernel_errors
from nngp_dashboard.figures import convergence as draw
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.page.scene import Reading, Scene, Snippet
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.scenes import ensemble, snippets
from nngp_dashboard.work.cache import cached

T = TypeVar("T")

INPUTS = [-2.0, 0.5, 1.5]
NETWORKS = {1: 256, 4: 256, 16: 128, 64: 96, 256: 48, 1024: 24}
QUOTED = (64, 1024)
# Backpropagation makes a unit this many times dearer than in a forward pass on one input.
_COST = 30


def climb(
    depth: int, networks: Mapping[int, int], cost: int, measure: Callable[[int, int], T]
) -> dict[int, T]:
    """Return `measure(width, count)` for each width and its count in `networks`, as one job."""
    costs = [width * count for width, count in networks.items()]
    with ensemble.drawing(cost * depth * sum(costs)):
        return {width: measure(width, networks[width]) for width in progress.steps(networks, costs)}


def scene(settings: Settings) -> Scene:
    """Return the view of the kernels' error by width, which two pages show."""
    network, seed = settings.network, settings[SEED]
    figure, readings = error_figure(network, seed), error_readings(network, seed)
    return Scene([figure], readings, snippet=error_snippet(settings))


def error_figure(network: Network, seed: int) -> Figure:
    """Picture the error of finite networks' own kernel and NTK against width, on log axes."""
    errors = _errors(network, seed)
    kernel, ntk = [e.kernel for e in errors.values()], [e.ntk for e in errors.values()]
    if max(error.value for error in (*kernel, *ntk)) < 1e-12:
        raise Refusal("these networks have the kernels of the limit exactly, at every width")
    return draw.errors(list(errors), kernel, ntk)


def error_readings(network: Network, seed: int) -> list[Reading]:
    """Return both errors at two widths, between which they should fall to a quarter."""
    narrow, wide = (_errors(network, seed)[width] for width in QUOTED)
    return [
        ensemble.reading(f"kernel at width {QUOTED[0]:,}", narrow.kernel),
        ensemble.reading(f"at {QUOTED[1]:,}", wide.kernel),
        ensemble.reading(f"NTK at {QUOTED[0]:,}", narrow.ntk),
        ensemble.reading(f"at {QUOTED[1]:,}", wide.ntk),
    ]


@cached(64)
def _errors(network: Network, seed: int) -> dict[int, KernelErrors]:
    def measure(width: int, networks: int) -> KernelErrors:
        return kernel_errors(network, INPUTS, width, networks, seed)

    return climb(network.depth, NETWORKS, _COST, measure)


def error_snippet(settings: Settings) -> Snippet:
    """Return Python that measures both errors at each width."""
    code = f"""
net = {snippets.network(settings)}
networks = {NETWORKS}  # by width
errors = {{
    width: kernel_errors(net, {INPUTS}, width, count, rng={settings[SEED]})
    for width, count in networks.items()
}}
for width in {QUOTED}:
    print(f"At width {{width}}:")
    {snippets.measured("kernel", "errors[width].kernel")}
    {snippets.measured("NTK", "errors[width].ntk")}

widths = np.array(list(errors))
kernel = np.array([(e.kernel.value, e.kernel.standard_error) for e in errors.values()]).T
ntk = np.array([(e.ntk.value, e.ntk.standard_error) for e in errors.values()]).T
height = np.mean((kernel[0] * np.sqrt(widths))[-3:])
"""
    plot = {
        "slope*": "widths, height / np.sqrt(widths)",
        "its own kernel": "widths, *kernel",
        "its own tangent*": "widths, *ntk",
    }
    return Snippet(code, [plot])
