"""A twin's kernel and NTK are those of wide real modules, within their standard errors."""

import math
from functools import partial

import pytest

from tests.core.torch_modules import (
    FEATURES,
    OUTPUTS,
    F,
    Net,
    cnn,
    errors,
    initialised,
    inputs,
    linears,
    mlp,
    nn,
    torch,
    training_only,
)

VECTORS, IMAGES, SEQUENCES = inputs(FEATURES), inputs(3, 6, 6), inputs(12, 7)
W, C = 256, 64
CASES = {}


def case(x):
    return lambda make: CASES.setdefault(make.__name__, (make, x))


class PreActivationBlock(nn.Module):
    def __init__(self, channels, stride):
        super().__init__()
        self.conv1 = nn.Conv2d(channels, channels, 3, stride, padding=1)
        self.conv2 = nn.Conv2d(channels, channels, 3, padding=1)
        self.shortcut = nn.Conv2d(channels, channels, 1, stride) if stride > 1 else nn.Identity()

    def forward(self, x):
        out = self.conv2(F.relu(self.conv1(F.relu(x)), inplace=True))
        out += self.shortcut(x)
        return out


@case(VECTORS)
def an_mlp():
    return mlp(nn.ReLU(), nn.Linear(W, W), nn.Tanh())


@case(IMAGES)
def a_small_cnn():
    return nn.Sequential(
        *(nn.Conv2d(3, C, 3, padding=1), nn.ReLU(), nn.AvgPool2d(2)),
        *(nn.Conv2d(C, C, 2), nn.ReLU(inplace=True), nn.Flatten(), nn.Linear(4 * C, OUTPUTS)),
    )


@case(IMAGES)
def a_preactivation_resnet():
    return cnn(PreActivationBlock(C, 1), PreActivationBlock(C, 2), nn.ReLU(), width=C)


@case(VECTORS)
def a_gated_block():
    def forward(m, x):
        gate, value = m.up(m.norm(x)).chunk(2, dim=-1)
        return x + m.down(F.silu(gate) * value)

    return mlp(Net(forward, norm=nn.LayerNorm(W), up=nn.Linear(W, 2 * W), down=nn.Linear(W, W)))


@case(VECTORS)
def a_glu():
    return mlp(nn.Linear(W, 2 * W), nn.GLU())


@case(VECTORS)
def dropout_before_and_after_activations():
    return mlp(nn.Dropout(0.3), nn.Tanh(), nn.Linear(W, W), nn.ReLU(), nn.Dropout(0.2))


@case(VECTORS)
def unequal_widths_and_the_data_side_by_side():
    def forward(m, x):
        both = torch.cat([m.a[0](3 * x).relu(), m.a[1](x).sin(), x], 1)
        return m.a[2](both)

    return Net(
        forward,
        a=linears((FEATURES, W // 2), (FEATURES, 3 * W), (W // 2 + 3 * W + FEATURES, OUTPUTS)),
    )


@case(IMAGES)
def a_densenet():
    def forward(m, x):
        features = [m.stem(x)]
        for norm, conv in zip(m.norms, m.convs, strict=True):
            features.append(conv(F.relu(norm(torch.cat(features, 1)))))
        return m.head(torch.cat(features, 1).relu().mean((2, 3)))

    sizes = [64, 96, 128]
    return Net(
        forward,
        stem=nn.Conv2d(3, 64, 3),
        norms=[nn.BatchNorm2d(size) for size in sizes],
        convs=[nn.Conv2d(size, 32, 3, padding=1) for size in sizes],
        head=nn.Linear(160, OUTPUTS),
    ).eval()


@case(VECTORS)
def skips_that_cross():
    def forward(m, x):
        first = m.a[0](x).relu()
        second = m.a[1](first).tanh()
        third = m.a[2](torch.cat([first, second], -1)).relu()
        return m.a[3](torch.cat([second, third], -1)) - 0.5 * m.a[4](first)

    sizes = (FEATURES, W), (W, W), (2 * W, W), (2 * W, OUTPUTS), (W, OUTPUTS)
    return initialised(Net(forward, a=linears(*sizes)), nn.init.kaiming_normal_)


@case(VECTORS)
def the_ntk_parametrisation_by_hand():
    def forward(m, x):
        h = torch.erf(1.5 * x @ m.w1 / 8 + 0.3 * m.b1)
        return F.linear(h, m.w2.t() / math.sqrt(W))

    shapes = {"w1": (FEATURES, W), "b1": (W,), "w2": (W, OUTPUTS)}
    return Net(forward, **{name: nn.Parameter(torch.randn(s)) for name, s in shapes.items()})


@case(VECTORS)
def scaled_sums_and_a_sine():
    def forward(m, x):
        return torch.sin(3 * ((0.5 * x - m.a(-x.relu()) * 2) / math.sqrt(2)))

    return mlp(Net(forward, a=nn.Linear(W, W)))


@case(VECTORS)
def constant_biases():
    net = initialised(mlp(nn.ReLU(), nn.Linear(W, W), nn.Tanh()), None, lambda b: b.data.fill_(0.3))
    nn.init.zeros_(net[-1].bias)
    return net


@case(VECTORS)
def a_last_layer_of_zeros():
    net = mlp(nn.GELU())
    initialised(net[-1], nn.init.zeros_, nn.init.zeros_)
    return net


@case(VECTORS)
def a_layer_norm_whose_eps_matters():
    net = mlp(nn.LayerNorm(W, eps=1e-3), nn.ReLU())
    return initialised(net, partial(nn.init.normal_, std=0.02), nn.init.zeros_)


def _only_the_norm_learns(*after):
    return training_only("1.", mlp(nn.LayerNorm(W), *after))


CASES |= {
    "a_norm_before_weights": (_only_the_norm_learns, VECTORS),
    "a_norm_before_relu": (lambda: _only_the_norm_learns(nn.LeakyReLU(0.2)), VECTORS),
    "a_norm_before_tanh": (lambda: _only_the_norm_learns(nn.Tanh()), VECTORS),
    "a_norm_before_dropout": (lambda: _only_the_norm_learns(nn.Dropout(), nn.GELU()), VECTORS),
}


@case(IMAGES)
def a_norm_before_a_padded_convolution():
    norm = Net(lambda m, x: m.norm(x.permute(0, 2, 3, 1)).permute(0, 3, 1, 2), norm=nn.LayerNorm(C))
    return training_only("norm", cnn(norm, nn.Conv2d(C, C, 3, padding=1), nn.ReLU(), width=C))


@case(VECTORS)
def gains_that_start_small_or_at_zero():
    def forward(m, x):
        x = x + m.gain_a * m.a[0](x.relu())
        return x + m.gain_b * m.a[1](x.mul(0.5))

    gains = nn.Parameter(torch.zeros(W)), nn.Parameter(torch.full((W,), 0.1))
    block = Net(forward, a=linears((W, W), (W, W)), gain_a=gains[0], gain_b=gains[1])
    return training_only("gain", mlp(block, nn.RMSNorm(W, elementwise_affine=False)))


@case(IMAGES)
def paddings_strides_and_groups():
    return cnn(
        *(nn.ReLU(), nn.Conv2d(C, C, 3, padding=1, padding_mode="circular", groups=2), nn.ReLU()),
        *(nn.ZeroPad2d((0, 1, 0, 1)), nn.Conv2d(C, C, 3, stride=2), nn.ReLU()),
        *(nn.AdaptiveAvgPool2d(1), nn.Conv2d(C, C, 3, padding=1), nn.ReLU()),
        width=C,
    )


@case(SEQUENCES)
def a_sequence():
    def forward(m, x):
        tokens = F.avg_pool1d(m.conv(x).relu(), 2).transpose(1, 2)
        return m.a[1](F.gelu(m.a[0](tokens)).sum(dim=1))

    return Net(forward, conv=nn.Conv1d(12, W, 3, padding="same"), a=linears((W, W), (W, OUTPUTS)))


@case(IMAGES)
def patches():
    def forward(m, x):
        patches = x.view(-1, 3, 2, 3, 2, 3).permute(0, 2, 4, 1, 3, 5).reshape(len(x), 4, 27)
        return m.a[1](m.a[0](patches).relu().mean(1))

    return Net(forward, a=linears((27, W), (W, OUTPUTS)))


@case(IMAGES)
def the_image_given_again_to_later_layers():
    def forward(m, x):
        h = m.again(torch.cat([m.stem(x).relu(), 3 * x], 1)).relu().flatten(1)
        return m.head(torch.cat([h, m.side(x.flatten(1)).tanh()], 1))

    convs = {"stem": nn.Conv2d(3, C, 3, padding=1), "again": nn.Conv2d(C + 3, C, 3, stride=2)}
    return Net(forward, **convs, side=nn.Linear(108, 2 * C), head=nn.Linear(6 * C, OUTPUTS))


@case(IMAGES)
def convolutions_down_to_one_position():
    return nn.Sequential(
        *(nn.Conv2d(3, W, 4), nn.AvgPool2d(2), nn.Tanh(), nn.Conv2d(W, OUTPUTS, 1), nn.Flatten())
    )


@case(VECTORS)
def channels_split_unevenly_and_modulated():
    def forward(m, x):
        gain, shift = m.film(F.silu(x)).chunk(2, 1)
        x = x * (1 + gain) + shift
        h = m.mix(x)
        return torch.cat([h[:, :64].sin(), 3 * h[:, 64:].relu()], 1)

    return mlp(Net(forward, film=nn.Linear(W, 2 * W), mix=nn.Linear(W, W)))


@case(inputs(1))
def one_feature_with_a_normal_first_layer():
    first = initialised(nn.Linear(1, W), nn.init.normal_, nn.init.normal_)
    return nn.Sequential(first, nn.Tanh(), nn.Linear(W, OUTPUTS))


@pytest.mark.filterwarnings("error::UserWarning")
@pytest.mark.parametrize("name", CASES)
def test_wide_modules_have_their_twins_kernels(name):
    from nngp_core.torch import from_torch

    make, x = CASES[name]
    torch.manual_seed(0)
    worst, resolution = errors(from_torch(make(), x), make, x, networks=64)
    assert worst.max() < 4
    assert resolution.max() < 0.06
