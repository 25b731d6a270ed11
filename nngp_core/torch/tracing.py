"""Run a module once, and see each call that it makes of PyTorch.

The module runs as it always does, so it may loop and branch on shapes, which `torch.fx` cannot
follow. A call that has no twin leaves its refusal in its result, to be raised only if the output
depends on that.
"""

import inspect
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from pathlib import Path
from typing import Any, NamedTuple, TypeAlias

import numpy as np
import torch
from torch.overrides import TorchFunctionMode

from nngp_core.torch import unsupported
from nngp_core.torch.arithmetic import as_number
from nngp_core.torch.calls import Calls
from nngp_core.torch.layout import Traced
from nngp_core.torch.nodes import ModuleRefusal
from nngp_core.torch.parameters import Held
from nngp_core.typing import Array

Meaning: TypeAlias = Traced | Held | ModuleRefusal

# These say nothing of a tensor's values.
_QUERIES = {
    *("device", "dim", "dtype", "format", "grad_fn", "is_complex", "is_contiguous", "is_cuda"),
    *("is_floating_point", "is_leaf", "is_nested", "is_sparse", "layout", "len", "ndim"),
    *("ndimension", "nelement", "numel", "register_hook", "repr", "requires_grad", "retain_grad"),
    *("shape", "size", "stride"),
    *("full_like", "new_full", "new_ones", "new_tensor", "new_zeros", "ones_like", "zeros_like"),
}
_COPIES = {"clone", "contiguous", "cpu", "cuda", "double", "float", "to", "type", "type_as"}
_VIEWS = {
    *("T", "channel_shuffle", "chunk", "expand", "expand_as", "flatten", "getitem", "mT"),
    *("moveaxis", "movedim", "narrow", "permute", "ravel", "reshape", "reshape_as", "select"),
    *("split", "squeeze", "swapaxes", "t", "tensor_split", "transpose", "unbind", "unflatten"),
    *("unsqueeze", "view", "view_as"),
}
_NOISE = ("bernoulli", "multinomial", "normal", "rand", "uniform")
_LIBRARIES = tuple(str(Path(file).parent) for file in (torch.__file__, __file__))


class _Known(NamedTuple):
    #: It is kept so that no other can take its `id`.
    tensor: torch.Tensor
    #: PyTorch counts the changes in place, and all views of a tensor share the count.
    version: int
    meaning: Meaning


def trace(module: torch.nn.Module, x: torch.Tensor, calls: Calls) -> tuple[object, Meaning | None]:
    """Return the module's output and its meaning. Buffers and the random state stay as they are."""
    tracer = _Tracer(calls)
    with ExitStack() as stack:
        stack.enter_context(torch.inference_mode(False))
        stack.enter_context(torch.enable_grad())
        stack.enter_context(torch.random.fork_rng([x.device] if x.is_cuda else []))
        buffers = {name: buffer.clone() for name, buffer in module.named_buffers()}
        held = {**dict(module.named_parameters()), **buffers}
        for name, part in module.named_modules():
            tensors = ((key, v) for key, v in vars(part).items() if isinstance(v, torch.Tensor))
            held |= {f"{name}.{key}".lstrip("."): tensor for key, tensor in tensors}
            stack.enter_context(part.register_forward_pre_hook(tracer.entering(name), prepend=True))
            stack.enter_context(part.register_forward_hook(tracer.leave, always_call=True))
        for name, tensor in held.items():
            if tensor.numel() and tensor.is_floating_point():
                has_gradient = tensor.is_leaf and tensor.grad is not None
                meaning = Held(
                    name, _array(tensor), tensor.requires_grad, has_gradient, tensor.shape
                )
                tracer.note(tensor, meaning)
        x = x.clone()
        tracer.note(x, calls.layout.input)
        with tracer:
            output = torch.func.functional_call(module, buffers, (x,))
    return output, tracer.meaning(output)


class _Tracer(TorchFunctionMode):  # type: ignore[misc]
    def __init__(self, calls: Calls) -> None:
        super().__init__()
        self._calls = calls
        self._known: dict[int, _Known] = {}
        self._modules: list[tuple[str, torch.nn.Module]] = []

    def entering(self, name: str) -> Callable[..., None]:
        path = "".join(f"[{p}]" if p.isdigit() else f".{p}" for p in name.split(".") if p)
        return lambda module, _: self._modules.append((f"module{path}", module))

    def leave(self, *_: object) -> None:
        self._modules.pop()

    def note(self, tensor: torch.Tensor, meaning: Meaning) -> None:
        self._known[id(tensor)] = _Known(tensor, _version(tensor), meaning)

    def meaning(self, value: object) -> Meaning | None:
        if (known := self._known.get(id(value))) is None:
            return None
        if known.version != _version(known.tensor):
            return ModuleRefusal(
                "its input has been changed in place, through another view of it",
                "use inplace=False, and x = x + y for x += y",
            )
        return known.meaning

    def __torch_function__(
        self,
        function: Callable[..., Any],
        types: object,
        args: tuple[Any, ...] = (),
        kwargs: dict[str, Any] | None = None,
    ) -> Any:
        kwargs, name = kwargs or {}, _name(function)
        tensors = list(_tensors((args, kwargs)))
        meanings = [meaning for each in tensors if (meaning := self.meaning(each)) is not None]
        # A call in place changes its argument, so that is read first.
        reads = len(meanings) > (name in _QUERIES)
        operands = self._replaced((args, kwargs)) if reads else None
        result = function(*args, **kwargs)
        if not self._modules or not (operands or name.startswith(_NOISE)):
            return result
        results, where = list(_tensors(result)), self._where(name)
        self._calls.graph.where = where
        try:
            if not (operands and results):
                raise unsupported.refusal(name)
            if refusal := next((m for m in meanings if isinstance(m, ModuleRefusal)), None):
                raise refusal
            if not torch.is_grad_enabled() and any(each.requires_grad for each in tensors):
                raise unsupported.refusal("detach")
            if name not in ("conv1d", "conv2d") and any(map(_is_padded, meanings)):
                raise ModuleRefusal("its input is padded", "pad directly before a convolution")
            found = self._meanings(name, function, args, operands, results)
        except ModuleRefusal as error:
            if meanings and all(isinstance(as_number(meaning), float) for meaning in meanings):
                return result  # It has computed with constants.
            named = ModuleRefusal(error.cause, error.cure, error.where or where)
            if not results or name == "data":  # What leaves PyTorch could come back unseen.
                raise named from None
            found = [named] * len(results)
        for tensor, meaning in zip(results, found, strict=True):
            self.note(tensor, meaning)
        return result

    def _meanings(
        self,
        name: str,
        function: Callable[..., Any],
        args: tuple[Any, ...],
        operands: tuple[tuple[Any, ...], dict[str, Any]],
        results: list[torch.Tensor],
    ) -> list[Meaning]:
        first, result = next(iter(operands[0]), None), results[0]
        if not result.is_floating_point():
            raise unsupported.refusal("round" if name in _COPIES else name)
        if name in _COPIES and isinstance(first, Traced | Held):
            return [first]
        if name in _VIEWS and isinstance(first, Held):
            if result.numel() != first.values.size:
                raise ModuleRefusal(
                    f"it takes part of {first.name}, or repeats it", "use each parameter whole"
                )
            return [first._replace(shape=result.shape)]
        if name in _VIEWS and isinstance(first, Traced):
            views = function(torch.tensor(first.labels).contiguous(), *args[1:], **operands[1])
            return [self._calls.layout.rearranged(first.node, v.numpy()) for v in _tensors(views)]
        operations = self._calls.operations
        operations.shape, operations.epsilon = tuple(result.shape), torch.finfo(result.dtype).eps
        meaning = self._calls.meaning(name, *operands)
        shape = meaning.labels.shape if isinstance(meaning, Traced) else meaning.shape
        if shape != result.shape and not _is_padded(meaning):
            raise ModuleRefusal("it broadcasts its input", "give it operands of the same shape")
        return [meaning]

    def _replaced(self, value: Any) -> Any:
        """Return the arguments with a meaning for each tensor, or else its values."""
        if isinstance(value, torch.Tensor):
            return self.meaning(value) or _array(value)
        if isinstance(value, dict):
            return {key: self._replaced(each) for key, each in value.items()}
        return tuple(map(self._replaced, value)) if isinstance(value, tuple | list) else value

    def _where(self, name: str) -> str:
        """Return the module that is running, and the call and its line if the user wrote it."""
        path, module = self._modules[-1]
        place, frame = f"{path} ({type(module).__name__})", inspect.currentframe()
        if type(module).forward.__module__.startswith("torch."):
            return place
        while frame and frame.f_code.co_filename.startswith(_LIBRARIES):
            frame = frame.f_back
        line = f", line {frame.f_lineno} of {Path(frame.f_code.co_filename).name}" if frame else ""
        return f"{name} in {place}{line}"


def _name(function: Any) -> str:
    """Return "add" for `add`, `add_` and `__add__`, and "shape" for the property."""
    name: str = function.__name__
    return function.__self__.__name__ if name in ("__get__", "__set__") else name.strip("_") or name


def _tensors(value: object) -> Iterator[torch.Tensor]:
    if isinstance(value, torch.Tensor):
        yield value
    elif isinstance(value, tuple | list | dict):
        for each in value.values() if isinstance(value, dict) else value:
            yield from _tensors(each)


def _array(tensor: torch.Tensor) -> Array:
    return np.array(tensor.detach().cpu().double().numpy())


def _version(tensor: torch.Tensor) -> int:
    return 0 if tensor.is_inference() else int(tensor._version)


def _is_padded(meaning: Meaning) -> bool:
    return isinstance(meaning, Traced) and meaning.padding is not None
