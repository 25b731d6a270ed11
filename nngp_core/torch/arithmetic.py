"""What +, −, × and their kin mean, between traced values, parameters and numbers."""

import numpy as np

from nngp_core.torch.formula import Formula, formula
from nngp_core.torch.graph import Graph, require_wide
from nngp_core.torch.layout import Traced, is_per_channel
from nngp_core.torch.nodes import ModuleRefusal
from nngp_core.torch.parameters import Held, Parameters

#: From the name of a function of PyTorch to the operation of a formula.
SIGNS = {
    **dict.fromkeys(("add",), "+"),
    **dict.fromkeys(("sub", "subtract"), "-"),
    **dict.fromkeys(("mul", "multiply"), "*"),
    **dict.fromkeys(("div", "divide", "truediv", "true_divide"), "/"),
    **dict.fromkeys(("pow",), "**"),
    **dict.fromkeys(("maximum", "max"), "maximum"),
    **dict.fromkeys(("minimum", "min"), "minimum"),
}


class Arithmetic:
    """Combines two operands, of which at least one is `Traced` or `Held`."""

    def __init__(self, graph: Graph, parameters: Parameters) -> None:
        self._graph, self._parameters = graph, parameters

    def combine(self, sign: str, first: object, second: object) -> Traced | Held:
        """Return first `sign` second."""
        if isinstance(first, Traced) or isinstance(second, Traced):
            first, second = as_number(first), as_number(second)
        match first, second:
            case (Traced() as x, float()) | (float(), Traced() as x):
                return self._formula(sign, x, first, second)
            case Traced(), Traced() if _are_one_node(first, second):
                return self._formula(sign, first, first, second)
            case _, Traced() | Held() if sign == "-":
                return self.combine("+", first, self.combine("*", second, -1.0))
            case Traced(), Traced() if sign in ("+", "*"):
                return self._join(sign, first, second)
            case Traced(), Traced():
                raise ModuleRefusal(
                    "two layers' outputs have a rule only for their sum and their product",
                    "add or multiply them",
                )
            case (Traced() as x, Held() as held) | (Held() as held, Traced() as x):
                return self._with_parameter(sign, x, held)
            case (Held() as held, other) | (other, Held() as held) if sign == "*":
                return _scaled(held, as_number(other))
            case Held(), _ if sign == "/" and isinstance(divisor := as_number(second), float):
                return _scaled(first, 1 / divisor if divisor else None)
            case (Traced(), _) | (_, Traced()):
                raise ModuleRefusal(
                    "its other operand differs from one channel or position to the next",
                    "use one number, or do that to the inputs before they go into the module",
                )
        raise _computed()

    def _formula(self, sign: str, x: Traced, *operands: object) -> Traced:
        parts: list[Formula | float] = [
            each.node.as_function[0] if isinstance(each, Traced) else each
            for each in operands
            if isinstance(each, Traced | float)
        ]
        return x._replace(node=self._graph.function(formula(sign, *parts), x.node.as_function[1]))

    def _join(self, sign: str, first: Traced, second: Traced) -> Traced:
        if not (first.node.wide and second.node.wide):
            raise ModuleRefusal(
                "one of its sides carries the data, whose channels are not widened",
                "put a Linear or a convolution before the block, or on that side",
            )
        if not _are_aligned(first, second):
            raise ModuleRefusal(
                "its two sides do not match, position for position and channel for channel",
                "give them one shape and one order, with no broadcasting",
            )
        join = self._graph.sum if sign == "+" else self._graph.product
        return first._replace(node=join(first.node, second.node))

    def _with_parameter(self, sign: str, x: Traced, held: Held) -> Traced:
        require_wide(x.node)
        if sign not in ("+", "*") or not is_per_channel(x, held.shape):
            freeze = "call requires_grad_(False) on it, or " if held.constant is not None else ""
            raise ModuleRefusal(
                f"{held.name} is not a bias or a gain with one entry for each channel, and has no "
                "rule here",
                f"{freeze}leave it out",
            )
        apply = self._parameters.offset if sign == "+" else self._parameters.gain
        return x._replace(node=apply(x.node, held))


def as_number(operand: object) -> object:
    """Return the value of a number, or of a constant that is not trained; else the operand."""
    if isinstance(operand, Held):
        return operand if operand.trained or operand.constant is None else operand.constant
    if isinstance(operand, np.ndarray) and operand.size and np.ptp(operand) == 0:
        return float(operand.flat[0])
    return float(operand) if isinstance(operand, int | float | np.number) else operand


def _are_aligned(first: Traced, second: Traced) -> bool:
    same = (first.node.sides, first.node.channels) == (second.node.sides, second.node.channels)
    return same and np.array_equal(first.labels, second.labels)


def _are_one_node(first: Traced, second: Traced) -> bool:
    return first.node.as_function[1] is second.node.as_function[1] and _are_aligned(first, second)


def _scaled(held: Held, factor: object) -> Held:
    if not isinstance(factor, float):
        raise _computed()
    return held._replace(factor=held.factor * factor)


def _computed() -> ModuleRefusal:
    return ModuleRefusal(
        "it computes with parameters, whose result has no distribution to read",
        "use each parameter as it is, or times a number",
    )
