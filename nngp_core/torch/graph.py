"""The module as a graph, whose nodes know enough to tell whether a sum or a product has a rule.

Weights are drawn afresh for each layer, so two values are independent, channel by channel, unless
both carry the same channel of one layer past all later weights.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from functools import reduce
from operator import add, or_

from nngp_core._errors import Refusal
from nngp_core.layers import Concat, Dense, Dropout, Flatten, LayerNorm, Product, Residual
from nngp_core.layers.layer import Layer
from nngp_core.torch.formula import Formula, Z, factors, formula, knots
from nngp_core.torch.nodes import Affine, Drawn, ModuleRefusal, Node, Weights

# A kernel that is less accurate than this is refused by the activation itself.
_USELESS = 1e-3


class Graph:
    """Makes nodes. A formula stays open to more arithmetic until another step reads it."""

    def __init__(self) -> None:
        #: What the user wrote for the call that is being traced.
        self.where = ""
        self._bits = 1
        self._made: dict[tuple[object, ...], Node] = {}
        self._concats: list[tuple[Node, list[Node]]] = []

    def weighted(
        self, node: Node, weights: Weights, sides: tuple[int, ...], channels: int, sources: int = 0
    ) -> Node:
        """Return the output of a dense or convolutional layer, by default with new `sources`."""
        node = self.closed(node)
        if node.step is Concat and not all(part.wide for part in _leaves(node)):
            return self._weighted_apart(node, weights, sides, channels)
        sources = sources or ((1 << channels) - 1) << self._bits
        self._bits += channels
        silent = weights.bias is None and (weights.weight is None or node.silent)
        return Node(weights, (node,), self.where, sides, channels, 1, True, True, silent, sources)

    def through(self, node: Node, layer: Layer, sides: tuple[int, ...] | None = None) -> Node:
        """Return the output of a layer that has no parameters."""
        node = self.closed(node)
        if isinstance(layer, Dropout | LayerNorm):
            require_wide(node)
        if isinstance(layer, LayerNorm) and not node.centred:
            raise ModuleRefusal(
                "its rule here needs channels of mean 0, and these carry an activation's output "
                "or a constant bias",
                "normalise before the activation, and start biases at 0 or at random",
            )
        after = _after(node, layer, self.where)
        if isinstance(layer, Flatten):
            size = node.positions
            return replace(
                after, sides=(), channels=node.channels * size, widths=node.widths * size
            )
        return after if sides is None else replace(after, sides=sides)

    def function(self, f: Formula, node: Node) -> Node:
        """Return f(node)."""
        first, base = node.as_function
        return _function(f.after(first), base, self.where)

    def scaled(self, node: Node, factor: float, shift: float = 0.0) -> Node:
        """Return factor · node + shift."""
        node = node if factor == 1 else self.function(formula("*", Z, factor), node)
        return self.function(formula("+", Z, shift), node) if shift else node

    def affine(self, node: Node, rates: Affine, where: str = "") -> Node:
        """Return the same values, with the gradients of a gain and an offset."""
        if not any(rates):
            return node
        node, where = self.closed(node), where or self.where
        require_wide(node)
        if isinstance(node.step, Affine):
            rates, node = Affine(*map(add, node.step, rates)), node.parents[0]
        if node.step is not Concat:
            return replace(_after(node, rates, where), gained=where if rates[0] else node.gained)
        for part in _leaves(node):
            if (rates, part) not in self._made:
                self._made[rates, part] = self.affine(part, rates, where)
        return self.concat([self._made[rates, part] for part in _leaves(node)])

    def sum(self, first: Node, second: Node) -> Node:
        """Return the sum of two nodes that are not functions of the same one."""
        terms, shift = [], 0.0
        for term in (first, second):
            f, base = term.as_function
            if f.line and f.line[1]:
                term, shift = self.scaled(base, f.line[0]), shift + f.line[1]
            terms.append(self.closed(term))
        total = self._joined(Residual, terms)
        return self.scaled(replace(total, centred=all(t.centred for t in terms)), 1.0, shift)

    def product(self, first: Node, second: Node) -> Node:
        """Return the product of two such nodes."""
        terms = [self.closed(first), self.closed(second)]
        return replace(
            self._joined(Product, terms),
            centred=any(term.centred for term in terms),
            silent=any(term.silent for term in terms),
        )

    def concat(self, nodes: Sequence[Node]) -> Node:
        """Return the nodes side by side.

        Parts that were joined before stay together, so that a DenseNet's list of features is one
        path with a branch for each layer.
        """
        parts = leaves = [leaf for node in nodes for leaf in _leaves(self.closed(node))]
        if len(leaves) == 1:
            return leaves[0]
        for earlier, theirs in reversed(self._concats):
            rest = [leaf for leaf in leaves if leaf not in theirs]
            if rest and all(leaves.count(leaf) == theirs.count(leaf) for leaf in theirs):
                parts = [earlier, *rest]
                break
        node = replace(
            self._joined(Concat, parts),
            channels=sum(part.channels for part in parts),
            widths=sum(part.widths for part in parts),
            centred=all(part.centred for part in parts),
        )
        self._concats.append((node, leaves))
        return node

    def part(self, node: Node, channels: Sequence[int]) -> Node:
        """Return some of the channels, as a layer of their own."""
        key = (node, *channels)
        if key not in self._made:
            if isinstance(node.step, Weights) and node.sources.bit_count() == node.channels:
                lowest = (node.sources & -node.sources).bit_length() - 1
                bits = [
                    b for b in range(lowest, node.sources.bit_length()) if node.sources >> b & 1
                ]
                part = replace(node, sources=sum(1 << bits[channel] for channel in channels))
            elif node.wide and node.widths == 1 and not isinstance(node.step, LayerNorm | Weights):
                parents = tuple(self.part(parent, channels) for parent in node.parents)
                part = replace(node, parents=parents, sources=_sources(parents))
            else:
                raise ModuleRefusal(
                    "it takes some channels of what is not one layer's output",
                    "split directly after a Linear or a convolution, and select features of the "
                    "data before they go into the module",
                )
            self._made[key] = replace(part, channels=len(channels))
        return self._made[key]

    def closed(self, node: Node) -> Node:
        """Return an equal node whose formula, if it has one, is where the layers can take it."""
        if not isinstance(node.step, Formula):
            return node
        try:
            return self._activated(node.step, node.parents[0], node.where)
        except ModuleRefusal as refusal:
            raise ModuleRefusal(refusal.cause, refusal.cure, refusal.where or node.where) from None

    def _activated(self, f: Formula, node: Node, where: str) -> Node:
        first, base = node.as_function
        key = f.after(first), base
        if key not in self._made:
            self._made[key] = self._moved_up(*key, where)
        return self._made[key]

    def _moved_up(self, f: Formula, node: Node, where: str) -> Node:
        """Return f(node), with f before any step that would leave its input not Gaussian."""
        if f.line == (1, 0):
            return node
        if node.step is Concat:
            return self.concat([self._activated(f, leaf, where) for leaf in _leaves(node)])
        if f.line and not f.line[1]:
            return _function(f, node, where)
        require_wide(node)
        _require_rule(f, node)
        step, parent = node.step, node.parents[0]
        if isinstance(step, Flatten):
            return self.through(self._activated(f, parent, where), step)
        if isinstance(step, Dropout):
            if f.at(0.0):
                raise ModuleRefusal(
                    "it follows a Dropout, and is not 0 at 0", "put the Dropout after it"
                )
            # With the mask m, f(m z / keep) = m / keep · keep f(z / keep).
            keep = 1 - step.rate
            kept = formula("*", f.after(formula("/", Z, keep)), keep)
            return _after(self._activated(kept, parent, where), step, node.where)
        if isinstance(step, Affine) and step.gain_rate:
            return self._after_gain(f, node, step, where)
        result = _function(f, node, where)
        if not node.gained:
            return result
        flaw = ModuleRefusal(
            f"its gain is trained, and reaches {where} through a sum or another layer, which "
            "leaves a term of the NTK with no rule here",
            "call .weight.requires_grad_(False) on it, or put a Linear or a convolution between",
            node.gained,
        )
        return replace(result, flaw=flaw)

    def _after_gain(self, f: Formula, node: Node, rates: Affine, where: str) -> Node:
        """The slope of f(g z) in the gain g is z f′(z), whose kernel is added to the NTK."""
        z = self.affine(node.parents[0], Affine(0.0, rates.offset_rate), node.where)
        value = self._activated(f, z, where)
        if factors(f).activation._scale_free:
            return self.affine(value, Affine(rates.gain_rate, 0.0), node.where)
        if knots(f) is not None:
            raise ModuleRefusal(
                f"its gain is trained, and {where} has a kink away from 0, which leaves a term of "
                "the NTK with no rule here",
                "call .weight.requires_grad_(False) on it, or use ReLU or a smooth activation",
                node.where,
            )
        slope = self._activated(formula("*", Z, formula(f, Z)), z, where)
        gain = Weights(Dense(0.0, 0.0, rates.gain_rate, 0.0), None, None)
        total = self._joined(Residual, [self.weighted(slope, gain, z.sides, z.channels), value])
        return replace(total, centred=False)

    def _weighted_apart(
        self, node: Node, weights: Weights, sides: tuple[int, ...], channels: int
    ) -> Node:
        """Return a sum of layers, each with its share of the fan-in: the data are not widened."""
        wide = [leaf for leaf in _leaves(node) if leaf.wide]
        parts = [leaf for leaf in _leaves(node) if not leaf.wide]
        (layer, weight, bias), total = weights, None
        for part in [self.concat(wide), *parts] if wide else parts:
            share = part.channels / node.channels
            own = Weights(
                replace(layer, weight_rate=share * (layer.weight_rate or 0.0)),
                weight and Drawn(weight.name, weight.factor * math.sqrt(share)),
                bias,
            )
            term = self.weighted(part, own, sides, channels)
            total = self.sum(total, term) if total else term
            layer, bias = replace(layer, bias_rate=0.0), None
        assert total is not None
        return total

    def _joined(self, kind: type[Layer], terms: Sequence[Node]) -> Node:
        if kind is not Concat and terms[0].sources & terms[1].sources:
            raise ModuleRefusal(
                "its two sides are not independent, as both carry the same values past all their "
                "weights",
                "put a Linear or a convolution on one side",
            )
        return replace(
            _after(terms[0], kind, self.where),
            parents=tuple(terms),
            wide=any(term.wide for term in terms),
            silent=all(term.silent for term in terms),
            sources=_sources(terms),
            gained=next((term.gained for term in terms if term.gained), ""),
        )


def _after(node: Node, step: Layer | Formula | Affine | type[Layer], where: str) -> Node:
    return replace(node, step=step, parents=(node,), where=where, flaw=None)


def _function(f: Formula, node: Node, where: str) -> Node:
    centred = node.centred and f.line is not None and not f.line[1]
    silent = f.line == (0, 0) or (node.silent and f.at(0.0) == 0)
    return replace(_after(node, f, where), centred=centred, silent=silent)


def _leaves(node: Node) -> list[Node]:
    """Return what a concatenation is made of, with none left among the parts."""
    if node.step is not Concat:
        return [node]
    return [leaf for parent in node.parents for leaf in _leaves(parent)]


def _sources(nodes: Sequence[Node]) -> int:
    return reduce(or_, (node.sources for node in nodes))


def require_wide(node: Node) -> None:
    """Raise unless the values have been through weights."""
    if not node.wide:
        raise ModuleRefusal(
            "it acts on the data, whose channels are not widened",
            "do that to the inputs before they go into the module, or after its first layer",
        )


def _require_rule(f: Formula, node: Node) -> None:
    """Raise unless the kernels of this activation can be had."""
    try:
        phi = factors(f).activation
        error = phi.accuracy(1.0) if hasattr(phi, "accuracy") else 0.0
    except Refusal:
        error = math.inf
    if not error <= _USELESS:
        raise ModuleRefusal(
            f"the activation {f} is neither smooth nor piecewise linear",
            "use one that is, such as ReLU, GELU, SiLU or ELU",
        )
    if node.silent and 0 in (knots(f) or ()):
        raise ModuleRefusal(
            "its input starts at exactly 0, where it has a kink",
            "draw the weights or the bias of the layer before it at random",
        )
