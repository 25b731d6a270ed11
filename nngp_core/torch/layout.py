"""Which entry of a tensor is which input, position and channel.

Each entry carries a label: its index in the flattened (n, *sides, channels) array that the layers
would hold. A view or a transpose is applied to the labels too, so a later call can tell what lies
along an axis, however the module has put it there.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from nngp_core.layers import Flatten
from nngp_core.torch.graph import Graph
from nngp_core.torch.nodes import ModuleRefusal, Node
from nngp_core.typing import Indices

#: The number of inputs that the module is run on: the fewest that show whether it mixes them.
INPUTS = 2


class Traced(NamedTuple):
    """A tensor that depends on the inputs."""

    node: Node
    #: In the tensor's shape. Each number below their count is there once.
    labels: Indices
    #: The mode and the amounts of a padding that the tensor has but the labels do not.
    padding: tuple[str, tuple[int, ...]] | None = None


class Layout:
    """Reads labels. The inputs have no layout until a layer shows what it takes for channels."""

    def __init__(self, graph: Graph, shape: tuple[int, ...]) -> None:
        self._graph, size = graph, math.prod(shape)
        self._data = Node(None, (), "the input", (), size)
        self._flat = Node(Flatten(), (self._data,), "the input", (), size)
        self._arranged: Node | None = None
        self.input = Traced(self._flat, np.arange(INPUTS * size).reshape(INPUTS, *shape))
        #: Where the values of one input of the layers are in one of the module's.
        self.order = self.input.labels[0] if 0 < len(shape) <= 3 else np.arange(size)

    def along(self, x: Traced, axis: int) -> tuple[Node, Indices]:
        """Return the node whose channels lie along this axis, flattened if positions do too.

        With it comes the number of the input and position at each place of the other axes.
        """
        fibres = np.moveaxis(np.atleast_1d(x.labels), axis, -1)
        node, size = x.node, fibres.shape[-1]
        if self._is_data(node) and size != node.channels and node.channels % size == 0:
            plain = len(fibres) == INPUTS and fibres.ndim <= 4
            node = self._arrange(node, fibres if plain else fibres.reshape(INPUTS, -1, size))
            return node, np.arange(fibres.size // size).reshape(fibres.shape[:-1])
        if size in (node.channels, node.channels * node.positions) and _are_runs(fibres, size):
            flat = node if size == node.channels else self._graph.through(node, Flatten())
            return flat, fibres[..., 0] // size
        raise ModuleRefusal(
            f"it acts along an axis of {size:,} values that are not the channels of one position, "
            "nor all the values of one input",
            "keep the batch first, and move the channels to that axis or flatten each input",
        )

    def channels_first(self, x: Traced) -> Node:
        """Return the node that a convolution or a pooling reads."""
        node, labels = x.node, np.moveaxis(x.labels, 1, -1)
        if self._is_data(node):
            return self._arrange(node, labels)
        sides = node.sides or (1,) * (labels.ndim - 2)
        rows = np.arange(INPUTS * node.positions).reshape(INPUTS, *sides, 1)
        if labels.shape[:-1] == rows.shape[:-1] and (labels // node.channels == rows).all():
            return node
        raise ModuleRefusal(
            "its input is not (inputs, channels, *positions) as the "
            "layers before it left them; channels are widened, and cannot become positions",
            "undo any reshaping before it, and begin with a convolution",
        )

    def rearranged(self, node: Node, labels: Indices) -> Traced:
        """Return what a view has made of a tensor, if it has kept every position."""
        rows, channels = np.divmod(labels, node.channels)
        kept = np.unique(channels)
        if labels.size == INPUTS * node.positions * len(kept) == len(np.unique(labels)):
            if len(kept) == node.channels:
                return Traced(node, labels)
            part = self._graph.part(node, kept.tolist())
            return Traced(part, rows * len(kept) + np.searchsorted(kept, channels))
        raise ModuleRefusal(
            "it picks or repeats inputs or positions",
            "take the mean over all positions, or flatten them",
        )

    def _is_data(self, node: Node) -> bool:
        return node.as_function[1] is self._flat

    def _arrange(self, node: Node, labels: Indices) -> Node:
        """Return the data with the sides and channels that these labels have."""
        order = labels[0]
        if len(labels) != INPUTS or not np.array_equal(labels[1], order + order.size):
            raise ModuleRefusal(
                "it does not get the inputs along its first axis",
                "keep the batch first, in the example and in the module",
            )
        if self._arranged is None:
            # It stands for the data as they are, and so for no layer.
            self._arranged = Node(
                None, (self._data,), "the input", order.shape[:-1], order.shape[-1]
            )
            self.order = order
        elif not np.array_equal(order, self.order):
            raise ModuleRefusal(
                "it reads the inputs in another arrangement than an earlier layer did",
                "let one first layer read them, and branch after it",
            )
        self._graph.closed(node)  # It refuses all but a constant factor.
        return self._graph.function(node.as_function[0], self._arranged)


def labelled(rows: Indices, channels: int, axis: int = -1) -> Indices:
    """Return the labels of a tensor that has new channels along an axis, for each of the rows."""
    return np.moveaxis(rows[..., None] * channels + np.arange(channels), -1, axis)


def image_labels(node: Node, sides: Sequence[int]) -> Indices:
    """Return the labels of a node that is held as (inputs, channels, *sides)."""
    return labelled(np.arange(INPUTS * node.positions).reshape(INPUTS, *sides), node.channels, 1)


def is_per_channel(x: Traced, shape: tuple[int, ...]) -> bool:
    """Return whether a tensor of this shape, broadcast to x, has one entry for each channel."""
    size = math.prod(shape)
    if size != x.node.channels or np.broadcast_shapes(shape, x.labels.shape) != x.labels.shape:
        return False
    entries = np.broadcast_to(np.arange(size).reshape(shape), x.labels.shape)
    return len(np.unique(entries * size + x.labels % size)) == size


def _are_runs(fibres: Indices, size: int) -> bool:
    """Return whether each fibre is one run of labels, and all have their channels in one order."""
    rows, channels = np.divmod(fibres.reshape(-1, size), size)
    return bool((rows == rows[:, :1]).all() and (channels == channels[0]).all())
