"""From the name and the arguments of one call of PyTorch to its meaning."""

import inspect
import re
from collections.abc import Callable, Mapping, Sequence
from typing import Any, TypeVar

import numpy as np

from nngp_core.torch import unsupported
from nngp_core.torch.arithmetic import SIGNS, Arithmetic, as_number
from nngp_core.torch.elementwise import ACTIVATIONS
from nngp_core.torch.graph import Graph
from nngp_core.torch.initialisers import Stated
from nngp_core.torch.layout import Layout, Traced
from nngp_core.torch.nodes import ModuleRefusal
from nngp_core.torch.operations import Operations
from nngp_core.torch.parameters import Held, Parameters

Result = TypeVar("Result")

# The names of PyTorch's functions, for each method of `Operations` that is not simply one's own.
_METHODS = {
    r"linear|matmul|pad|mean|sum|dropout|layer_norm|rms_norm|batch_norm|cat|glu": None,
    r"mm|mv": "matmul",
    r"conv[12]d": "conv",
    r"avg_pool[12]d": "avg_pool",
    r"adaptive_avg_pool[12]d": "adaptive_avg_pool",
    r"dropout[123]d|(feature_)?alpha_dropout": "other_dropout",
    r"concat(enate)?": "cat",
}
_KEYWORDS = {"axis": "dim", "keepdims": "keepdim", "train": "training", "exponent": "other"}


class Calls:
    """Builds the graph of a module, whose inputs each have this `shape`, call by call."""

    def __init__(self, shape: tuple[int, ...], stated: Stated) -> None:
        self.graph = Graph()
        self.layout = Layout(self.graph, shape)
        self.parameters = Parameters(self.graph, stated)
        self.operations = Operations(self.graph, self.layout, self.parameters)
        self._arithmetic = Arithmetic(self.graph, self.parameters)

    def meaning(self, name: str, args: Sequence[Any], kwargs: Mapping[str, Any]) -> Traced | Held:
        """Return what the result stands for. Tensors that stand for nothing come as arrays."""
        kwargs = {_KEYWORDS.get(key, key): value for key, value in kwargs.items()}
        if not args:
            args = [kwargs.pop(key) for key in ("input", "tensors") if key in kwargs]
        if name[0] == "r" and name[1:] in SIGNS and len(args) > 1:  # As in 1 − x.
            name, args = name[1:], [args[1], args[0], *args[2:]]
        if name in ("neg", "negative"):
            name, args = "mul", [*args, -1]
        operands = [*args, *kwargs.values()]
        between_two = len(operands) == 2 and isinstance(operands[1], Traced | Held | np.ndarray)
        if name in SIGNS and (between_two or name not in ("max", "min")):
            return _call(self._combine, SIGNS[name], *args, **kwargs)
        method = next((m or name for key, m in _METHODS.items() if re.fullmatch(key, name)), None)
        if not (method or name in ACTIVATIONS or name == "prelu"):
            raise unsupported.refusal(name)
        if not args or not isinstance(args[0], Sequence if method == "cat" else Traced):
            raise ModuleRefusal(
                "its first argument does not depend on the inputs",
                "use each parameter as it is or times a number, as in x @ weight",
            )
        rank = re.fullmatch(r"(?:conv|.*pool)(\d)d", name)
        if rank and isinstance(args[0], Traced) and args[0].labels.ndim != int(rank[1]) + 2:
            raise ModuleRefusal(
                "its input lacks the axis of the batch or that of the channels",
                "give it both, with unsqueeze(1) for a single channel",
            )
        if method:
            operation: Callable[..., Traced] = getattr(self.operations, method)
            return _call(operation, *args, **kwargs)
        return self._activate("leaky_relu" if name == "prelu" else name, *args, **kwargs)

    def _combine(self, sign: str, input: object, other: object, alpha: float = 1) -> Traced | Held:
        other = other if alpha == 1 else self._arithmetic.combine("*", other, as_number(alpha))
        return self._arithmetic.combine(sign, input, other)

    def _activate(self, name: str, x: Traced, /, *args: object, **kwargs: object) -> Traced:
        numbers = [as_number(value) for value in args]
        options = {key: as_number(value) for key, value in kwargs.items()}
        if not all(
            isinstance(value, float | str | None) for value in [*numbers, *options.values()]
        ):
            raise ModuleRefusal(
                "its shape is trained, or differs from one channel to the next",
                "give it fixed numbers, or call requires_grad_(False) on its parameter",
            )
        f = _call(ACTIVATIONS[name], *numbers, **options)
        return x._replace(node=self.graph.function(f, x.node))


def _call(function: Callable[..., Result], *args: object, **kwargs: object) -> Result:
    try:
        inspect.signature(function).bind(*args, **kwargs)
    except TypeError as error:
        raise ModuleRefusal(
            f"this form of it is not known: it {error}", "call it plainly"
        ) from None
    return function(*args, **kwargs)
