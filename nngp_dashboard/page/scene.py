"""What a page shows, as plain data."""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass
from typing import Any, TypeAlias

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.figures.primitives import Figure


@dataclass(frozen=True)
class Reading:
    """A live number under the figure, with its standard error if it was measured."""

    label: str
    value: float | str
    error: float | None = None
    unit: str = ""
    #: The same number under the pinned settings, as text.
    pinned: str = ""
    #: The size of the terms that may have cancelled in it. What rounding leaves of them reads 0.
    scale: float = 0.0

    def __str__(self) -> str:
        if isinstance(self.value, str):
            return self.value
        if abs(self.value) < 1e-13 * self.scale:
            return f"0{self.unit}"
        # Samples that differ only by rounding have no spread to speak of.
        if self.error is None or 0 < self.error < 1e-13 * max(abs(self.value), self.scale):
            return f"{_digits(self.value, 4)}{self.unit}"
        if 1e-5 <= self.error < 100 and abs(self.value) < 1e5:
            # Digits beyond the error's second would be noise.
            places = 1 - math.floor(math.log10(self.error))
            return f"{self.value:z.{places}f} ± {self.error:.{places}f}{self.unit}".replace(
                "-", "−"
            )
        return f"{_digits(self.value, 4)} ± {_digits(self.error, 2)}{self.unit}"


def _digits(number: float, count: int) -> str:
    if math.isinf(number):
        return "∞" if number > 0 else "−∞"
    if number == round(number) and abs(number) < 1e6:
        return f"{round(number):,}".replace("-", "−")
    mantissa, _, exponent = f"{number:.{count}g}".partition("e")
    return (mantissa + (f" × 10<sup>{int(exponent)}</sup>" if exponent else "")).replace("-", "−")


#: A row of figures, and the numbers under it.
Picture: TypeAlias = tuple[list[Figure], list[Reading]]


@dataclass(frozen=True)
class Aside:
    """A small table of text beside the figures, with a sentence above it and one below."""

    columns: Mapping[str, Sequence[str]]
    title: str = ""
    remark: str = ""


@dataclass(frozen=True)
class Snippet:
    """Python that computes a scene afresh, with the library alone."""

    #: Prints every reading with its standard error. `live/python.py` works out its imports.
    code: str
    #: For each figure and then each thumbnail, its series in terms of the code's variables.
    plots: Sequence[Plot]


@dataclass(frozen=True)
class Scene:
    """Everything that a page shows at one moment. Its texts are labels, as in `controls`."""

    #: Side by side, or stacked on a phone.
    figures: Sequence[Figure]
    #: One line of live numbers under them all.
    readings: Sequence[Reading] = ()
    _: KW_ONLY
    #: Or a line under each figure, if they are equally wide.
    under_each: Sequence[Sequence[Reading]] = ()
    #: Of each plot, in pixels. The default leaves room for the numbers on a projector.
    height: int = 380
    #: A second row, of low figures.
    thumbnails: Sequence[Figure] = ()
    aside: Aside | None = None
    #: Why something is missing from the picture, or looks odd.
    note: str = ""
    credit: str = ""
    snippet: Snippet | None = None
    #: In a comparison, the pinned scene and the present one, as they would be alone.
    compares: tuple["Scene", "Scene"] | None = None

    def editable(self) -> dict[str, dict[str, Any]]:
        """Return, by their control's name, the points that the pointer can edit in the figures."""
        edits = (figure["layout"]["meta"].get("edit") for figure in self.figures)
        return {edit["name"]: edit for edit in edits if edit}

    def labels(self) -> Iterator[str]:
        """Yield the titles, the legends, and the numbers with their names, as they are read."""
        for figure in self.figures:
            yield figure["layout"]["title"]["text"]
            yield from (trace["name"] for trace in figure["data"] if trace.get("showlegend"))
        for line in self.under_each or [self.readings]:
            for reading in line:
                yield from (reading.label, str(reading))
