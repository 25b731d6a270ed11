"""The NNGP against trained networks on real images, its doubts, and convolutional kernels."""

from collections.abc import Iterator

from nngp_dashboard.images import sets
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import SEED, WIDTH, Settings
from pages.images import scene
from pages.images import snippet as snippets
from pages.images.lesson import EXAMPLE, FEW, IMAGES, PAPER, PAPER_TABLE, SIZE


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the open view anew after each fit."""
    view, network = settings.view, settings.network
    images = sets.digits() if settings[IMAGES] == "digits" else sets.served()
    wanted = settings[FEW if view == "convolution" else SIZE]
    size = min(wanted, len(images.train.labels))
    note = f"This set has only {size:,} training images; all are used." if size < wanted else ""

    if view == "convolution":
        steps = scene.shifts(network, images, size, settings[EXAMPLE])
        snippet = snippets.convolutional(settings, images, size)
    else:
        if view == "doubt":
            steps = scene.doubt(network, images, size)
        else:
            compare = scene.widths if view == "width" else scene.growth
            steps = compare(network, images, size, settings[WIDTH], settings[SEED])
        snippet = snippets.dense(settings, images, size)

    quoted = PAPER_TABLE if view == "width" and settings[PAPER] else None
    for figures, readings in steps:
        shown = figures[:1] if quoted else figures
        yield Scene(shown, readings, aside=quoted, note=note, credit=images.credit, snippet=snippet)
