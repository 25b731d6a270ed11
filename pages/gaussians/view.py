"""The primer: from two correlated numbers to a distribution over functions."""

from collections.abc import Iterator

from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import Settings
from pages.gaussians import scene, snippet

_STEPS = {
    "two": (scene.two, snippet.two),
    "five": (scene.several, snippet.several),
    "many": (scene.several, snippet.several),
    "slice": (scene.observe_one, snippet.observe_one),
    "observe": (scene.observe_several, snippet.observe_several),
}


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open step."""
    picture, code = _STEPS[settings.view]
    figures, readings = picture(settings)
    yield Scene(figures, readings, height=300 if len(figures) > 2 else 370, snippet=code(settings))
