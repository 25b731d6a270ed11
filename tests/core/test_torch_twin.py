"""What a twin is made of, how its σs are found, and how it takes the module's inputs."""

import dataclasses
import math
import pickle
import subprocess
import sys
import warnings
from functools import partial

import numpy as np
import pytest

from nngp_core import GaussianProcess, Refusal, layers, training
from nngp_core.layers import Conv, Dense, Flatten, Sequential
from nngp_core.stability import propagate
from tests.core.torch_modules import FEATURES, F, Net, cnn, initialised, inputs, mlp, nn, torch

from nngp_core.torch import from_torch  # isort: skip

pytestmark = pytest.mark.filterwarnings("error::UserWarning")
VECTORS, IMAGES = inputs(FEATURES), inputs(3, 3, 3, n=5)
THIRD = 1 / math.sqrt(3)


@pytest.fixture(autouse=True)
def _seeded():
    torch.manual_seed(0)


def small_cnn():
    return nn.Sequential(nn.Conv2d(3, 8, 3, padding=1), nn.ReLU(), nn.Flatten(), nn.Linear(72, 1))


def test_it_is_and_prints_as_the_sequential_that_one_would_write():
    twin = from_torch(small_cnn(), IMAGES)
    written = Sequential(
        Conv(THIRD, 1 / 9, weight_rate=27, bias_rate=1),
        "relu",
        Flatten(),
        Dense(THIRD, 1 / math.sqrt(3 * 72), weight_rate=72, bias_rate=1),
    )
    np.testing.assert_allclose(twin.ntk(IMAGES), written.ntk(IMAGES.movedim(1, -1)), rtol=1e-11)
    assert eval(repr(twin), vars(layers)) == twin.layers
    assert list(map(type, twin.layers)) == list(map(type, written))


def test_it_is_frozen_and_equal_for_any_draw():
    twin, other = (from_torch(small_cnn(), IMAGES) for _ in range(2))
    assert {twin} == {other}
    with pytest.raises(dataclasses.FrozenInstanceError):
        twin.layers = other.layers


def test_a_pickle_opens_without_pytorch_and_from_torch_names_the_extra():
    twin = from_torch(cnn(nn.Mish()), IMAGES)
    program = (
        "import pickle, sys; sys.modules['torch'] = None\n"
        "twin, x = pickle.load(sys.stdin.buffer); print(twin.kernel.diag(x)[0], flush=True)\n"
        "from nngp_core.torch import from_torch"
    )
    stored = pickle.dumps((twin, IMAGES.numpy()))
    run = subprocess.run([sys.executable, "-c", program], input=stored, capture_output=True)
    assert float(run.stdout) == pytest.approx(twin.kernel.diag(IMAGES)[0])
    assert b"the extra 'torch'" in run.stderr


def test_every_use_of_a_network_turns_the_channels_once():
    """The images are 3 × 3 × 3, so their shape cannot show a mistake."""
    twin, y = from_torch(small_cnn(), IMAGES), torch.arange(5.0)
    for use in (
        lambda net, x: net.kernel(x[:2], x),
        lambda net, x: net.ntk.diag(x),
        lambda net, x: net.sample_finite(x, 4, 2, rng=0),
        lambda net, x: GaussianProcess(net.ntk).condition(x[:3], y[:3]).mean(x),
        lambda net, x: training.gradient_flow(net, x[:3], y[:3], x, 0.1).covariance,
        lambda net, x: training.gradient_descent(net, x, y, x, 0.01, 4, 2, rng=0).outputs,
        lambda net, x: training.train_adam(net, x, y, 4, steps=4, rng=0)(x),
        lambda net, x: propagate(net, x).gap,
    ):
        expected = use(twin.layers, IMAGES.movedim(1, -1).numpy())
        for x in (IMAGES, IMAGES.numpy()):
            found = use(twin, x)
            assert type(found) is np.ndarray
            np.testing.assert_allclose(found, expected, rtol=1e-6)


def test_inputs_may_need_a_gradient_but_must_have_the_examples_shape():
    x = inputs(3, 4, 4)
    twin = from_torch(cnn(nn.ReLU()), x[:1].numpy())
    np.testing.assert_array_equal(twin.kernel(x.clone().requires_grad_()), twin.kernel(x))
    with pytest.raises(Refusal, match=r"\(n, 3, 4, 4\), not \(3, 4, 4, 3\); order its axes"):
        twin.kernel(x.movedim(1, -1))
    with pytest.raises(Refusal, match=r"for one input pass x\[None\]"):
        twin.kernel(x[0])


def test_the_module_and_the_random_state_are_left_as_they_were():
    module = mlp(nn.Dropout(), nn.BatchNorm1d(256))
    state, x = torch.get_rng_state(), VECTORS.clone()
    with pytest.raises(Refusal, match="mixes the inputs"):
        from_torch(module, x)
    assert torch.equal(torch.get_rng_state(), state)
    assert module[2].num_batches_tracked == module[2].running_mean.abs().max() == 0
    assert not module[2]._forward_hooks


def test_modes_and_frozen_parameters():
    module = mlp(nn.ReLU(), nn.Dropout(0.2))
    module[0].weight.requires_grad_(False)
    with torch.no_grad():
        first, _, dropout, _ = from_torch(module, VECTORS).layers
    assert (first.weight_rate, first.bias_rate, dropout.rate) == (0, 1, 0.2)
    with torch.inference_mode():
        assert len(from_torch(module.eval(), VECTORS).layers) == 3


def test_what_the_output_does_not_depend_on_is_no_obstacle():
    def forward(m, x):
        m.seen = x.detach().softmax(1).max(), m.unused(x)
        return x.relu() if x.dim() == 2 else x

    module = mlp(Net(forward, unused=initialised(nn.Linear(256, 2), nn.init.ones_)))
    assert from_torch(module, VECTORS) == from_torch(mlp(nn.ReLU()), VECTORS)


ACTIVATIONS = [
    *(nn.ReLU(True), nn.ReLU6(), nn.LeakyReLU(0.3), nn.LeakyReLU(-2.0), nn.RReLU().eval()),
    *(nn.PReLU().requires_grad_(False), nn.ELU(), nn.CELU(0.5), nn.SELU(), nn.GELU("tanh")),
    *(nn.GELU(), nn.SiLU(), nn.Mish(), nn.Softplus(3), nn.Sigmoid(), nn.LogSigmoid(), nn.Tanh()),
    *(nn.Hardtanh(-0.5, 2), nn.Hardsigmoid(), nn.Hardswish(), nn.Softshrink(), nn.Tanhshrink()),
    *(nn.Softsign(), nn.Threshold(0.2, 0.2), torch.abs, torch.cos, torch.erf, torch.Tensor.relu_),
    lambda z: z * torch.sigmoid(1.702 * z),
    lambda z: 1 - 2 * (z - 1).clamp(min=-1.5).abs(),
    lambda z: torch.max(z, 0.1 * z).relu() + torch.maximum(z, torch.zeros_like(z) + 1),
    lambda z: 1 / (1 + z**2) + (-z.square()).exp(),
    lambda z: z.relu() ** 2,
    lambda z: torch.sub(z, z.tanh(), alpha=3) / -2,
]


@pytest.mark.parametrize("phi", ACTIVATIONS, ids=lambda phi: getattr(phi, "__name__", repr(phi)))
def test_an_activation_has_the_kernels_of_pytorchs_own_function(phi, recwarn):
    """With σ = 1, no bias and a frozen last layer, K = E[φ(z)²] and Θ = fan-in · E[φ′(z)²]."""
    middle = phi if isinstance(phi, nn.Module) else Net(lambda _, z: phi(z))
    module = initialised(mlp(middle), biases=lambda b: nn.init.zeros_(b).requires_grad_(False))
    module[-1].requires_grad_(False)
    twin, x = from_torch(module, VECTORS, sigma_w=1.0), np.ones((1, FEATURES))
    z = ((torch.arange(-40_000, 40_000).double() + 0.5) / 4000).requires_grad_()
    value, weights = middle.double()(z.clone()), (-(z.detach() ** 2) / 2).softmax(0)
    (slope,) = torch.autograd.grad(value.sum(), z)
    expected = weights @ value.detach() ** 2, FEATURES * weights @ slope**2
    found = twin.kernel(x)[0, 0], twin.ntk(x)[0, 0]
    rough = any("accurate only" in str(warning.message) for warning in recwarn)
    np.testing.assert_allclose(found, expected, rtol=2e-3 if rough else 1e-6)


def test_an_activation_written_out_is_known_by_its_name():
    written = Net(lambda _, z: F.relu(z).relu()), Net(lambda _, z: z * z.sigmoid())
    for own, named in zip(written, (nn.ReLU(), nn.SiLU()), strict=True):
        assert from_torch(mlp(own), VECTORS) == from_torch(mlp(named), VECTORS)


def narrow():
    return nn.Sequential(nn.Linear(FEATURES, 16), nn.ReLU(), nn.Linear(16, 1))


@pytest.mark.parametrize(
    ("start", "sigma_w"),
    [
        (None, THIRD),
        (nn.init.kaiming_normal_, math.sqrt(2)),
        (nn.init.kaiming_uniform_, math.sqrt(2)),
        (nn.init.xavier_uniform_, math.sqrt(32 / 17)),
        (nn.init.xavier_normal_, math.sqrt(32 / 17)),
        (partial(nn.init.kaiming_normal_, nonlinearity="linear"), 1.0),
        (partial(nn.init.trunc_normal_, std=0.02), 0.08),
        (nn.init.orthogonal_, 1.0),
    ],
)
def test_a_usual_initialiser_is_known_exactly_from_sixteen_weights_and_one_bias(start, sigma_w):
    warnings.filterwarnings("ignore", "too few values")
    lasts = [from_torch(initialised(narrow(), start), VECTORS).layers.layers[-1] for _ in range(10)]
    exact = [(last.sigma_w, last.sigma_b) == pytest.approx((sigma_w, THIRD / 4)) for last in lasts]
    assert sum(exact) >= 9


def test_an_unusual_sigma_is_estimated_where_there_are_many_values_and_shared():
    def start(weight):
        nn.init.normal_(weight, std=1.7 / math.sqrt(weight.shape[1]))

    module = nn.Sequential(nn.Linear(FEATURES, 128), nn.Tanh(), nn.Linear(128, 1))
    twin = from_torch(initialised(module, start, nn.init.zeros_), VECTORS)
    assert [layer.sigma_w for layer in twin.layers.layers[::2]] == pytest.approx([1.7, 1.7])
    assert dict(twin.initialisers)["2.weight"] == "as 0.weight"


def test_a_doubtful_sigma_is_reported_and_can_be_stated():
    module = initialised(narrow(), biases=partial(nn.init.normal_, std=30.0))
    with pytest.warns(UserWarning, match=r"too few values to be sure of the σ of 0.bias \(±\d+%"):
        from_torch(module, VECTORS)
    first, _, last = from_torch(module, VECTORS, sigma_w={"2": 2.0}, sigma_b=30).layers
    assert (first.sigma_w, last.sigma_w, last.sigma_b) == pytest.approx((THIRD, 2, 30))
    with pytest.raises(Refusal, match=r"sigma_w names '1'.* 0.weight, 2.weight"):
        from_torch(module, VECTORS, sigma_w={"1": 2.0})


@pytest.mark.parametrize("x", [inputs(1), torch.eye(50)], ids=["one feature", "one-hot"])
def test_a_first_layer_of_few_uniform_terms_is_reported(x):
    module = nn.Sequential(nn.Linear(x.shape[1], 64), nn.Tanh(), nn.Linear(64, 1))
    with pytest.warns(UserWarning, match=r"module\[0\] \(Linear\) has uniform.* 10%.*normal_"):
        from_torch(module, x)
