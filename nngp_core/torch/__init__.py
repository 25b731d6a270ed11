"""The infinite-width twin of a PyTorch module.

`from_torch` needs PyTorch, which is the extra `torch`. The `Twin` that it returns does not.

| File | Step |
| --- | --- |
| `tracing` | runs the module once, and sees each call that it makes of PyTorch |
| `calls` | hands each call to `operations`, `arithmetic`, `elementwise` or `unsupported` |
| `parameters` | makes layers of weights, biases and gains |
| `layout` | follows which entry of a tensor is which input, position and channel |
| `graph`, `nodes`, `formula` | join the meanings into a graph of sums, products and layers |
| `initialisers`, `first_layer` | find each σ, and where more than σ matters |
| `stacking`, `folding` | turn the graph into the `Sequential` that one would have written |
"""

from typing import TYPE_CHECKING

from nngp_core import _extras, _pickling
from nngp_core.torch.formula import Formula
from nngp_core.torch.twin import Twin

if TYPE_CHECKING:
    from nngp_core.torch.conversion import from_torch

__all__ = ["Formula", "Twin", "from_torch"]

_pickling.by_public_names(__name__)


def __getattr__(name: str) -> object:
    # PyTorch is loaded only now, so that a pickled twin opens without it.
    if name != "from_torch":
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    _extras.require("torch")
    from nngp_core.torch.conversion import from_torch

    return from_torch
