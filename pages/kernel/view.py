"""The kernel: its map and slices, its factors, and how near finite networks come to it."""

from collections.abc import Iterator

from nngp_dashboard.page.gestures import picking
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from nngp_dashboard.scenes import convergence
from pages.kernel import scene
from pages.kernel.lesson import KIND, NETWORKS, OTHER_SLICE, SLICE
from pages.kernel.snippet import snippet


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view."""
    network, tangent = settings.network, settings[KIND] == "ntk"
    match settings.view:
        case "slices":
            at = settings[SLICE], settings[OTHER_SLICE]
            figures, readings = scene.slices(network, tangent, at)
            figures[0] = picking(figures[0], y=SLICE)
        case "factors":
            figures, readings = scene.factors(network)
        case "scales":
            figures, readings = scene.scales(network.activation, network.depth, tangent)
        case "finite":
            yield Scene(*scene.exact_only(network), snippet=snippet(settings))
            sample = settings[WIDTH], settings[NETWORKS], settings[SEED]
            figures, readings = scene.finite(network, *sample)
        case _:
            yield convergence.scene(settings)
            return
    yield Scene(figures, readings, snippet=snippet(settings))
