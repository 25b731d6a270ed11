"""The textbook rule of each layer, on covariances indexed [input, *place, input, *place]."""

from contextlib import suppress
from itertools import product

import numpy as np
from scipy.special import softmax

from nngp_core import Refusal, layers


def kernels(network, x):
    """Return the kernel and the NTK of a `Sequential` whose activations are ReLU or erf."""
    k = np.tensordot(x, x, axes=(-1, -1)) / x.shape[-1]
    return _through(network.layers, k, np.zeros_like(k), widths=1)[:2]


def _through(stack, k, ntk, widths):
    for layer in stack:
        if type(layer) in _JOINS:
            paths = getattr(layer, "branches", None) or (layer.branch, layer.shortcut)
            ends = [_through(path, k, ntk, widths) for path in paths]
            k, ntk, widths = _JOINS[type(layer)](*zip(*ends, strict=True))
            continue
        positions = _flat(k).shape[1] if isinstance(layer, layers.Flatten) else 1
        widths = 1 if hasattr(layer, "sigma_w") else widths * positions
        k, ntk = _RULES.get(type(layer), _activation)(layer, k, ntk)
    return k, ntk, widths


def _variances(k):
    """Return q and q′, shaped to broadcast against k."""
    shape = k.shape[: k.ndim // 2]
    q = np.diag(k.reshape(np.prod(shape), -1)).reshape(shape)
    return q.reshape(shape + (1,) * len(shape)), q


def _activation(layer, k, ntk):
    q, q2 = _variances(k)
    if layer.activation.name == "erf":
        spread = (1 + 2 * q) * (1 + 2 * q2)
        slope = 4 / np.pi / np.sqrt(spread - 4 * k**2)
        return 2 / np.pi * np.arcsin(2 * k / np.sqrt(spread)), slope * ntk
    assert layer.activation.name == "relu"
    scale = np.sqrt(q * q2)
    angle = np.arccos(np.clip(k / np.where(scale > 0, scale, 1), -1, 1))
    value = scale * (np.sin(angle) + (np.pi - angle) * np.cos(angle)) / (2 * np.pi)
    return value, (np.pi - angle) / (2 * np.pi) * ntk


def _dense(layer, k, ntk):
    w, b = layer.sigma_w**2, layer.sigma_b**2
    weight_rate = w if layer.weight_rate is None else layer.weight_rate
    bias_rate = b if layer.bias_rate is None else layer.bias_rate
    return b + w * k, bias_rate + weight_rate * k + w * ntk


def _conv(layer, k, ntk):
    sides, size, stride = k.shape[1 : k.ndim // 2], layer.filter_size, layer.stride
    pads = [(0, 0)]
    for side in sides:
        total = max((-(-side // stride) - 1) * stride + size - side, 0)
        zeros = 0 if layer.padding == "valid" else layer.padding
        pads.append((total // 2, total - total // 2) if isinstance(zeros, str) else (zeros, zeros))

    def mean_over_taps(a):
        a = np.pad(a, 2 * pads, mode="wrap" if layer.padding == "circular" else "constant")
        places = [side - size + 1 for side in a.shape[1 : a.ndim // 2]]
        windows = [
            (slice(None), *(slice(t, t + n, stride) for t, n in zip(tap, places, strict=True)))
            for tap in product(range(size), repeat=len(sides))
        ]
        return np.mean([a[window + window] for window in windows], axis=0)

    return _dense(layer, mean_over_taps(k), mean_over_taps(ntk))


def _pool(layer, *both):
    def pooled(a):
        for axis in set(range(a.ndim)) - {0, a.ndim // 2}:
            starts = range(0, a.shape[axis] - layer.size + 1, layer.size)
            means = [a.take(range(s, s + layer.size), axis).mean(axis) for s in starts]
            a = np.stack(means, axis)
        return a

    return map(pooled, both)


def _flat(a):
    n = len(a)
    positions = int(np.prod(a.shape[1 : a.ndim // 2]))
    return a.reshape(n, positions, n, positions)


def _attention(layer, k, ntk):
    weights = softmax(layer.sharpness * np.einsum("ipiq->ipq", _flat(k)), axis=2)
    mixed, mixed_ntk = (
        layer.sigma_w**2
        * np.einsum("iap,ipjq,jbq->iajb", weights, _flat(a), weights, optimize=True)
        for a in (k, ntk)
    )
    bias = layer.sigma_b**2
    return (bias + mixed).reshape(k.shape), (bias + mixed_ntk + 2 * mixed).reshape(k.shape)


def _layer_norm(layer, k, ntk):
    scale = np.sqrt(np.multiply(*(q + layer.eps for q in _variances(k))))
    return (a / np.where(scale > 0, scale, np.inf) for a in (k, ntk))


def _dropout(layer, *both):
    same = np.eye(int(np.sqrt(both[0].size))).reshape(both[0].shape)
    return (np.where(same, a / (1 - layer.rate), a) for a in both)


def _concat(ks, ntks, widths):
    return *(np.average(a, axis=0, weights=widths) for a in (ks, ntks)), sum(widths)


def _product(ks, ntks, widths):
    terms = [ntk * np.prod(ks[:i] + ks[i + 1 :], axis=0) for i, ntk in enumerate(ntks)]
    return np.prod(ks, axis=0), sum(terms), widths[0]


_JOINS = {
    layers.Concat: _concat,
    layers.Product: _product,
    layers.Residual: lambda ks, ntks, widths: (sum(ks), sum(ntks), widths[0]),
}

_RULES = {
    layers.Attention: _attention,
    layers.AveragePool: _pool,
    layers.Conv: _conv,
    layers.Dense: _dense,
    layers.Dropout: _dropout,
    layers.Flatten: lambda _, *both: (np.einsum("ipjp->ijp", _flat(a)).mean(2) for a in both),
    layers.GlobalAveragePool: lambda _, *both: (_flat(a).mean(axis=(1, 3)) for a in both),
    layers.LayerNorm: _layer_norm,
    layers.Scale: lambda layer, *both: (layer.factor**2 * a for a in both),
}


def random_layers(rng, length):
    """Return layers of every kind, which need not make a valid stack."""

    def sigmas():
        return rng.uniform(0.6, 1.6), rng.uniform(0.1, 0.6)

    def rates():
        return [rng.choice([None, None, 0.0, rng.uniform(0.5, 5)]) for _ in range(2)]

    def conv():
        padding = ["same", "valid", "circular", 1, 2][rng.integers(5)]
        shape = rng.integers(1, 6), rng.choice([1, 1, 2, 3]), padding
        return layers.Conv(*sigmas(), *shape, *rates())

    def branches():
        return [random_layers(rng, rng.integers(3)) for _ in range(rng.integers(2, 4))]

    makers = [
        lambda: layers.Dense(*sigmas()),
        lambda: layers.Dense(*sigmas(), *rates()),
        conv,
        conv,
        lambda: layers.Attention(*sigmas(), rng.uniform(0, 3)),
        *[lambda: "relu", lambda: "erf"] * 2,
        lambda: rng.choice([layers.LayerNorm(), layers.LayerNorm(0.2), layers.Scale(-0.8)]),
        lambda: layers.Dropout(rng.uniform(0, 0.5)),
        lambda: layers.AveragePool(rng.integers(1, 4)),
        lambda: rng.choice([layers.Flatten, layers.GlobalAveragePool])(),
        lambda: layers.Residual(*random_layers(rng, 2)),
        lambda: layers.Residual(*random_layers(rng, 3), shortcut=random_layers(rng, 1)),
        lambda: layers.Concat(*branches()),
        lambda: layers.Product(*branches()),
    ]
    return [makers[k]() for k in rng.integers(len(makers), size=length)]


def random_network(seed):
    """Grow a stack by random layers, keeping each with which the theory still holds.

    Its inputs are vectors if the seed divides by 4.
    """
    rng = np.random.default_rng(seed)
    x = rng.normal(size=(3, *rng.integers(3, 8, size=[0, 1, 2, 2][seed % 4]), rng.integers(1, 4)))
    stack = []
    for _ in range(200):
        (layer,) = random_layers(rng, 1)
        with suppress(Refusal):
            layers.Sequential(*stack, layer)._stack(x, any_output=True)
            stack.append(layer)
        if len(stack) == 7:
            break
    return layers.Sequential(*stack, layers.Flatten(), layers.Dense()), x
