"""`from_torch`: its arguments, its steps, and what a module's output must be."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np
import torch
from numpy.typing import ArrayLike

from nngp_core import _checks
from nngp_core._errors import Refusal
from nngp_core.layers import AveragePool, Concat, Flatten, GlobalAveragePool, Residual, Sequential
from nngp_core.torch.calls import Calls
from nngp_core.torch.first_layer import warn_unless_gaussian
from nngp_core.torch.formula import Formula
from nngp_core.torch.initialisers import Sample, Stated, recognise
from nngp_core.torch.layout import INPUTS, Traced
from nngp_core.torch.nodes import Affine, ModuleRefusal, Node, Weights
from nngp_core.torch.stacking import ancestors, stack
from nngp_core.torch.tracing import trace
from nngp_core.torch.twin import Twin


def from_torch(
    module: torch.nn.Module,
    example: torch.Tensor | ArrayLike,
    *,
    sigma_w: float | Mapping[str, float] | None = None,
    sigma_b: float | Mapping[str, float] | None = None,
) -> Twin:
    """Return the infinite-width twin of a module as it is initialised, in the mode that it is in.

    Its `kernel` is the covariance of one output over initialisations, and its `ntk` is
    Σ ∂f(x)/∂θ ∂f(x′)/∂θ over the parameters θ that require a gradient. Each layer keeps the σ_ω,
    the σ_β and the rates that it has at its own fan-in, so the module is within O(1 / width) of
    its twin on average. What has no twin is refused, by name and with a cure.

    Args:
        example: a batch of inputs, as the module takes it. The twin takes inputs of that shape.
        sigma_w: states that weights have the standard deviation sigma_w / √fan-in, in place of
            what their values show: one number, or numbers by the names of modules or parameters.
        sigma_b: the same for the standard deviation of the biases.
    """
    module = _checked(module)
    x, stated = _batch(module, example), Stated(*map(_sigmas, Stated._fields, (sigma_w, sigma_b)))
    calls = Calls(tuple(x.shape[1:]), stated)
    try:
        output, meaning = trace(module, x, calls)
    except (RuntimeError, IndexError) as error:
        shape = ", ".join(["n", *map(str, x.shape[1:])])
        raise Refusal(
            f"the module fails on a batch of shape ({shape}), with n = {INPUTS}: {error}; example "
            "must be a batch of inputs, as the module takes it"
        ) from error
    node = _output(calls, output, meaning, f"module ({type(module).__name__})")
    steps = (each.step for each in ancestors(node) if isinstance(each.step, Weights))
    names = dict.fromkeys(drawn.name for step in steps for drawn in step[1:] if drawn)
    samples = [calls.parameters.samples[name] for name in names]
    _require_known(stated, samples)
    found, order = recognise(samples, stated), calls.layout.order
    layers = stack(node, {name: finding.sd for name, finding in found.items()}, order.shape)
    warn_unless_gaussian(ancestors(node), found, x.cpu().double().numpy())
    return Twin(
        Sequential(*layers),
        tuple(x.shape[1:]),
        tuple((name, finding.how) for name, finding in found.items()),
        order.shape,
        None if (np.diff(order.ravel()) == 1).all() else tuple(order.ravel().tolist()),
    )


def _checked(module: torch.nn.Module) -> torch.nn.Module:
    module = getattr(module, "_orig_mod", module)  # What torch.compile has wrapped.
    module = module.module if isinstance(module, torch.nn.DataParallel) else module
    if not isinstance(module, torch.nn.Module):
        kind = f"the class {module.__name__}" if isinstance(module, type) else type(module).__name__
        raise TypeError(f"module must be an instance of torch.nn.Module, not {kind}")
    if any(isinstance(part, torch.jit.ScriptModule) for part in module.modules()):
        raise Refusal("TorchScript hides a module's calls; pass the module from before torch.jit")
    for name, parameter in module.named_parameters():
        if torch.nn.parameter.is_lazy(parameter) or parameter.is_meta:
            raise Refusal(f"{name} has no values yet; call the module once, on a real device")
        if parameter.is_complex() or not parameter.isfinite().all():
            raise Refusal(f"{name} has values that are not real and finite; pass a new instance")
    return module


def _batch(module: torch.nn.Module, example: torch.Tensor | ArrayLike) -> torch.Tensor:
    """Return a small batch like the example, of the module's type and on its device."""
    if isinstance(example, tuple | list) and any(map(torch.is_tensor, example)):
        raise TypeError(
            "example must be one tensor; join several inputs, and leave out the targets"
        )
    x: torch.Tensor = (
        example
        if torch.is_tensor(example)
        else torch.tensor(_checks.finite_array("example", example))
    )
    if not x.ndim or not x.numel():
        raise Refusal(f"example must be a batch of inputs, not of shape {tuple(x.shape)}")
    x = x.detach()[[row % len(x) for row in range(INPUTS)]]
    like = next(module.parameters(), torch.empty(0))
    # An Embedding is refused more helpfully if it gets its indices.
    indices = any(isinstance(part, torch.nn.Embedding) for part in module.modules())
    return x.to(like.device, x.dtype if indices and not x.is_floating_point() else like.dtype)


def _sigmas(name: str, given: object) -> float | dict[str, float] | None:
    if isinstance(given, Mapping):
        return {key: _checks.non_negative(f"{name}[{key!r}]", given[key]) for key in given}
    return None if given is None else _checks.non_negative(name, given)


def _require_known(stated: Stated, samples: list[Sample]) -> None:
    for is_bias, (argument, given) in enumerate(stated._asdict().items()):
        names = [sample.name for sample in samples if sample.is_bias == is_bias]
        known = {*names, *(name.rpartition(".")[0] for name in names)}
        if isinstance(given, dict) and (unknown := [key for key in given if key not in known]):
            raise Refusal(
                f"{argument} names {unknown[0]!r}, which is no {'bias' if is_bias else 'weight'} "
                f"that the output depends on; these are {', '.join(names) or 'none'}"
            )


def _output(calls: Calls, output: object, meaning: object, where: str) -> Node:
    """Return the node that the module returns, unless it is not a few Gaussians for each input."""
    if isinstance(meaning, ModuleRefusal):
        raise ModuleRefusal(meaning.cause, meaning.cure, meaning.where or where)
    if not isinstance(meaning, Traced):
        cause = f"it returns a {type(output).__name__}"
        cause += " that does not depend on the inputs" * torch.is_tensor(output)
        raise ModuleRefusal(cause, "wrap it in a module that returns one tensor of outputs", where)
    node = calls.graph.closed(meaning.node)
    if node.positions > 1 or meaning.padding:
        raise ModuleRefusal(
            "it returns several positions for each input, which have a kernel each",
            "end with pooling or flattening, and then a Linear",
            where,
        )
    waiting = [node]
    while waiting:
        if isinstance((last := waiting.pop()).step, Weights):
            continue
        if not _keeps_gaussians(last):
            raise _not_a_readout(last, where)
        waiting += last.parents
    return node


def _keeps_gaussians(node: Node) -> bool:
    """Return whether a step's rule holds however few its channels are."""
    match node.step:
        case Formula(line=(_, 0.0)) | Affine(gain_rate=0.0):
            return True
    linear = isinstance(node.step, AveragePool | GlobalAveragePool | Flatten)
    return linear or node.step is Residual


def _not_a_readout(node: Node, where: str) -> ModuleRefusal:
    if not node.wide:
        return ModuleRefusal("its output has been through no weights", "add a Linear", where)
    if node.step is Concat:
        cause = "it joins outputs that have a kernel each"
        return ModuleRefusal(cause, "convert a module for each, or use one Linear", node.where)
    if isinstance(node.step, Formula) and node.step.line:
        return ModuleRefusal(
            f"it gives the output a mean of {node.step.line[1]:g}, where a twin's is 0",
            "start the last bias at 0, and subtract that number from the targets instead",
            node.where,
        )
    return ModuleRefusal(
        "it acts on the outputs, which are not widened, and would not be Gaussian with one kernel",
        "end the module with a Linear or a convolution: return the logits",
        node.where,
    )
