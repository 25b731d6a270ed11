"""Modules as researchers write them, and the kernels of real ones."""

import math

import numpy as np
import pytest

torch = pytest.importorskip("torch")
nn, F = torch.nn, torch.nn.functional

# With fewer features, PyTorch's uniform weights leave the first layer visibly not Gaussian.
FEATURES, OUTPUTS = 64, 32


class Net(nn.Module):
    """A module with a hand-written forward pass, `function(module, x)`."""

    def __init__(self, function, **parts):
        super().__init__()
        self.function = function
        for name, part in parts.items():
            setattr(self, name, nn.ModuleList(part) if isinstance(part, list) else part)

    def forward(self, x):
        return self.function(self, x)


def inputs(*shape, n=3):
    """Return inputs that are alike enough for their kernel to be far from diagonal."""
    generator = torch.Generator().manual_seed(0)
    return torch.randn(n, *shape, generator=generator) + torch.randn(shape, generator=generator)


def linears(*sizes, **options):
    return [nn.Linear(fan_in, fan_out, **options) for fan_in, fan_out in sizes]


def mlp(*middle, width=256):
    return nn.Sequential(nn.Linear(FEATURES, width), *middle, nn.Linear(width, OUTPUTS))


def cnn(*middle, width=32):
    ending = nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, OUTPUTS)
    return nn.Sequential(nn.Conv2d(3, width, 3, padding=1), *middle, *ending)


def training_only(word, module):
    """Freeze the parameters without this word in their names, whose terms would hide the rest."""
    for name, parameter in module.named_parameters():
        parameter.requires_grad_(word in name)
    return module


def initialised(module, weights=None, biases=None):
    for part in module.modules():
        if isinstance(part, nn.Linear | nn.Conv2d):
            for start, parameter in ((weights, part.weight), (biases, part.bias)):
                if start and parameter is not None:
                    start(parameter)
    return module


def own_kernels(module, x):
    """Return the mean product of a module's outputs, and the NTK of its first by `torch.func`."""
    trained = {name: p.detach() for name, p in module.named_parameters() if p.requires_grad}

    def output(parameters, one):
        return torch.func.functional_call(module, parameters, (one[None],)).flatten()[0]

    slopes = torch.func.vmap(torch.func.grad(output), (None, 0), randomness="different")(trained, x)
    ntk = sum(each.reshape(len(x), -1) @ each.reshape(len(x), -1).T for each in slopes.values())
    outputs = module(x).detach().reshape(len(x), -1)
    return (outputs @ outputs.T / outputs.shape[1]).numpy(), ntk.numpy()


def errors(twin, make, x, networks):
    """Return, for the kernel and the NTK, the worst z-score and the relative standard error."""
    drawn = np.array([own_kernels(make(), x) for _ in range(networks)], float)
    exact = np.array([twin.kernel(x), twin.ntk(x)])
    peak = np.maximum(exact.max(axis=(1, 2), keepdims=True), 1e-30)
    error = drawn.std(axis=0, ddof=1) / math.sqrt(networks) + 1e-6 * peak
    return (abs(drawn.mean(axis=0) - exact) / error).max(axis=(1, 2)), (error / peak).max(
        axis=(1, 2)
    )
