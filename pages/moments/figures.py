"""A Gaussian on its way through an activation, with each piece in one shade throughout."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nngp_core.typing import Array
from nngp_dashboard.figures.primitives import (
    Figure,
    Span,
    Trace,
    axis,
    band,
    drawing,
    figure,
    line,
    points,
    rule,
    unlisted,
)
from nngp_dashboard.figures.theme import APPROXIMATION, DATA, THEORY, Role
from nngp_dashboard.page.controls import PointList

# Pieces lighter than this would only crowd the labels.
_LABELLED = 0.01


@dataclass(frozen=True)
class Piece:
    """A stretch of the input on which the activation is straight; all of it for a smooth one."""

    weight: float
    #: Inputs along the piece, as far as the plot reaches, with their density and activation.
    z: Array
    density: Array
    a: Array
    #: The value of a flat piece, or None for one that spreads its weight.
    level: float | None
    #: What the piece adds to the output's density, in each bin.
    spread: Array


def input_density(pieces: Sequence[Piece], span: Span) -> Figure:
    """Return the input's bell, cut into pieces that are labelled with their weights."""
    traces = [
        drawing(band(piece.z, 0 * piece.z, piece.density, role, opacity=opacity))
        for piece, (role, opacity) in zip(pieces, _shades(pieces), strict=True)
    ]
    z, density = np.hstack([(piece.z, piece.density) for piece in pieces])
    heavy = [piece for piece in pieces if piece.weight >= _LABELLED and len(pieces) > 1]
    labels = [
        _label(piece.weight, _centre(piece.z, piece.density), 0, yshift=16 + 26 * (index % 2))
        for index, piece in enumerate(heavy)
    ]
    return figure(
        *traces,
        unlisted(line(z, density, THEORY, "input", width=2)),
        title="In: a Gaussian",
        x=axis("z", span),
        y="density",
        annotations=labels,
    )


def graph(
    pieces: Sequence[Piece],
    tangent: Array,
    spans: tuple[Span, Span],
    handles: PointList,
    title: str,
) -> Figure:
    """Return the activation, its `tangent` at the mean as rows z and a, and any handles to drag."""
    traces = [
        unlisted(line(piece.z, piece.a, role, "activation", width=4.5))
        for piece, (role, _) in zip(pieces, _shades(pieces), strict=True)
    ]
    traces.insert(0, line(tangent[0], tangent[1], APPROXIMATION, "linearised at the mean"))
    if handles:
        x, y = zip(*handles, strict=True)
        traces.append(unlisted(points(x, y, DATA, "your points", size=14)))
    return figure(
        *traces,
        title=title,
        x=axis("z", spans[0]),
        y=axis("a = φ(z)", spans[1]),
        shapes=[rule(x=piece.z[0]) for piece in pieces[1:]],
    )


def output_density(pieces: Sequence[Piece], edges: Array, span: Span) -> Figure:
    """Return the output on its side, level with the graph: stacked densities and point masses."""
    traces: list[Trace] = []
    a, below = (edges[1:] + edges[:-1]) / 2, np.zeros(len(edges) - 1)
    name = "truncated Gaussian" if len(pieces) > 1 else ""
    masses: dict[float, float] = {}
    for piece, (role, opacity) in zip(pieces, _shades(pieces), strict=True):
        if piece.level is not None:
            masses[piece.level] = masses.get(piece.level, 0.0) + piece.weight
        elif piece.spread.any():
            upright = band(a, below, below + piece.spread, role, name, opacity=opacity)
            traces.append(drawing(upright | {"x": upright["y"], "y": upright["x"]}))
            below, name = below + piece.spread, ""
    if below.any():
        traces.append(
            unlisted(line(np.pad(below, 1), np.pad(a, 1, "edge"), THEORY, "density", width=2))
        )
    for index, (level, weight) in enumerate(masses.items()):
        stem = line([0.0, weight], [level, level], DATA, "" if index else "point mass", width=5)
        traces += [drawing(stem), unlisted(points([weight], [level], DATA, "point mass", size=14))]
    return figure(
        *traces,
        title="Out: a mixture" if len(pieces) > 1 else "Out: a bent Gaussian",
        x="density, or weight of a point mass" if masses else "density",
        y=axis("a", span),
        annotations=[
            _label(weight, weight, level, yshift=-19 if level <= span[0] / 2 + span[1] / 2 else 19)
            for level, weight in masses.items()
            if weight >= _LABELLED
        ],
    )


def _shades(pieces: Sequence[Piece]) -> list[tuple[Role, float]]:
    return [
        (THEORY, 0.2 if index % 2 == 0 and len(pieces) > 1 else 0.4)
        if piece.level is None
        else (DATA, 0.16)
        for index, piece in enumerate(pieces)
    ]


def _centre(z: Array, density: Array) -> float:
    return float(np.trapezoid(z * density, z) / np.trapezoid(density, z))


def _label(weight: float, x: float, y: float, **more: object) -> dict[str, object]:
    text = f"<b>{weight:.0%}</b>"
    return {"x": x, "y": y, "text": text, "showarrow": False, "font": {"size": 16}, **more}
