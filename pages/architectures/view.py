"""What skip connections, normalisation, pooling and attention do to the prior."""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import replace

from nngp_core import Refusal
from nngp_dashboard.page.scene import Picture, Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.architectures import scene, signals
from pages.architectures.lesson import SHIFT, WIDTH, design
from pages.architectures.scene import Passage
from pages.architectures.signals import Draw, Probe
from pages.architectures.snippet import snippet
from pages.architectures.stack import Chip, Design

_HEIGHT = 280
_PROBES = {
    "depth": signals.PAIR,
    "kernel": signals.FAN,
    "shifts": signals.PATTERNS,
    "tokens": signals.TOKENS,
}
_TOO_LARGE = "Real networks this large take too long to draw here. Lower the width or the blocks."


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, and then the same with real networks."""
    own, probe, width = design(settings), _PROBES[settings.view], settings[WIDTH]
    if settings.view == "tokens" and not own.rows(of_tokens=True):
        raise Refusal("the first layer joins the tokens; put a Dense before it, or remove it")
    passages = [] if settings.view == "kernel" else _passages(own, probe, settings.view)
    designs = [passage.design for passage in passages] or [own]
    draw = Draw(width, signals.affordable(designs, probe, width), settings[SEED])

    def picture(*, real: bool) -> Picture:
        if settings.view == "kernel":
            exact = signals.kernel(own, probe)
            return scene.kernel(exact, signals.measured(own, probe, draw) if real else None, width)
        shown = [
            replace(passage, real=signals.measured(passage.design, probe, draw), width=width)
            if real
            else passage
            for passage in passages
        ]
        if settings.view == "shifts":
            return scene.shifts(shown, settings[SHIFT])
        return scene.depth(shown) if settings.view == "depth" else scene.tokens(shown)

    note, code = "" if draw.networks else _TOO_LARGE, snippet(settings, designs, probe, draw)
    yield Scene(*picture(real=False), height=_HEIGHT, note=note, snippet=code)
    if draw.networks:
        yield Scene(*picture(real=True), height=_HEIGHT, snippet=code)


def _passages(own: Design, probe: Probe, view: str) -> list[Passage]:
    """Return the visitor's network, and its twin if it has one that the theory covers."""
    passages = [Passage(own, signals.exact(own, probe))]
    stack, name = own.stack.without_skips(), "without skips"
    if view == "shifts":
        stack = own.stack.with_other_readout()
        name = "with Flatten" if Chip("average") in own.layers else "with pooling"
    if stack != own.stack:
        twin = Design(stack, own.blocks)
        with suppress(Refusal):
            passages.append(Passage(twin, signals.exact(twin, probe), name))
    return passages
