"""A network's kernel on a grid: whole, in slices, in factors, at several scales, and measured."""

from dataclasses import replace

import numpy as np

from nngp_core import Activation, Network
from nngp_core.experiments import sample_covariance
from nngp_core.kernels import Kernel
from nngp_dashboard.figures.primitives import Figure
from nngp_dashboard.figures.theme import TANGENT, THEORY
from nngp_dashboard.page.scene import Picture, Reading
from nngp_dashboard.scenes import ensemble
from nngp_dashboard.work.cache import cached
from pages.kernel import figures as draw
from pages.kernel.lesson import SCALES

# The inputs on which finite networks are measured, and the place of x = 1 among them.
_THIRDS, _ONE = np.arange(-9, 10) / 3, 12


def slices(network: Network, tangent: bool, at: tuple[float, float]) -> Picture:
    """Return the map, two of its slices, and the kernel at the two inputs."""
    kernel, symbol = _kernel(network, tangent), "Θ" if tangent else "k"
    x = np.linspace(-3, 3, 121)
    curves = draw.slices(x, kernel(x, at), at, symbol, TANGENT if tangent else THEORY)
    pair = kernel(at)
    readings = [
        Reading(f"{symbol}({at[i]:g}, {at[j]:g})".replace("-", "−"), pair[i, j])
        for i, j in ((0, 0), (0, 1), (1, 1))
    ]
    return [draw.cut(_map(kernel, f"{symbol}(x, x′)"), at), curves], readings


@cached()
def _map(kernel: Kernel, title: str) -> Figure:
    x = np.linspace(-3, 3, 61)
    return draw.matrix(x, kernel(x), title, title)


@cached()
def factors(network: Network) -> Picture:
    """Return kernel, magnitude and normalised kernel, and all three at the inputs 2 and −2."""
    x = np.linspace(-2, 2, 51)
    kernel, normalised = network.kernel(x), network.correlation(x)
    sd = np.sqrt(np.diag(kernel))
    magnitude = np.outer(sd, sd)
    # The same lowest value makes one colour scale for both, signed or not.
    lowest = min(kernel.min(), 0.0)
    figures = [
        draw.matrix(x, kernel, "Kernel", "k(x, x′)", reach=(lowest, magnitude.max())),
        draw.matrix(x, magnitude, "= magnitude", "magnitude", reach=(lowest, magnitude.max())),
        draw.matrix(
            x, normalised, "× normalised kernel", "correlation", span=(-1 if lowest < 0 else 0, 1)
        ),
    ]
    readings = [
        Reading("k(2, −2)", kernel[0, -1]),
        Reading("= magnitude", magnitude[0, -1]),
        Reading("× correlation", normalised[0, -1]),
    ]
    return figures, readings


@cached()
def scales(activation: Activation, depth: int, tangent: bool) -> Picture:
    """Return the kernel at each of `SCALES`, and its value at (1, 1)."""
    x = np.linspace(-3, 3, 31)
    base = Network(depth, activation)
    kernels = [_kernel(replace(base, sigma_b=b, sigma_w=w), tangent) for b, w in SCALES]
    titles = [f"σ<sub>β</sub> = {b:g}, σ<sub>ω</sub> = {w:g}" for b, w in SCALES]
    symbol = "Θ" if tangent else "k"
    lead = f"{symbol}(1, 1): at "
    readings = [
        Reading(f"{'' if index else lead}({b:g}, {w:g})", kernel.diag([1.0])[0])
        for index, (kernel, (b, w)) in enumerate(zip(kernels, SCALES, strict=True))
    ]
    return draw.gallery(x, [kernel(x) for kernel in kernels], titles, f"{symbol}(x, x′)"), readings


def exact_only(network: Network) -> Picture:
    """Return what `finite` can show before any network is drawn."""
    kernel = network.kernel(_THIRDS)
    return [draw.matrix(_THIRDS, kernel, "Exact kernel", "k(x, x′)")], [
        Reading("k(1, 1) predicted", kernel[_ONE, _ONE])
    ]


@cached()
def finite(network: Network, width: int, networks: int, seed: int) -> Picture:
    """Return the kernel, the covariance of finite networks, and how far apart they are."""
    x, one = _THIRDS, _ONE
    exact = network.kernel(x)
    with ensemble.drawing(networks * network.depth * width * len(x)):
        observed = sample_covariance(network.sample_finite(x, width, networks, seed))
    difference = observed.z_score(exact)
    readings = [
        Reading("k(1, 1) predicted", exact[one, one]),
        ensemble.reading("observed", observed, one, one),
        Reading("largest difference", np.abs(difference).max(), unit=" standard errors"),
    ]
    return draw.against(
        x, exact, observed.value, difference, f"{networks:,} networks of width {width}"
    ), readings


def _kernel(network: Network, tangent: bool) -> Kernel:
    return network.ntk if tangent else network.kernel
