"""The snippets of /architectures."""

import re
from collections.abc import Sequence
from functools import cache

from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes import snippets
from pages.architectures.inputs import ANGLES, LENGTH
from pages.architectures.lesson import SHIFT
from pages.architectures.signals import Draw, Probe
from pages.architectures.stack import Design, Item, Skip

_quoted = cache(snippets.quoted)


def snippet(settings: Settings, designs: Sequence[Design], probe: Probe, draw: Draw) -> str:
    """Return Python that builds the network, and its twin, and prints the page's numbers."""
    names = ("net", "twin")[: len(designs)]
    networks = "\n\n".join(map(_network, names, designs))
    classes = ", ".join(sorted(set(re.findall(r"\b([A-Z]\w+)\(", networks))))
    between = ', between="positions"' if probe.between == "positions" else ""
    follow = "backpropagate" if settings.view == "gradients" else "propagate"
    imports = f"from nngp_core.stability import {follow}, {follow}_finite"
    sizes = f"width={draw.width}, networks={draw.networks}, rng={draw.seed}"
    lines = [f"{name}_exact = {follow}({name}, x{between})" for name in names]
    real = f"real = {follow}_finite(net, x, {sizes}{between})"
    if settings.view == "ntk":
        imports, lines = "from nngp_core.training import finite_kernels", ["net_exact = net.ntk(x)"]
        real = f"real = finite_kernels(net, x, {sizes}).ntk"
    lines += [real] if draw.networks else []
    for label, number in _numbers(settings).items():
        for name in names:
            lines.append(f'print("{name}: {label}", {number.format(f"{name}_exact")})')
        if draw.networks:
            lines.append(f"mean = sample_mean({number.format('real')})")
            lines.append(snippets.measured(f"measured: {label}", "mean"))
    if settings.view == "kernel":
        lines.append('print("kernel", net.kernel(x).round(3), sep="\\n")')
    body = "\n".join(lines)
    return f"""
import numpy as np
from nngp_core.experiments import sample_mean
from nngp_core.layers import {classes}
{imports}

{networks}

{_quoted(probe.make)}
x = {probe.make.__name__}({", ".join(map(repr, probe.arguments))})
{body}
"""


def _numbers(settings: Settings) -> dict[str, str]:
    """Return each number as an expression, with {0} for what was computed."""
    if settings.view == "gradients":
        return {"squared gradient in the first layer": "{0}.squared_norm[..., 0, 0]"}
    if settings.view == "ntk":
        return {"Θ(0°, 90°)": f"{{0}}[..., 0, {ANGLES.index(90)}]"}
    if settings.view == "kernel":
        across = ANGLES.index(90)
        sds = f"np.sqrt({{0}}.variance[..., -1, [0, {across}]]).prod(axis=-1)"
        return {"k(0°, 90°)": f"{{0}}.correlation[..., -1, 0, {across}] * {sds}"}
    if settings.view == "shifts":
        shift = settings[SHIFT]
        return {
            "correlation with the shifted bump": f"{{0}}.correlation[..., -1, 0, {shift}]",
            "correlation with the notch": "{0}.correlation[..., -1, 0, -1]",
        }
    if settings.view == "tokens":
        pairs = LENGTH * (LENGTH - 1)
        return {"mean gap": f"{{0}}.gap[..., -1, :, :].sum(axis=(-2, -1)) / {pairs}"}
    return {"variance": "{0}.variance[..., -1, 0]", "gap": "{0}.gap[..., -1, 0, 1]"}


def _network(name: str, design: Design) -> str:
    first, block, last = design.stack
    repeated = [f"*{design.blocks} * [", *_lines(block), "],"] if block else []
    inside = [*_lines(first), *(f"    {line}" for line in repeated), *_lines(last)]
    return "\n".join([f"{name} = Sequential(", *inside, ")"])


def _lines(items: Sequence[Item]) -> list[str]:
    lines = []
    for item in items:
        if isinstance(item, Skip):
            lines += ["Residual(", *_lines(item.branch), "),"]
        else:
            lines.append(f"{item.built()!r},".replace("'", '"'))
    return [f"    {line}" for line in lines]
