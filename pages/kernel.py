"""The kernel: its map and slices, its factors, and how near finite networks come to it."""

from nngp_dashboard import page
from nngp_dashboard.gestures import picking
from nngp_dashboard.lessons.kernel import KIND, OTHER_SLICE, SLICE, snippet
from nngp_dashboard.scenes import kernel as scene

settings = page.settings()
network, tangent = settings.network, settings[KIND] == "ntk"

match settings.view:
    case "slices":
        figures, readings = scene.slices(network, tangent, (settings[SLICE], settings[OTHER_SLICE]))
        figures[0] = picking(figures[0], y=SLICE)
    case "factors":
        figures, readings = scene.factors(network)
    case "scales":
        figures, readings = scene.scales(network.activation, network.depth, tangent)

page.show(*figures)
page.numbers(*readings)
page.snippet(snippet(settings))
