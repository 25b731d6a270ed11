"""From the graph to nested layers.

The paths into a sum, a product or a concatenation become its branches, from the last node that
all of them pass. Where paths cross, a node is copied into each branch that needs it. That changes
neither kernel, since the branches are independent whether they share it or not.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from nngp_core.layers import Concat, Dense, Flatten, Product, Residual, Scale, StackRefusal
from nngp_core.layers.elementwise import Elementwise
from nngp_core.layers.layer import Layer, describe, input_signal
from nngp_core.torch.folding import Placed, folded
from nngp_core.torch.formula import Formula, factors
from nngp_core.torch.nodes import Affine, ModuleRefusal, Node, Weights

_MOST_LAYERS = 50_000
_PRE_ACTIVATION = (
    "no closed form is known for the limit of such a block. Use the pre-activation form (He et al. "
    "2016), x + conv2(relu(conv1(relu(x)))), with any normalisation before each relu, and with no "
    "activation on the main path from the first layer to the last sum; or put a Linear or a 1 × 1 "
    "convolution in every shortcut"
)


def ancestors(node: Node) -> list[Node]:
    """Return the node and all that it is made of, each after its parents."""
    found, waiting = {node}, [node]
    while waiting:
        new = set(waiting.pop().parents) - found
        found |= new
        waiting += new
    return sorted(found, key=lambda each: each.serial)


def stack(output: Node, sds: Mapping[str, float], shape: tuple[int, ...]) -> list[Layer]:
    """Return the layers for inputs of this `shape`, given each parameter's standard deviation."""
    nodes = ancestors(output)
    path = _Paths(nodes, sds).between(nodes[0], output)
    if len(shape) == 1:
        path = [each for each in path if not isinstance(each.layer, Flatten)]
    layers = [each.layer for each in path]
    try:
        describe(layers, input_signal((1, *shape)))
    except StackRefusal as refusal:
        raise _in_users_words(refusal, path) from None
    if flaw := next((node.flaw for node in nodes if node.flaw), None):
        raise flaw
    return layers


class _Paths:
    def __init__(self, nodes: Sequence[Node], sds: Mapping[str, float]) -> None:
        self._sds, self._steps = sds, 0
        #: The last node that every path from the data to a node passes: its dominator.
        self._fork: dict[Node, Node] = {}
        for node in nodes[1:]:
            ends = set(node.parents)
            while len(ends) > 1:
                last = max(ends, key=lambda end: end.serial)
                ends = ends - {last} | {self._fork[last]}
            self._fork[node] = ends.pop()

    def between(self, start: Node, end: Node, factor: float = 1.0) -> list[Placed]:
        """Return the layers that make factor · end of `start`."""
        chain = [end]
        while chain[-1] is not start:
            chain.append(self._fork[chain[-1]])
        self._steps += len(chain)
        if self._steps > _MOST_LAYERS:
            raise ModuleRefusal(
                f"its paths cross so often that nesting them takes over {_MOST_LAYERS:,} layers",
                "use fewer blocks, or skip connections that do not cross",
                end.where,
            )
        path = [placed for node in reversed(chain[:-1]) for placed in self._layers(node)]
        return folded([*path, Placed(Scale(factor), end.where)])

    def _layers(self, node: Node) -> Iterator[Placed]:
        match node.step:
            case Weights(layer, weight, bias):
                sigma_w, sigma_b = (
                    abs(drawn.factor) * self._sds[drawn.name] if drawn else 0.0
                    for drawn in (weight, bias)
                )
                yield Placed(replace(layer, sigma_w=sigma_w, sigma_b=sigma_b), node.where)
            case Affine(gain_rate, offset_rate):
                nothing = Dense(0.0, 0.0, gain_rate, offset_rate)
                yield Placed(Residual(nothing), node.where, ([Placed(nothing, node.where)], []))
            # No sign matters: a Gaussian is symmetric, and every other rule reads only K and Θ.
            case Formula(line=(slope, 0.0)):
                yield Placed(Scale(abs(slope)), node.where)
            case Formula() as f:
                inner, phi, outer = factors(f)
                for step in (Scale(abs(inner)), Elementwise(phi), Scale(abs(outer))):
                    yield Placed(step, node.where)
            case Layer() as step:
                yield Placed(step, node.where)
            case type():
                yield self._sum(node) if node.step is Residual else self._side_by_side(node)

    def _sum(self, node: Node) -> Placed:
        fork = self._fork[node]
        paths = [self.between(fork, term) for term in node.parents]
        fit = [
            k
            for k, term in enumerate(node.parents)
            if term.centred and not term.sources & fork.sources
        ]
        if not fit:
            raise ModuleRefusal(
                "its branch does not end in weights, so it is not independent of the shortcut with "
                "mean 0",
                "end the branch with a Linear or a convolution, and begin it with the activation",
                node.where,
            )
        longer = max(reversed(fit), key=lambda k: len(paths[k]))
        branch, shortcut = paths[longer], paths[1 - longer]
        layer = Residual(_bare(branch), shortcut=_bare(shortcut))
        return Placed(layer, node.where, (branch, shortcut))

    def _side_by_side(self, node: Node) -> Placed:
        paths = []
        for part in node.parents:
            # A Concat makes all layers equally wide, so a factor gives each its true share.
            share = part.channels * node.widths / (node.channels * part.widths)
            factor = math.sqrt(share) if node.step is Concat else 1.0
            paths.append(self.between(self._fork[node], part, factor))
        kind = Concat if node.step is Concat else Product
        return Placed(kind(*map(_bare, paths)), node.where, tuple(paths))


def _bare(path: Sequence[Placed]) -> list[Layer]:
    return [each.layer for each in path]


def _in_users_words(refusal: StackRefusal, path: Sequence[Placed]) -> ModuleRefusal:
    """Name the module in place of the layer's number, and PyTorch's layers in place of ours."""
    placed = path[refusal.places[0].number - 1]
    for part, number, _ in refusal.places[1:]:
        digits = "".join(filter(str.isdigit, part))
        branch = int(digits) - 1 if digits else int(part.startswith("shortcut"))
        placed = placed.branches[branch][number - 1]
    cause, cure = refusal.cause, refusal.cure
    if "residual sum" in cause:
        cure = _PRE_ACTIVATION
    elif "equal" in cure:
        cause = "its two sides differ in what they have flattened or concatenated"
        cure = "end each with a Linear or a convolution"
    for ours, theirs in (("Dense or Conv", "Linear or a convolution"), ("the Product", "it")):
        cure = cure.replace(ours, theirs)
    return ModuleRefusal(cause, cure, placed.where)
