"""The kinds of control. Each is bounded, and reads and writes its value as the text in a URL.

Labels, here and in figures, may hold `<sub>` and `<sup>`; see `escape.label` for a user's text.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Mapping
from dataclasses import KW_ONLY, dataclass, field, replace
from functools import cached_property
from typing import Any, Generic, Self, TypeAlias, TypeVar

import numpy as np

T = TypeVar("T")
Number = TypeVar("Number", int, float)
PointList: TypeAlias = tuple[tuple[float, float], ...]


class BadValueError(ValueError):
    """Text that a control cannot take. The message says what it takes; `instead` is shown."""

    def __init__(self, wanted: str, instead: object) -> None:
        super().__init__(wanted)
        self.instead = instead


@dataclass(frozen=True, eq=False)
class Control(ABC, Generic[T]):
    """One setting. `name` is its URL parameter; each value has its own state of `clears`."""

    name: str
    label: str
    default: T
    _: KW_ONLY
    clears: tuple["Control[Any]", ...] = ()
    #: If it has one, its value follows the visitor to every page that has this control.
    group: str = ""

    @abstractmethod
    def parse(self, text: str) -> T:
        """Return the value that `text` stands for, or raise BadValueError."""

    def format(self, value: T) -> str:
        """Return the text that `parse` turns back into `value`."""
        return str(value)

    def tidy(self, text: str) -> str:
        """Return valid `text` as it should stand in a link."""
        return text

    @abstractmethod
    def widget(self) -> dict[str, object]:
        """Return what the browser needs, beside name, label and value, to draw the control."""

    def editor(self, value: T) -> dict[str, Any]:
        """Return what the page's script needs to edit the value above the figures, if it does."""
        return {}

    @abstractmethod
    def examples(self) -> tuple[T, ...]:
        """Return values that span the control's range, with the extremes first and last."""


@dataclass(frozen=True, eq=False)
class Slider(Control[Number]):
    """A number, whole if the default is. The handle rests on `stops`; a link may fall between."""

    stops: tuple[Number, ...]

    def up_to(self, highest: Number) -> Self:
        """Return the same slider, cut short for a page that cannot afford its whole range."""
        return replace(self, stops=tuple(stop for stop in self.stops if stop <= highest))

    def parse(self, text: str) -> Number:
        low, high = self.stops[0], self.stops[-1]
        kind = "whole number" if isinstance(self.default, int) else "number"
        wanted = f"a {kind} from {self.format(low)} to {self.format(high)}"
        try:
            value = type(self.default)(text)
        except ValueError:
            raise BadValueError(wanted, self.default) from None
        if not low <= value <= high:
            raise BadValueError(
                wanted, low if value < low else high if value > high else self.default
            )
        return value

    def format(self, value: Number) -> str:
        return _shortest(value)

    def widget(self) -> dict[str, object]:
        return {"kind": "slider", "stops": self._written}

    @cached_property
    def _written(self) -> str:
        return " ".join(map(str, self.stops))

    def examples(self) -> tuple[Number, ...]:
        return self.stops


@dataclass(frozen=True, eq=False)
class Choice(Control[str]):
    """One of `options`, which maps the value in the URL to the label on the screen."""

    options: Mapping[str, str]
    _: KW_ONLY
    #: A few words on each option, shown under the menu.
    notes: Mapping[str, str] = field(default_factory=dict)
    #: An option that is a function through some points gets an editor for them under the menu.
    drawn: Mapping[str, "Points"] = field(default_factory=dict)

    def parse(self, text: str) -> str:
        if text not in self.options:
            raise BadValueError("one of " + ", ".join(self.options), self.default)
        return text

    def widget(self) -> dict[str, object]:
        return {
            "kind": "choice",
            "options": list(self.options.items()),
            "notes": dict(self.notes),
            "drawn": {option: own.for_editing(own.default) for option, own in self.drawn.items()},
        }

    def examples(self) -> tuple[str, ...]:
        return tuple(self.options)


@dataclass(frozen=True, eq=False)
class Tool(Choice):
    """A choice that is made above the figures (see `page/gestures.py`), not in the sidebar."""

    def widget(self) -> dict[str, object]:
        return {"kind": "hidden"}


@dataclass(frozen=True, eq=False)
class Toggle(Control[bool]):
    """On or off."""

    def parse(self, text: str) -> bool:
        if text not in ("on", "off"):
            raise BadValueError("on or off", self.default)
        return text == "on"

    def format(self, value: bool) -> str:
        return "on" if value else "off"

    def widget(self) -> dict[str, object]:
        return {"kind": "toggle"}

    def examples(self) -> tuple[bool, ...]:
        return (False, True)


@dataclass(frozen=True, eq=False)
class Seed(Control[int]):
    """The seed of every random draw, changed only by its button."""

    highest: int = 999_999

    def parse(self, text: str) -> int:
        return Slider(self.name, self.label, self.default, (0, self.highest)).parse(text)

    def widget(self) -> dict[str, object]:
        return {"kind": "seed", "highest": self.highest}

    def examples(self) -> tuple[int, ...]:
        return (0, 1, 2, 3, self.highest)


@dataclass(frozen=True, eq=False)
class Points(Control[PointList | None]):
    """Points edited on a figure (see `gestures.editing`). None stands for "not edited"."""

    fewest: int = 0
    most: int = 60
    bound: float = 100.0

    def parse(self, text: str) -> PointList | None:
        wanted = f"{self.fewest} to {self.most} pairs such as 0.5:-1,2:0, within ±{self.bound:g}"
        if not text:
            return self.default
        try:
            cells = [] if text == "none" else [pair.split(":") for pair in text.split(",")]
            pairs = tuple((float(x), float(y)) for x, y in cells)
        except ValueError:
            raise BadValueError(wanted, self.default) from None
        within = all(abs(number) <= self.bound for pair in pairs for number in pair)
        if not (within and self.fewest <= len(pairs) <= self.most):
            raise BadValueError(wanted, self.default)
        return pairs

    def format(self, value: PointList | None) -> str:
        if value is None:
            return ""
        return ",".join(f"{_shortest(x)}:{_shortest(y)}" for x, y in value) or "none"

    def widget(self) -> dict[str, object]:
        return {"kind": "hidden"}

    def for_editing(self, shown: PointList | None) -> dict[str, object]:
        """Return what the browser needs to edit the points, starting from those `shown`."""
        limits = {"fewest": self.fewest, "most": self.most, "bound": self.bound}
        return {"name": self.name, "points": self.format(shown), **limits}

    def examples(self) -> tuple[PointList | None, ...]:
        spread = np.linspace(-self.bound, self.bound, self.most).tolist()
        return (
            tuple((float(x), 1.0) for x in range(self.fewest)),
            self.default,
            ((1.0, 0.0), (1.0, 1.0), (0.0, 1.0)),
            tuple((x, x * (-1) ** index) for index, x in enumerate(spread)),
        )


@dataclass(frozen=True, eq=False)
class Text(Control[str]):
    """Text that rides in the link, for a part of `live` to make sense of."""

    longest: int

    def parse(self, text: str) -> str:
        if len(text) > self.longest:
            raise BadValueError(f"at most {self.longest:,} characters", self.default)
        return text

    def widget(self) -> dict[str, object]:
        return {"kind": "hidden"}

    def examples(self) -> tuple[str, ...]:
        return (self.default,)


def evenly(low: float, high: float, step: float) -> tuple[float, ...]:
    """Return a slider's stops from `low` to `high`, `step` apart."""
    count = round((high - low) / step) + 1
    return tuple(round(low + index * step, 10) + 0.0 for index in range(count))


def by_ratio(low: float, high: float, per_decade: int = 20) -> tuple[float, ...]:
    """Return stops that are evenly spaced on a log scale, each rounded to two digits."""
    count = round(per_decade * math.log10(high / low)) + 1
    return tuple(sorted({float(f"{stop:.2g}") for stop in np.geomspace(low, high, count)}))


def _shortest(number: float) -> str:
    return str(number).removesuffix(".0")
