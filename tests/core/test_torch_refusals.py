"""What has no twin is refused with the module's name, the reason, and a cure that works."""

import copy

import pytest

from nngp_core import Refusal
from tests.core.torch_modules import FEATURES, F, Net, cnn, initialised, inputs, mlp, nn, torch

from nngp_core.torch import from_torch  # isort: skip

VECTORS, IMAGES = inputs(FEATURES), inputs(3, 6, 6)


class StraightThrough(torch.autograd.Function):
    forward = staticmethod(lambda context, z: z.relu())
    backward = staticmethod(lambda context, gradient: gradient)


def written(function, **parts):
    return Net(lambda _, x: function(x)) if not parts else Net(function, **parts)


def dense():
    return nn.Linear(256, 256)


def through_a_view(x):
    x.view(-1).relu_()
    return x


IN_AN_MLP = [
    (nn.BatchNorm1d(256), r"module\[1\] \(BatchNorm1d\): in training it mixes.*LayerNorm"),
    (nn.Softmax(1), r"\(Softmax\).*logits"),
    (nn.PReLU(), r"\(PReLU\).*requires_grad_\(False\)"),
    (nn.ELU(0.5), "only for alpha=1"),
    (nn.GroupNorm(2, 256), "use LayerNorm"),
    (nn.GRUCell(256, 256), "same weights at every step"),
    (nn.MultiheadAttention, r"\(MultiheadAttention\).*softmax attention"),
    (nn.Sequential(*[dense()] * 2), r"it uses 1.0.weight, as module\[1\]\[0\]"),
    (nn.Sequential(nn.ReLU(), nn.LayerNorm(256)), r"\(LayerNorm\).*before the activation"),
    (nn.Sequential(nn.Dropout(), nn.Sigmoid()), r"\(Sigmoid\).*put the Dropout after it"),
    (nn.Sequential(nn.LayerNorm(256), nn.ReLU6()), r"\(LayerNorm\): its gain is trained"),
    (nn.utils.parametrizations.weight_norm(dense()), "no rule here"),
    (nn.Sequential(*map(copy.deepcopy, [dense()] * 2)), "1.1.weight is a copy of 1.0.weight"),
    (initialised(dense(), lambda w: w.data[128:].copy_(-w.data[:128])), "rows or its columns"),
    (initialised(dense(), nn.init.ones_), "weights all start at 1"),
    (initialised(dense(), nn.init.eye_), "many of its values are 0"),
    (initialised(dense(), nn.init.uniform_), "its mean is not 0"),
    (nn.Sequential(initialised(dense(), *[nn.init.zeros_] * 2), nn.ReLU()), "exactly 0"),
    (written(lambda x: x - x.mean(0)), r"mean in module\[1\] \(Net\), line \d+ of test_torch_ref"),
    (written(lambda x: x - x.mean(1, keepdim=True)), "normalise with LayerNorm"),
    (written(lambda x: x + torch.randn_like(x)), "draws noise"),
    (written(lambda x: x * torch.rand(1)), "draws noise"),
    (written(lambda x: x * torch.arange(256)), "differs from one channel"),
    (written(lambda x: x / x.std().item()), "out of PyTorch"),
    (written(lambda x: x if x[0, 0] > 0 else -x), "depend on shapes alone"),
    (written(lambda x: torch.tensor(x.tolist())), "out of PyTorch"),
    (written(lambda x: x + x.data), "stops the gradient"),
    (written(lambda x: x.detach()), "stops the gradient"),
    (written(StraightThrough.apply), "stops the gradient"),
    (written(through_a_view), "changed in place"),
    (written(lambda x: 1 / x), "neither smooth nor piecewise linear"),
    (written(lambda x: x + F.layer_norm(x, [256])), "not independent"),
    (written(lambda x: x @ x.T @ x), "softmax attention"),
    (written(lambda m, x: x + m.f(x).relu(), f=dense()), "end the branch with a Linear"),
    (written(lambda m, x: (x * m.f(x)).relu(), f=dense()), r"relu in .* gets a product"),
    (written(lambda m, x: x * m.f(x).sigmoid(), f=nn.Linear(256, 1)), "no broadcasting"),
    (written(lambda m, x: m.a * x, a=nn.Parameter(torch.ones(()))), "one entry for each channel"),
    (
        written(lambda m, x: (m.n(x) + m.f(x)).tanh(), n=nn.LayerNorm(256), f=dense()),
        r"module\[1\].n \(LayerNorm\): its gain is trained, and reaches tanh",
    ),
]
IN_A_CNN = [
    (nn.MaxPool2d(2), r"module\[1\] \(MaxPool2d\): the maximum.*average pooling"),
    (nn.AvgPool2d(3, 2), "windows overlap"),
    (nn.AvgPool2d(2, padding=1), "beyond the input"),
    (nn.AvgPool2d(4, ceil_mode=True), "beyond the input"),
    (nn.AvgPool2d((2, 3)), "window is 2 × 3"),
    (nn.AdaptiveAvgPool2d(4), "4 × 4 does not divide 6 × 6"),
    (nn.Conv2d(32, 32, 3, dilation=2), "dilation"),
    (nn.Conv2d(32, 32, 3, groups=32), "its 32 groups"),
    (nn.Conv2d(32, 32, (1, 3)), "filter is 1 × 3"),
    (nn.Conv2d(32, 32, 3, (1, 2)), "stride is 1 × 2"),
    (nn.Conv2d(32, 32, 3, padding=(0, 1)), "padding is uneven"),
    (nn.Conv2d(32, 32, 3, padding=1, padding_mode="reflect"), "only padding with zeros"),
    (nn.ConvTranspose2d(32, 32, 2, 2), "adds positions"),
    (nn.ZeroPad2d(1), "its input is padded"),
    (nn.Dropout2d(), "use Dropout"),
    (nn.Linear(6, 6), "axis of 6 values that are not the channels"),
    (nn.LayerNorm([32, 6, 6]), "normalises over 32 × 6 × 6"),
    (written(lambda x: x[:, :, ::2]), "picks or repeats"),
    (written(lambda x: x.mean(3, keepdim=True)), r"x.mean\(\(2, 3\)\)"),
    (written(lambda m, x: x + m.f(x).mT, f=nn.Conv2d(32, 32, 1)), "position for position"),
]


@pytest.mark.parametrize(("part", "message"), IN_AN_MLP, ids=[m[:24] for _, m in IN_AN_MLP])
def test_in_an_mlp(part, message):
    if part is nn.MultiheadAttention:
        part = written(lambda m, x: m.a(x, x, x)[0], a=part(256, 2))
    with pytest.raises(Refusal, match=message):
        from_torch(mlp(part), VECTORS)


@pytest.mark.parametrize(("part", "message"), IN_A_CNN, ids=[m[:24] for _, m in IN_A_CNN])
def test_in_a_cnn(part, message):
    with pytest.raises(Refusal, match=message):
        from_torch(cnn(part), IMAGES)


@pytest.mark.parametrize(
    ("module", "example", "message"),
    [
        (nn.Sequential(mlp(), nn.Tanh()), VECTORS, r"\(Tanh\): it acts on the outputs"),
        (nn.Sequential(mlp(), nn.LayerNorm(32)), VECTORS, "return the logits"),
        (nn.Sequential(nn.Tanh(), mlp()), VECTORS, r"\(Tanh\): it acts on the data"),
        (nn.Sequential(nn.Dropout(), mlp()), VECTORS, "it acts on the data"),
        (nn.Sequential(written(lambda x: x - 0.5), cnn()), IMAGES, "it acts on the data"),
        (written(lambda m, x: (m.f(x), x), f=mlp()), VECTORS, "returns a tuple"),
        (written(lambda m, x: x + m.f(x), f=nn.Linear(64, 64)), VECTORS, "carries the data"),
        (initialised(mlp(), biases=nn.init.ones_), VECTORS, "a mean of 1"),
        (written(lambda m, x: torch.cat([m.f(x), m.g(x)], 1), f=mlp(), g=mlp()), VECTORS, "joins"),
        (nn.Conv2d(3, 1, 3), IMAGES, "several positions"),
        (nn.Flatten(), IMAGES, "no weights"),
        (nn.Embedding(5, 8), torch.tensor([1, 2]), "one-hot"),
        (nn.LazyLinear(3), VECTORS, "call the module once"),
        (mlp(), VECTORS[0], "example must be a batch"),
        (cnn(), IMAGES.movedim(1, -1), r"fails on a batch of shape \(n, 6, 6, 3\)"),
    ],
)
def test_whole_modules(module, example, message):
    with pytest.raises(Refusal, match=message):
        from_torch(module, example)


@pytest.mark.parametrize("optimiser", [torch.optim.SGD, torch.optim.Adam])
def test_trained_weights_are_refused_unless_their_sigmas_are_stated(optimiser):
    torch.manual_seed(0)
    module, x = mlp(nn.ReLU(), dense(), nn.ReLU()), inputs(FEATURES, n=32)
    descent = optimiser(module.parameters(), lr=0.1 if optimiser is torch.optim.SGD else 1e-3)
    for _ in range(10):
        F.mse_loss(module(x), x[:, :32]).backward()
        descent.step()
        descent.zero_grad()
    with pytest.raises(Refusal, match=r"\(Linear\): \d.weight looks trained.*new instance"):
        from_torch(module, x)
    assert from_torch(module, x, sigma_w=0.5, sigma_b=0.1).layers.layers[2].sigma_w == 0.5


def test_a_narrow_trained_module_is_refused_too():
    torch.manual_seed(0)
    module, x = mlp(nn.ReLU(), width=16), inputs(FEATURES, n=32)
    descent = torch.optim.Adam(module.parameters())
    for _ in range(50):
        F.mse_loss(module(x), x[:, :32]).backward()
        descent.step()
        descent.zero_grad()
    with pytest.raises(Refusal, match="looks trained"):
        from_torch(module, x)


class BasicBlock(nn.Module):
    """The block of He et al. (2015), or with `cured` what its refusal asks for."""

    def __init__(self, cured):
        super().__init__()
        self.cured, self.relu = cured, nn.ReLU(inplace=not cured)
        self.conv1, self.conv2 = (nn.Conv2d(32, 32, 3, padding=1, bias=False) for _ in range(2))
        self.bn1, self.bn2 = nn.BatchNorm2d(32), nn.Identity() if cured else nn.BatchNorm2d(32)

    def forward(self, x):
        out = self.conv1(self.relu(x) if self.cured else x)
        out = self.bn2(self.conv2(self.relu(self.bn1(out))))
        out += x
        return out if self.cured else self.relu(out)


def test_the_basic_block_gets_a_cure_that_works():
    with pytest.raises(Refusal, match=r"\[2\].relu \(ReLU\): it needs a Gaussian.*pre-activation"):
        from_torch(cnn(nn.ReLU(), BasicBlock(False), BasicBlock(False)).eval(), IMAGES)
    cured = cnn(BasicBlock(True), BasicBlock(True), nn.ReLU()).eval()
    assert repr(from_torch(cured, IMAGES)).count("Residual('relu', Conv(") == 2
