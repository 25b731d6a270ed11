"""What PyTorch's layers mean. Each method takes its arguments as its namesake does."""

import math
from collections.abc import Sequence
from typing import TypeAlias

import numpy as np

from nngp_core.layers import (
    AveragePool,
    Conv,
    Dense,
    Dropout,
    Flatten,
    GlobalAveragePool,
    LayerNorm,
)
from nngp_core.layers.conv import Padding
from nngp_core.layers.layer import spell
from nngp_core.torch import unsupported
from nngp_core.torch.formula import Z, formula
from nngp_core.torch.graph import Graph
from nngp_core.torch.layout import Layout, Traced, image_labels, labelled
from nngp_core.torch.nodes import ModuleRefusal, Node
from nngp_core.torch.parameters import Held, Parameters

Sizes: TypeAlias = int | Sequence[int]

# A group with fewer channels is taken to stay that small as the module is widened.
_NARROWEST_GROUP = 16


class Operations:
    """The functions that are layers. `shape` and `epsilon` are those of the call's true result."""

    def __init__(self, graph: Graph, layout: Layout, parameters: Parameters) -> None:
        self._graph, self._layout, self._parameters = graph, layout, parameters
        self.shape: tuple[int, ...] = ()
        self.epsilon = 0.0

    def linear(self, input: Traced, weight: object, bias: object = None) -> Traced:
        node, rows = self._layout.along(input, -1)
        vector = len(self.shape) == rows.ndim  # Weights of one axis leave none for the channel.
        channels = 1 if vector else self.shape[-1]
        node = self._parameters.layer(
            node, Dense(), weight, bias, sides=node.sides, channels=channels, taps=1
        )
        return Traced(node, rows if vector else labelled(rows, channels))

    def matmul(self, input: Traced, other: object) -> Traced:
        if isinstance(other, Traced):
            raise ModuleRefusal(*unsupported.ATTENTION)
        if isinstance(other, Held) and len(other.shape) > 2:
            raise ModuleRefusal("it applies a stack of matrices", "use a Linear for each")
        return self.linear(input, other)

    def conv(
        self,
        input: Traced,
        weight: object,
        bias: object = None,
        stride: Sizes = 1,
        padding: Sizes | str = 0,
        dilation: Sizes = 1,
        groups: int = 1,
    ) -> Traced:
        sides, channels = self.shape[2:], self.shape[1]
        node = self._layout.channels_first(input)
        size = _one("filter", weight.shape[2:]) if isinstance(weight, Held) else 1
        if size > 1 and np.max(dilation) > 1:
            raise ModuleRefusal("dilation has no rule here", "use a larger filter, or a stride")
        if groups > 1 and not (
            node.wide and node.widths == 1 and node.channels >= groups * _NARROWEST_GROUP
        ):
            raise ModuleRefusal(
                f"its {groups:,} groups are not each a wide part of one layer's channels",
                f"use groups=1, or groups of at least {_NARROWEST_GROUP} channels of one layer",
            )
        step, taps = _one("stride", stride), size ** len(sides)
        ours = _padding(input, padding, size, step)
        layer: Dense | Conv = Conv(filter_size=size, stride=step, padding=ours)
        idle = 0
        if not node.sides:  # Only the middle tap reads a single position.
            if ours != "same":
                raise ModuleRefusal("it pads a single position", "use a Linear")
            layer, idle = Dense(), taps - 1
        node = self._parameters.layer(
            node,
            layer,
            weight,
            bias,
            sides=node.sides and sides,
            channels=channels,
            taps=taps,
            idle_taps=idle,
        )
        return self._image(node)

    def pad(
        self, input: Traced, pad: Sequence[int], mode: str = "constant", value: float | None = None
    ) -> Traced:
        if not any(pad):
            return input
        if mode not in ("constant", "circular") or value or min(pad) < 0:
            raise ModuleRefusal(
                "only padding with zeros and circular padding have a rule here",
                'use padding_mode="zeros" or "circular"',
            )
        return input._replace(padding=(mode, tuple(pad)))

    def avg_pool(
        self,
        input: Traced,
        kernel_size: Sizes,
        stride: Sizes | None = None,
        padding: Sizes = 0,
        ceil_mode: bool = False,
        count_include_pad: bool = True,
        divisor_override: int | None = None,
    ) -> Traced:
        before, after = input.labels.shape[2:], self.shape[2:]
        window, step = (
            np.broadcast_to(s, len(after)) for s in (kernel_size, stride or kernel_size)
        )
        tiles = ((step == window) | np.equal(after, 1)) & (before // window == after)
        if np.any(padding) or not tiles.all():
            raise ModuleRefusal(
                "its windows overlap, leave gaps or reach beyond the input",
                "give it a stride equal to its size, no padding and ceil_mode=False",
            )
        pooled = self._pooled(input, tuple(window.tolist()))
        factor = int(window.prod()) / divisor_override if divisor_override else 1.0
        return pooled._replace(node=self._graph.scaled(pooled.node, factor))

    def adaptive_avg_pool(self, input: Traced, output_size: object) -> Traced:
        before, after = input.labels.shape[2:], self.shape[2:]
        if np.mod(before, after).any():
            raise ModuleRefusal(
                f"its windows overlap, as {spell(after)} does not divide {spell(before)}",
                "pool to 1, or to a size that divides the input's",
            )
        return self._pooled(input, tuple(np.floor_divide(before, after).tolist()))

    def mean(self, input: Traced, dim: Sizes | None = None, keepdim: bool = False) -> Traced:
        node, labels = input.node, input.labels
        axes = range(labels.ndim) if dim is None else np.atleast_1d(dim).tolist()
        size = math.prod(labels.shape[axis] for axis in axes)
        fibres = np.moveaxis(labels, axes, range(-len(axes), 0)).reshape(-1, size)
        pooled = fibres // (node.positions * node.channels) * node.channels + fibres % node.channels
        if size != node.positions or (pooled != pooled[:, :1]).any():
            raise ModuleRefusal(
                "it is taken over inputs, channels, some of the positions or the data, where only "
                "that over all the positions of a layer has a rule",
                "pool in one call, as in x.mean((2, 3)); read out with a Linear; normalise with "
                "LayerNorm",
            )
        node = self._graph.through(node, GlobalAveragePool(), ()) if size > 1 else node
        return Traced(node, pooled[:, 0].reshape(self.shape))

    def sum(self, input: Traced, dim: Sizes | None = None, keepdim: bool = False) -> Traced:
        mean = self.mean(input, dim, keepdim)
        return mean._replace(node=self._graph.scaled(mean.node, input.node.positions))

    def dropout(
        self, input: Traced, p: float = 0.5, training: bool = True, inplace: bool = False
    ) -> Traced:
        if training and p == 1:
            raise ModuleRefusal("it drops every value", "lower p")
        node = self._graph.through(input.node, Dropout(p)) if training and p else input.node
        return input._replace(node=node)

    def other_dropout(
        self, input: Traced, p: float = 0.5, training: bool = True, inplace: bool = False
    ) -> Traced:
        if training and p:
            raise unsupported.refusal("dropout")
        return input

    def layer_norm(
        self,
        input: Traced,
        normalized_shape: Sequence[int],
        weight: Held | None = None,
        bias: Held | None = None,
        eps: float = 1e-5,
    ) -> Traced:
        if math.prod(normalized_shape) != normalized_shape[-1] or normalized_shape[-1] == 1:
            raise ModuleRefusal(
                f"it normalises over {spell(normalized_shape)} values, not over wide channels",
                "permute the channels to the end, and use LayerNorm(channels)",
            )
        node, _ = self._layout.along(input, -1)
        node = self._graph.through(node, LayerNorm(eps))
        return input._replace(node=self._with_affine(node, weight, bias))

    def rms_norm(
        self,
        input: Traced,
        normalized_shape: Sequence[int],
        weight: Held | None = None,
        eps: float | None = None,
    ) -> Traced:
        # Wide channels of mean 0 have nothing to subtract, and others are refused.
        eps = self.epsilon if eps is None else eps
        return self.layer_norm(input, normalized_shape, weight, None, eps)

    def batch_norm(
        self,
        input: Traced,
        running_mean: Held | None,
        running_var: Held | None,
        weight: Held | None = None,
        bias: Held | None = None,
        training: bool = False,
        momentum: float = 0.1,
        eps: float = 1e-5,
    ) -> Traced:
        if training or not isinstance(running_mean, Held) or not isinstance(running_var, Held):
            raise ModuleRefusal(*unsupported.BATCH_NORM)
        if running_mean.constant != 0 or running_var.constant is None:
            raise ModuleRefusal(
                "its running statistics come from data that it has seen in training. A twin is the "
                "limit of a module as it is initialised",
                "pass a new instance, or call .reset_running_stats() on it",
            )
        node, _ = self._layout.along(input, 1)
        node = self._graph.scaled(node, 1 / math.sqrt(running_var.constant + eps))
        return input._replace(node=self._with_affine(node, weight, bias))

    def cat(self, tensors: Sequence[object], dim: int = 0) -> Traced:
        traced = [each for each in tensors if isinstance(each, Traced)]
        if len(traced) < len(tensors):
            raise ModuleRefusal("it joins what does not depend on the inputs", "use a bias instead")
        nodes, rows = zip(*(self._layout.along(each, dim) for each in traced), strict=True)
        alike = zip(nodes, rows, strict=True)
        if not all(n.sides == nodes[0].sides and np.array_equal(r, rows[0]) for n, r in alike):
            raise ModuleRefusal("its parts have different positions", "flatten each part first")
        node = self._graph.concat(nodes)
        return Traced(node, labelled(rows[0], node.channels, dim))

    def glu(self, input: Traced, dim: int = -1) -> Traced:
        value, gate = (
            self._layout.rearranged(input.node, h) for h in np.split(input.labels, 2, dim)
        )
        opening = self._graph.function(formula("sigmoid", Z), gate.node)
        return value._replace(node=self._graph.product(value.node, opening))

    def _pooled(self, input: Traced, window: tuple[int, ...]) -> Traced:
        sides = self.shape[2:]
        node = self._layout.channels_first(input)
        if math.prod(window) > 1 and window == node.sides:
            node = self._graph.through(node, GlobalAveragePool(), ())
        elif math.prod(window) > 1:
            node = self._graph.through(node, AveragePool(_one("window", window)), sides)
        return self._image(node)

    def _image(self, node: Node) -> Traced:
        """Return the result of a convolution or a pooling. One position is taken for a vector."""
        if node.sides and node.positions == 1:
            node = self._graph.through(node, Flatten())
        return Traced(node, image_labels(node, self.shape[2:]))

    def _with_affine(self, node: Node, weight: Held | None, bias: Held | None) -> Node:
        if not isinstance(weight, Held | None) or not isinstance(bias, Held | None):
            raise ModuleRefusal("its gain or its offset is computed", "use parameters")
        node = self._parameters.gain(node, weight) if weight else node
        return self._parameters.offset(node, bias) if bias else node


def _one(what: str, sizes: Sizes) -> int:
    """Return the size that all sides have."""
    each: list[int] = np.atleast_1d(sizes).tolist()
    if len(set(each)) > 1:
        raise ModuleRefusal(
            f"its {what} is {spell(each)}, and the layers here treat both sides alike",
            f"make the {what} square, or use Conv1d for sequences",
        )
    return each[0]


def _padding(input: Traced, own: Sizes | str, size: int, stride: int) -> Padding | int:
    """Return the `Conv`'s padding that reads what PyTorch does, with any padding made before."""
    sides = np.array(input.labels.shape[2:])
    mode, earlier = input.padding or ("constant", ())
    # A row for each side, with its amounts at the front and the end. PyTorch lists the last first.
    amounts = np.reshape([*earlier, *[0] * (2 * len(sides) - len(earlier))], (-1, 2))[::-1]
    more = [(size - 1) // 2, size // 2] if own == "same" else 0 if own == "valid" else own
    if len(amounts) == len(sides) and not (mode == "circular" and np.any(more)):
        amounts = amounts + np.reshape(more, (-1, 2) if own == "same" else (-1, 1))
        outputs = (sides + amounts.sum(axis=1) - size) // stride + 1
        front = np.maximum((outputs - 1) * stride + size - sides, 0) // 2
        if (outputs == -(-sides // stride)).all() and (amounts[:, 0] == front).all():
            return "circular" if mode == "circular" else "same"
        if mode == "constant" and np.ptp(amounts) == 0:
            return int(amounts.max()) or "valid"
    raise ModuleRefusal(
        "its padding is uneven, or wraps round without keeping the size",
        'pad every end with the same number of zeros, or use padding="same"',
    )
