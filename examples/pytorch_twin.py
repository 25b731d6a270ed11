"""PyTorch modules beside their infinite-width twins: `python examples/pytorch_twin.py`.

An MLP, a CNN, a pre-activation residual network and a gated block have PyTorch's default
initialisation. Each is drawn many times, and its covariance and its NTK, which `torch.func`
measures, are set against the twin's. The figure goes to pytorch_twin.html.
"""

import numpy as np
import plotly.graph_objects as go
import torch
from torch import nn
from torch.func import functional_call, grad, vmap
from torch.nn import functional as F

from nngp_core.torch import from_torch

# Every output is a draw of the same process, so many of them measure the covariance well.
FEATURES, OUTPUTS = 100, 100


class PreActivationBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.first, self.second = (nn.Conv2d(width, width, 3, padding=1) for _ in range(2))

    def forward(self, x):
        return x + self.second(F.relu(self.first(F.relu(x))))


class GatedBlock(nn.Module):
    def __init__(self, width):
        super().__init__()
        self.norm = nn.LayerNorm(width)
        self.up, self.down = nn.Linear(width, 2 * width), nn.Linear(width, width)

    def forward(self, x):
        gate, value = self.up(self.norm(x)).chunk(2, dim=-1)
        return x + self.down(F.silu(gate) * value)


def mlp(width):
    hidden = nn.Linear(FEATURES, width), nn.ReLU(), nn.Linear(width, width), nn.Tanh()
    return nn.Sequential(*hidden, nn.Linear(width, OUTPUTS))


def cnn(width):
    first = nn.Conv2d(3, width, 5, padding=2), nn.ReLU(), nn.AvgPool2d(2)
    second = nn.Conv2d(width, width, 3, stride=2, padding=1), nn.ReLU()
    return nn.Sequential(*first, *second, nn.Flatten(), nn.Linear(4 * width, OUTPUTS))


def resnet(width):
    body = nn.Conv2d(3, width, 5, stride=2, padding=2), PreActivationBlock(width), nn.ReLU()
    return nn.Sequential(*body, nn.AdaptiveAvgPool2d(1), nn.Flatten(), nn.Linear(width, OUTPUTS))


def gated(width):
    return nn.Sequential(nn.Linear(FEATURES, width), GatedBlock(width), nn.Linear(width, OUTPUTS))


def own_kernels(module, x):
    """Return the mean product of one module's outputs, and the NTK of its first output."""

    def output(parameters, one):
        return functional_call(module, parameters, one[None])[0, 0]

    with torch.no_grad():
        slopes = vmap(grad(output), (None, 0))(dict(module.named_parameters()), x)
        ntk = sum(each.flatten(1) @ each.flatten(1).T for each in slopes.values())
        outputs = module(x)
        return (outputs @ outputs.T / OUTPUTS).numpy(), ntk.numpy()


def main(width=256, networks=200, path="pytorch_twin.html"):
    torch.manual_seed(0)
    figure, pairs, worst = go.Figure(), np.triu_indices(4), []
    vector, image = (FEATURES,), (3, 8, 8)
    for make, shape in ((mlp, vector), (cnn, image), (resnet, image), (gated, vector)):
        x = torch.randn(4, *shape) + torch.randn(shape)
        twin = from_torch(make(width), x)
        real = np.array([own_kernels(make(width), x) for _ in range(networks)]).swapaxes(0, 1)
        for name, exact, drawn in zip(
            ("kernel", "NTK"), (twin.kernel, twin.ntk), real, strict=True
        ):
            theory, drawn = exact(x)[pairs], drawn[:, *pairs]
            mean, error = drawn.mean(axis=0), drawn.std(axis=0, ddof=1) / np.sqrt(networks)
            worst.append(np.max(abs(mean - theory) / error))
            label, unit = f"{make.__name__}, {name}", theory.max()
            print(f"{label}: within {worst[-1]:.1f} standard errors of {error.max() / unit:.1%}")
            bars = {"array": 2 * error / unit}
            figure.add_scatter(
                x=theory / unit, y=mean / unit, error_y=bars, mode="markers", name=label
            )
    figure.add_scatter(x=[0, 1], y=[0, 1], mode="lines", line={"color": "grey"}, name="equal")
    figure.update_xaxes(title="the twin's entry, over its largest")
    figure.update_yaxes(title=f"mean of {networks} modules of width {width}, ± 2 standard errors")
    figure.update_layout(template="simple_white").write_html(path)
    return np.array(worst)


if __name__ == "__main__":
    main()
