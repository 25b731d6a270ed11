"""PyTorch's activations as formulas. Each takes its arguments as its namesake does."""

import math
from collections.abc import Callable
from functools import partial

from nngp_core.torch.formula import Formula, Z, formula
from nngp_core.torch.nodes import ModuleRefusal

# Beyond this, softplus and the line that PyTorch puts in its place agree to 1e-8.
_LEAST_THRESHOLD = 18


def _leaky_relu(negative_slope: float = 0.01, inplace: bool = False) -> Formula:
    below = formula("*", formula("minimum", Z, 0.0), negative_slope)
    return formula("+", formula("maximum", Z, 0.0), below)


def _rrelu(
    lower: float = 1 / 8, upper: float = 1 / 3, training: bool = False, inplace: bool = False
) -> Formula:
    if training:
        raise ModuleRefusal("its slopes are random in training", "use LeakyReLU, or call .eval()")
    return _leaky_relu((lower + upper) / 2)


def _clamp(min: float | None = None, max: float | None = None) -> Formula:
    above = Z if min is None else formula("maximum", Z, min)
    return above if max is None else formula("minimum", above, max)


def _hardtanh(min_val: float = -1.0, max_val: float = 1.0, inplace: bool = False) -> Formula:
    return _clamp(min_val, max_val)


def _hardsigmoid(inplace: bool = False) -> Formula:
    return formula("/", _clamp(0, 6).after(formula("+", Z, 3)), 6)


def _threshold(threshold: float, value: float, inplace: bool = False) -> Formula:
    if threshold != value:
        raise ModuleRefusal("it jumps, and so has no NTK", "make value equal to threshold")
    return _clamp(value)


def _elu(alpha: float = 1.0, inplace: bool = False) -> Formula:
    if alpha != 1:
        raise ModuleRefusal(
            f"ELU has a rule here only for alpha=1, not {alpha:g}", "use that, CELU or SELU"
        )
    return formula("elu", Z)


def _celu(alpha: float = 1.0, inplace: bool = False) -> Formula:
    if alpha < 0:
        raise ModuleRefusal("with alpha below 0 it grows exponentially", "make alpha positive")
    return formula("*", formula("elu", formula("/", Z, alpha)), alpha)


def _gelu(approximate: str = "none") -> Formula:
    if approximate == "none":
        return formula("gelu", Z)
    # ½ (1 + tanh u) is sigmoid(2 u).
    cubic = formula("+", Z, formula("*", 0.044715, formula("**", Z, 3)))
    return formula("*", Z, formula("sigmoid", formula("*", math.sqrt(8 / math.pi), cubic)))


def _softplus(beta: float = 1.0, threshold: float = 20.0) -> Formula:
    if threshold < _LEAST_THRESHOLD:
        raise ModuleRefusal(f"it jumps at its threshold, {threshold:g}", "leave that at 20")
    return formula("/", formula("softplus", formula("*", beta, Z)), beta)


def _softshrink(lambd: float = 0.5) -> Formula:
    return formula("-", Z, _clamp(-lambd, lambd))


def _fixed(f: Formula, inplace: bool = False) -> Formula:
    return f


_NEGATIVE = formula("*", Z, -1)
_FIXED = {
    **{
        name: formula(name, Z)
        for name in ("cos", "erf", "exp", "log1p", "selu", "sigmoid", "silu", "sin", "sqrt", "tanh")
    },
    **dict.fromkeys(("asinh", "arcsinh"), formula("arcsinh", Z)),
    **dict.fromkeys(("atan", "arctan"), formula("arctan", Z)),
    "abs": formula("maximum", Z, _NEGATIVE),
    "hardswish": formula("*", Z, _hardsigmoid()),
    "log_sigmoid": _NEGATIVE.after(formula("softplus", _NEGATIVE)),
    "mish": formula("*", Z, formula("tanh", formula("softplus", Z))),
    "relu": _clamp(0),
    "relu6": _clamp(0, 6),
    "softsign": formula("/", Z, formula("+", 1, formula("maximum", Z, _NEGATIVE))),
    "special_erf": formula("erf", Z),
    "special_expit": formula("sigmoid", Z),
    "tanhshrink": formula("-", Z, formula("tanh", Z)),
    "square": formula("**", Z, 2),
}

#: From the name of a function of PyTorch, and its arguments after the first, to its formula.
ACTIVATIONS: dict[str, Callable[..., Formula]] = {
    **{name: partial(_fixed, f) for name, f in _FIXED.items()},
    "celu": _celu,
    "clamp": _clamp,
    "clamp_max": partial(_clamp, None),
    "clamp_min": _clamp,
    "clip": _clamp,
    "elu": _elu,
    "gelu": _gelu,
    "hardsigmoid": _hardsigmoid,
    "hardtanh": _hardtanh,
    "leaky_relu": _leaky_relu,
    "rrelu": _rrelu,
    "softplus": _softplus,
    "softshrink": _softshrink,
    "threshold": _threshold,
}
