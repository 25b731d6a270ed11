"""Run every compiled loop once, which leaves its machine code in Numba's cache."""

import numpy as np

from nngp_core import ACTIVATIONS, ConvNetwork, Network, activation
from nngp_core.bayes import finite_posterior
from nngp_core.layers import (
    Attention,
    AveragePool,
    Concat,
    Conv,
    Dense,
    Dropout,
    Flatten,
    Product,
    Residual,
    Sequential,
)
from nngp_core.layers.infinite import reverse_mode
from nngp_core.tagi import GaussianNetwork
from nngp_core.training import train_adam

rng = np.random.default_rng(0)
line, images = np.linspace(-3, 3, 9), rng.normal(size=(3, 4, 4, 1))

# Every kind of layer, with a stride, and with pooling before an activation.
stack = Sequential(Conv(stride=2), Residual(Attention()), AveragePool(), "relu", Flatten())
stack.ntk(images)
Sequential(Dense(), Residual("relu", Dense())).kernel(line)
Sequential(Conv(), Flatten()).kernel(images[:, 0])
# Without biases, opposite inputs are reflected.
Network(sigma_b=0.0).ntk(line)
gate = Product([Dense(), "erf"], [Dense()])
wired = Sequential(Dense(sigma_b=0.0), Concat([gate], ["relu"]), Dropout(), Dense())
wired.ntk(line)

for name in ACTIVATIONS:
    activation(name).moments(line, 1.0)
    activation(name).slope(line)
    # Large inputs and nearly equal inputs take paths of their own.
    dense = Network(depth=3, activation=name, sigma_w=3.0)
    for network, x in (
        (dense, line),
        (dense, 1e4 * line),
        (dense, 1 + 1e-6 * rng.normal(size=(9, 40))),
        (ConvNetwork(activation=name, readout="flatten"), images),
        (ConvNetwork(activation=name, readout="average"), images),
    ):
        for kernel in (network.kernel, network.ntk)[: 1 + network.activation._has_ntk]:
            kernel(x)
            kernel(x, x[:2])
            kernel.diag(x)
        network.correlation(x)
        network.sample_finite(x, width=4, networks=2, rng=rng)

reverse_mode.partials(wired, line, ntk=True)

train_adam(Network(), line, line, width=2, rng=rng, steps=1)
finite_posterior(Network(), line, line, 1.0, width=2, rng=rng, runs=4, particles=16)
belief = GaussianNetwork.from_prior(Network(), rng=rng)
belief.update(line, line).predict(line)
