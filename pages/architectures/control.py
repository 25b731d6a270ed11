"""A stack as the text in a link: `dense/skip-tanh-dense:1:0.3/flatten,dense`.

Slashes part the first layers, the block and the last layers, and commas the layers of each. A
layer's values follow its name. The browser knows nothing of this text: it is given the layers as
JSON, and puts its edits in the address as JSON, which the answer replaces by the text.
"""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from itertools import zip_longest
from typing import Any

from nngp_dashboard.page.controls import BadValueError, Control
from pages.architectures.kinds import KINDS
from pages.architectures.stack import Chip, Item, Skip, Stack, opened

MOST = 16
_PLACES = 4


def read(text: str) -> Stack:
    """Return the stack that the text stands for, or raise BadValueError."""
    parts = [part.split(",") if part else [] for part in text.replace(" ", "").lower().split("/")]
    if len(parts) != len(Stack._fields):
        raise BadValueError("three lists of layers, such as dense/relu,dense/flatten,dense", None)
    stack = Stack(*(tuple(map(_item, part)) for part in parts))
    if not 1 <= sum(len(opened(part)) for part in stack) <= MOST:
        raise BadValueError(f"1 to {MOST} layers", None)
    return stack


def _item(text: str) -> Item:
    head, *branch = text.split("-")
    return Skip(tuple(map(_layer, branch))) if head == "skip" and branch else _layer(text)


def _layer(text: str) -> Chip:
    kind, *given = text.split(":")
    if kind not in KINDS:
        raise BadValueError("made of the layers " + ", ".join(KINDS), None)
    fields, values = KINDS[kind].fields, []
    if len(given) > len(fields):
        raise BadValueError(f"written with at most {len(fields)} values after {kind}", None)
    for field, written in zip_longest(fields, given):
        try:
            value = field.default if written is None else field.parse(written)
        except BadValueError as wanted:
            raise BadValueError(f"written with {wanted} as {kind}'s {field.name}", None) from None
        # A smaller number would be written with a minus sign, which joins a skip's layers.
        values.append(abs(round(value, _PLACES)) if isinstance(value, float) else value)
    return Chip(kind, tuple(values))


def _written(item: Item) -> str:
    if isinstance(item, Skip):
        return "-".join(["skip", *map(_written, item.branch)])
    given = list(zip(KINDS[item.kind].fields, item.values, strict=True))
    while given and given[-1][0].default == given[-1][1]:
        given.pop()
    return ":".join([item.kind, *(field.format(value) for field, value in given)])


def _drawn(item: Item | tuple[Any, ...]) -> object:
    """Return a stack, or any part of one, as lists of {kind, values}."""
    if not isinstance(item, Chip):
        return [*map(_drawn, item.branch if isinstance(item, Skip) else item)]
    given = zip(KINDS[item.kind].fields, item.values, strict=True)
    return {"kind": item.kind, "values": [field.format(value) for field, value in given]}


def _from_drawing(text: str) -> str:
    def spelt(item: Any) -> str:
        if isinstance(item, list):
            return "-".join(["skip", *map(spelt, item)])
        return ":".join([item["kind"], *item["values"]])

    try:
        return "/".join(",".join(map(spelt, part)) for part in json.loads(text))
    except (ValueError, TypeError, KeyError, RecursionError):
        return ""  # `read` says what is wanted.


@dataclass(frozen=True, eq=False)
class StackEditor(Control[Stack | None]):
    """A stack, drawn above the figures. None stands for the unedited one among `starts`."""

    #: By the value of the control that is named `family`.
    starts: Mapping[str, Stack]
    family: str
    #: The name of the control that repeats the block.
    repeats: str

    def parse(self, text: str) -> Stack | None:
        return read(_from_drawing(text) if text[0] == "[" else text) if text else None

    def tidy(self, text: str) -> str:
        return self.format(self.parse(text))

    def format(self, value: Stack | None) -> str:
        return "/".join(",".join(map(_written, part)) for part in value or ())

    def widget(self) -> dict[str, object]:
        return {"kind": "hidden"}

    def editor(self, value: Stack | None) -> dict[str, object]:
        return self._described | {"edited": value and _drawn(value)}

    @cached_property
    def _described(self) -> dict[str, object]:
        def described(field: Control[object]) -> dict[str, object]:
            default = field.format(field.default)
            return {"name": field.name, "label": field.label, "default": default, **field.widget()}

        return {
            "name": self.name,
            "family": self.family,
            "repeats": self.repeats,
            "most": MOST,
            "starts": {name: _drawn(stack) for name, stack in self.starts.items()},
            "kinds": {
                name: {"label": kind.label, "fields": [*map(described, kind.fields)]}
                for name, kind in KINDS.items()
            },
        }

    def examples(self) -> tuple[Stack | None, ...]:
        return (
            read("dense:0//flatten"),
            None,
            *self.starts.values(),
            read("dense/relu,relu/"),
            read("dense:1:0:0:1/concat,dropout:0.9,gate:4:3:erf/flatten,dense"),
            read("conv:4:3:5:same/skip-gelu-attention:4:3:20/pool:4,sign,average,dense:4:3"),
        )
