"""The snippets of /architectures."""

from collections.abc import Sequence

from nngp_dashboard.figures.matplotlib_code import Plot
from nngp_dashboard.page.scene import Snippet
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.scenes import snippets
from pages.architectures import scene
from pages.architectures.inputs import ANGLES, LENGTH
from pages.architectures.lesson import SHIFT
from pages.architectures.signals import Draw, Probe
from pages.architectures.stack import Design, Item, Skip

_SIZE = """\
def size(signal):
    return signal.squared_norm[..., 0]
"""
#: By view, the definitions of its quantities, and the place at which each is read off.
_QUANTITIES = {
    "depth": (snippets.quoted(scene.variance, scene.gap), {"variance": -1, "gap": -1}),
    "gradients": (_SIZE, {"size": 0}),
    "tokens": (snippets.quoted(scene.gap), {"gap": -1}),
    "shifts": (snippets.quoted(scene.likeness), {"likeness": -1}),
}


def snippet(settings: Settings, designs: Sequence[Design], probe: Probe, draw: Draw) -> Snippet:
    """Return Python that builds the network, and its twin, and sends the inputs through them."""
    named = dict(zip(("net", "twin"), designs, strict=False))
    sizes = f"width={draw.width}, networks={draw.networks}, rng={draw.seed}" * bool(draw.networks)
    if settings.view in _QUANTITIES:
        work, plots = _signals(settings, named, sizes)
    else:
        work, plots = _kernel(settings.view == "ntk", sizes)
    networks = "\n\n".join(map(_network, named, designs))
    code = f"""
{networks}


{snippets.quoted(probe.make)}

{snippets.MEAN_AND_ERROR}

x = {probe.make.__name__}({", ".join(map(repr, probe.arguments))})
{work}
"""
    return Snippet(code, plots)


def _kernel(tangent: bool, sizes: str) -> tuple[str, list[Plot]]:
    across = ANGLES.index(90)
    lines = [
        "" if tangent or not sizes else f"\n\n{snippets.quoted(scene.own_kernels)}\n",
        f"angles, exact = {list(ANGLES)}, net.{'ntk' if tangent else 'kernel'}(x)",
        f'print("between 0° and 90°", exact[0, {across}])',
    ]
    if sizes:
        forward = f"own_kernels(propagate_finite(net, x, {sizes}))"
        lines += [
            f"own = {f'finite_kernels(net, x, {sizes}).ntk' if tangent else forward}",
            f"mean, error = measured(own[:, 0, {across}])",
            'print("measured", mean, "±", error)',
        ]
    row = {"infinite width": "angles, exact[0]", "*": "angles, *measured(own[:, 0])"}
    one = {"*": "angles, angles, own[0]"} if sizes else {}
    return "\n".join(lines), [{"*": "angles, angles, exact"}, one, row]


def _signals(settings: Settings, named: dict[str, Design], sizes: str) -> tuple[str, list[Plot]]:
    view = settings.view
    definitions, places = _QUANTITIES[view]
    follow = "backpropagate" if view == "gradients" else "propagate"
    between = ', between="positions"' * (view == "tokens")
    lines = [f"\n\n{definitions}\n"]
    for name, design in named.items():
        lines.append(f"{name}_exact = {follow}({name}, x{between})")
        lines += [f"{name}_real = {follow}_finite({name}, x, {sizes}{between})"] * bool(sizes)
        if view != "shifts":
            rows = design.rows(of_tokens=view == "tokens")
            lines.append(snippets.listed(f"{name}_blocks", rows))
            lines.append(snippets.listed(f"{name}_rows", rows.values()) + "  # where they end")
    read = [*places.items(), *[("likeness", settings[SHIFT])] * (view == "shifts")]
    for quantity, at in read:
        lines += [f'print("{n}: {quantity}", {quantity}({n}_exact)[{at}])' for n in named]
        if sizes:
            lines.append(f"mean, error = measured({quantity}(net_real)[:, {at}])")
            lines.append('print("measured", mean, "±", error)')

    if view == "shifts":
        lines.append(f"places = np.arange({LENGTH})")
        patterns = {"notch": -1, "bump": 0, "shifted*": settings[SHIFT]}
        alike = _series("places", "likeness({name}_{kind})[..., :-1]")
        return "\n".join(lines), [
            {name: f"places + 1, x[{row}, :, 0]" for name, row in patterns.items()},
            alike | {"notch": "places[[0, -1]], [likeness(net_exact)[-1]] * 2"},
        ]
    floors = {quantity: scene.FLOOR if quantity == "gap" else 1e-30 for quantity in places}
    plots: list[Plot] = [
        _series("{name}_blocks", f"{quantity}({{name}}_{{kind}})[..., {{name}}_rows].clip({floor})")
        for quantity, floor in floors.items()
    ]
    if view == "tokens":
        lines.append(f"tokens = np.arange(1, {LENGTH + 1})")
        plots += [{"*": f"tokens, tokens, {name}_exact.correlation[-1]"} for name in named]
    return "\n".join(lines), plots


def _series(x: str, y: str) -> dict[str, str]:
    """Return the theory and the measurement of both networks, from templates of x and y."""
    exact, real = f"{x}, {y}", f"{x}, *measured({y})"
    return {
        "infinite width": exact.format(name="net", kind="exact"),
        "with*": exact.format(name="twin", kind="exact"),
        "width *, with*": real.format(name="twin", kind="real"),
        "width *": real.format(name="net", kind="real"),
    }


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
