"""What skip connections, normalisation, pooling and attention do to the prior."""

from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

from nngp_core import Refusal
from nngp_dashboard.page.scene import Picture, Scene
from nngp_dashboard.page.settings import SEED, Settings
from pages.architectures import scene, signals
from pages.architectures.lesson import SHIFT, WIDTH, design
from pages.architectures.scene import Passage
from pages.architectures.signals import Draw
from pages.architectures.snippet import snippet
from pages.architectures.stack import Chip, Design

_HEIGHT = 280
_PROBES = {
    "depth": signals.PAIR,
    "gradients": signals.ONE,
    "kernel": signals.FAN,
    "ntk": signals.FAN,
    "shifts": signals.PATTERNS,
    "tokens": signals.TOKENS,
}
_TOO_LARGE = "Real networks this large take too long to draw here. Lower the width or the blocks."


def scenes(settings: Settings) -> Iterator[Scene]:
    """Yield the theory, then the same with a few real networks, and then with all."""
    view, own, width = settings.view, design(settings), settings[WIDTH]
    if view == "tokens" and not own.rows(of_tokens=True):
        raise Refusal("the first layer joins the tokens; put a Dense before it, or remove it")
    probe, backward = _PROBES[view], view in ("gradients", "ntk")
    exact = signals.exact_gradient if view == "gradients" else signals.exact
    measured = signals.measured_gradient if view == "gradients" else signals.measured
    passages = [] if probe is signals.FAN else _passages(own, view, lambda d: exact(d, probe))
    designs = [passage.design for passage in passages] or [own]
    whole = Draw(width, signals.affordable(designs, probe, width, backward), settings[SEED])

    def picture(networks: int) -> Picture:
        real, draw = networks > 0, whole._replace(networks=networks)
        if view == "kernel":
            kernels = scene.own_kernels(signals.measured(own, probe, draw)) if real else None
            return scene.kernel(signals.kernel(own, probe), kernels, width, "k")
        if view == "ntk":
            kernels = signals.measured_ntk(own, probe, draw) if real else None
            return scene.kernel(signals.kernel(own, probe, True), kernels, width, "Θ")
        shown = [
            replace(passage, real=measured(passage.design, probe, draw), width=width)
            if real
            else passage
            for passage in passages
        ]
        if view == "shifts":
            return scene.shifts(shown, settings[SHIFT])
        if view == "gradients":
            return scene.gradients(shown)
        return scene.depth(shown) if view == "depth" else scene.tokens(shown)

    note, code = "" if whole.networks else _TOO_LARGE, snippet(settings, designs, probe, whole)
    yield Scene(*picture(0), height=_HEIGHT, note=note, snippet=code)
    for networks in dict.fromkeys((signals.FEWEST, whole.networks)) if whole.networks else ():
        yield Scene(*picture(networks), height=_HEIGHT, snippet=code)


def _passages(own: Design, view: str, exact: Callable[[Design], Any]) -> list[Passage[Any]]:
    """Return the visitor's network, and its twin if it has one that the theory covers."""
    passages = [Passage(own, exact(own))]
    stack, name = own.stack.without_skips(), "without skips"
    if view == "shifts":
        stack = own.stack.with_other_readout()
        name = "with Flatten" if Chip("average") in own.layers else "with pooling"
    if stack != own.stack:
        twin = Design(stack, own.blocks)
        with suppress(Refusal):
            passages.append(Passage(twin, exact(twin), name))
    return passages
