"""A visitor's network: layers that come first, a block that is repeated, and last layers."""

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple, TypeAlias

from nngp_core import ACTIVATIONS, Refusal
from nngp_core.layers import Residual, Sequential, StackRefusal
from pages.architectures.kinds import JOINING, KINDS, WEIGHTED

#: With the block's repeats written out. The first keeps variances within float64, and the second
#: ordinary theory within a second.
_MOST_LAYERS, _MOST_ACTIVATIONS = 240, 72
_OTHER_READOUT = {"average": "flatten", "flatten": "average"}
#: For causes whose cure in the library is something that the editor does not offer.
_CURES = {
    "but gets vectors": "put it before any Flatten or GlobalAveragePool",
    "its shortcut carries the data": "put a Dense or Conv before the skip connection",
    "positions but its shortcut": "move the pooling out of the skip connection",
    "its branch 1 carries the data": "put a Dense or Conv before it",
    "Concat has joined": "put a Dense or Conv between them",
    "a filter of size": "make the filter smaller, or pad with zeros",
}


@dataclass(frozen=True)
class Chip:
    """A layer as it is drawn: one of `KINDS`, with a value for each of its fields."""

    kind: str
    values: tuple[Any, ...] = ()

    def built(self) -> Any:
        """Return the layer as `Sequential` takes it."""
        names = (field.name for field in KINDS[self.kind].fields)
        return KINDS[self.kind].make(**dict(zip(names, self.values, strict=True)))


@dataclass(frozen=True)
class Skip:
    """Layers with a skip connection around them."""

    branch: tuple[Chip, ...]

    def built(self) -> Residual:
        """Return the residual block."""
        return Residual(*(layer.built() for layer in self.branch))


Item: TypeAlias = Chip | Skip


def opened(items: Iterable[Item]) -> list[Chip]:
    """Return the layers, those inside skip connections included."""
    return [one for item in items for one in (item.branch if isinstance(item, Skip) else [item])]


class Stack(NamedTuple):
    """The three parts of a network."""

    first: tuple[Item, ...]
    block: tuple[Item, ...]
    last: tuple[Item, ...]

    def without_skips(self) -> "Stack":
        """Return the same layers with every skip connection cut."""
        return self._with_each_part(opened)

    def with_other_readout(self) -> "Stack":
        """Return the same layers with Flatten for GlobalAveragePool, and the other way round."""
        swaps: dict[Item, Item] = {Chip(a): Chip(b) for a, b in _OTHER_READOUT.items()}
        return self._with_each_part(lambda part: [swaps.get(item, item) for item in part])

    def _with_each_part(self, change: Callable[[tuple[Item, ...]], Iterable[Item]]) -> "Stack":
        return Stack(*(tuple(change(part)) for part in self))


@dataclass(frozen=True)
class Design:
    """A stack with so many `blocks`. Stage 0 is its first part, and stage `blocks` + 1 its last."""

    stack: Stack
    blocks: int

    @property
    def layers(self) -> list[Chip]:
        """Every layer that an input meets."""
        return opened(item for _, _, item in self._places())

    def network(self) -> Sequential:
        """Return the network, unless it is too long or the theory does not cover it."""
        layers = self.layers
        activations = sum(layer.kind in (*ACTIVATIONS, "gate", "concat") for layer in layers)
        for count, what, most in (
            (len(layers), "layers", _MOST_LAYERS),
            (activations, "activations", _MOST_ACTIVATIONS),
        ):
            if count > most:
                raise Refusal(
                    f"this network has {count} {what} and the page takes {most}; use fewer blocks"
                )
        first, block, last = ([item.built() for item in part] for part in self.stack)
        return Sequential(*first, *block * self.blocks, *last)

    def rows(self, *, of_tokens: bool = False) -> dict[int, int]:
        """Return the last row of a `Propagation` within each stage that has one."""
        followed: list[tuple[int, bool]] = []
        for stage, _, item in self._places():
            if of_tokens and isinstance(item, Chip) and item.kind in JOINING:
                break
            followed.append((stage, isinstance(item, Skip) or item.kind in WEIGHTED))
        stages = [stage for stage, weighted in followed[:-1] if weighted]
        stages += [stage for stage, _ in followed[-1:]]
        return {stage: row for row, stage in enumerate(stages)}

    @contextmanager
    def places_as_drawn(self) -> Iterator[None]:
        """Reword a refusal, which counts through all the repeats, to point into the drawing."""
        try:
            yield
        except StackRefusal as refusal:
            outer, *inner = refusal.places
            stage, place, _ = list(self._places())[outer.number - 1]
            part = {0: "First", 1: "Block", self.blocks + 1: "Last"}.get(stage)
            where = f"in “{part}”" if part else f"in repeat {stage} of “Block”"
            cause = refusal.cause
            cure = next((own for words, own in _CURES.items() if words in cause), refusal.cure)
            drawn = outer._replace(part=f"{where}, layer", number=place)
            raise StackRefusal(cause, cure, (drawn, *inner)) from None

    def _places(self) -> Iterator[tuple[int, int, Item]]:
        first, block, last = self.stack
        for stage, part in enumerate([first, *[block] * self.blocks, last]):
            yield from ((stage, place, item) for place, item in enumerate(part, 1))
