"""A module's parameters, and what they do to the values that they meet."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nngp_core.layers import Conv, Dense
from nngp_core.torch.graph import Graph, require_wide
from nngp_core.torch.initialisers import Sample, Stated
from nngp_core.torch.nodes import Affine, Drawn, ModuleRefusal, Node, Weights
from nngp_core.typing import Array


class Held(NamedTuple):
    """A parameter or a buffer, times a `factor`, and perhaps viewed in another `shape`."""

    name: str
    values: Array
    trained: bool
    has_gradient: bool
    shape: tuple[int, ...]
    factor: float = 1.0

    @property
    def constant(self) -> float | None:
        """The value of all its entries, if they have the same."""
        first = float(self.values.flat[0])
        return self.factor * _as_written(first) if (self.values == first).all() else None

    @property
    def is_random(self) -> bool:
        """Whether it was drawn. A single value was not, if it is one that people type."""
        first = float(self.values.flat[0])
        typed = math.isclose(first, float(f"{first:.2g}"), rel_tol=1e-7)
        return self.constant is None or (self.values.size == 1 and not typed)

    @property
    def rate(self) -> float:
        """The rate at which plain SGD, with a learning rate of 1, moves what is used of it."""
        return self.trained * self.factor**2


class Parameters:
    """Turns parameters into layers, and keeps the random ones as `samples`."""

    def __init__(self, graph: Graph, stated: Stated) -> None:
        self._graph, self._stated = graph, stated
        self._users: dict[str, str] = {}
        self.samples: dict[str, Sample] = {}

    def layer(
        self,
        node: Node,
        layer: Dense | Conv,
        weight: object,
        bias: object,
        *,
        sides: tuple[int, ...],
        channels: int,
        taps: int,
        idle_taps: int = 0,
    ) -> Node:
        """Return the output of a `layer` with these parameters. Idle taps read only zeros."""
        if not isinstance(weight, Held) or not isinstance(bias, Held | None):
            raise ModuleRefusal(
                "its weights or its bias are computed, and so have no distribution to read",
                "use a parameter, or a parameter times a number",
            )
        fans = weight.values.size // channels, channels * taps
        inputs, drawn = fans[0] * (taps - idle_taps) // taps, self._drawn(weight, False, *fans)
        if not drawn and weight.constant:
            raise ModuleRefusal(
                f"its weights all start at {weight.constant:g}, so its channels are all alike",
                "draw them at random, or start them at 0",
            )
        drawn = drawn and drawn._replace(factor=drawn.factor * math.sqrt(inputs))
        offset = bias and self._drawn(bias, True, *fans, weight.name)
        layer = replace(layer, weight_rate=inputs * weight.rate, bias_rate=bias.rate if bias else 0)
        weights = Weights(layer, drawn, offset)
        node = self._graph.weighted(node, weights, sides, channels)
        return self._graph.scaled(node, 1.0, bias.constant or 0.0) if bias and not offset else node

    def offset(self, node: Node, bias: Held) -> Node:
        """Return node + bias, which has an entry for each channel."""
        graph, (f, base) = self._graph, node.as_function
        require_wide(node)
        fan_in = base.parents[0].channels if isinstance(base.step, Weights) else node.channels
        if drawn := self._drawn(bias, True, fan_in, node.channels):
            return graph.sum(node, self._unweighted(node, Dense(0.0, 0.0, 0.0, bias.rate), drawn))
        slope, shift = f.line or (0.0, 0.0)
        if not slope:
            slope, shift, base = 1.0, 0.0, node
        moved = graph.affine(base, Affine(0.0, bias.rate / slope**2))
        return graph.scaled(moved, slope, shift + (bias.constant or 0.0))

    def gain(self, node: Node, gain: Held) -> Node:
        """Return node · gain, which has an entry for each channel."""
        require_wide(node)
        if gain.constant is None:
            raise ModuleRefusal(
                f"the gains {gain.name} differ, so they are trained or random. A twin is the limit "
                "of a module as it is initialised",
                "pass a new instance, whose gains are all equal",
            )
        self._use(gain)
        if gain.constant:
            rates = Affine(gain.rate / gain.constant**2, 0.0)
            return self._graph.scaled(self._graph.affine(node, rates), gain.constant)
        # Gains that start at 0 move the output as weights that start at 0 do, but mix no channels.
        return self._unweighted(node, Dense(0.0, 0.0, gain.rate, 0.0), None, node.sources)

    def _unweighted(self, node: Node, layer: Dense, bias: Drawn | None, sources: int = 0) -> Node:
        weights = Weights(layer, None, bias)
        return self._graph.weighted(node, weights, node.sides, node.channels, sources)

    def _drawn(
        self, held: Held, is_bias: bool, fan_in: int, fan_out: int, weights: str = ""
    ) -> Drawn | None:
        self._use(held)
        # A σ that is stated for the whole module leaves what starts at 0 as it is.
        named = self._stated.by_name(held.name, is_bias) is not None
        overruled = held.constant != 0 and self._stated.of(held.name, is_bias) is not None
        if not (held.is_random or named or overruled):
            return None
        self.samples[held.name] = Sample(
            held.name,
            self._graph.where,
            held.values,
            is_bias,
            fan_in,
            fan_out,
            held.has_gradient,
            weights,
        )
        return Drawn(held.name, held.factor)

    def _use(self, held: Held) -> None:
        if held.name in self._users and (held.trained or held.is_random):
            raise ModuleRefusal(
                f"it uses {held.name}, as {self._users[held.name]} did before it, and the rules "
                "here need independent weights",
                "give each use a layer of its own; [layer] * n repeats one layer",
            )
        self._users[held.name] = self._graph.where


def _as_written(value: float) -> float:
    """Return 0.01 for the float32 that is nearest to it."""
    return float(str(np.float32(value))) if float(np.float32(value)) == value else value
