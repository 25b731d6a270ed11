"""Why a function of PyTorch has no twin, and the nearest thing that has."""

import re

from nngp_core.torch.nodes import ModuleRefusal

ATTENTION = (
    "with scores divided by √d, softmax attention stays random as it is widened, and its limit "
    "has no closed form",
    "build the network from nngp_core.layers, whose Attention divides its scores by d",
)
BATCH_NORM = (
    "in training it mixes the inputs of a batch, so no kernel of two inputs describes it",
    "use LayerNorm over the channels, or call .eval(), which makes a new BatchNorm the identity",
)
_OTHER_NORM = "use LayerNorm or RMSNorm over the channels of each position"

_REASONS = {
    r".*max_pool.*|lp_pool.*|a?(max|min)|topk|sort|median": (
        "the maximum of correlated Gaussians has no kernel in closed form",
        "use average pooling, or a convolution with a stride",
    ),
    r".*attention.*": ATTENTION,
    r".*softmax|softmin|logsumexp": (
        "a softmax acts on a few values, which stay random as the module is widened",
        "return the logits; for attention, see nngp_core.layers.Attention",
    ),
    r"embedding.*": (
        "it reads indices, where a kernel needs vectors",
        "give one-hot inputs to a Linear with no bias",
    ),
    r"(lstm|gru|rnn).*": (
        "it uses the same weights at every step, and the rules here need fresh ones",
        "use Conv1d, or a Linear of its own for each step",
    ),
    r"conv_transpose.*|interpolate|upsample.*|pixel_shuffle|fold": (
        "no layer here adds positions",
        "keep the size with convolutions of stride 1, or convert only the encoder",
    ),
    r"(conv|.*pool)3d": ("the layers here take at most two sides", "use Conv1d or Conv2d"),
    r"group_norm|instance_norm|local_response_norm|normalize|(linalg_(vector_)?)?norm|var|std": (
        "it normalises in a way that has no rule here",
        _OTHER_NORM,
    ),
    r".*dropout.*": (
        "only the dropout of single values has a rule here",
        "use Dropout, or call .eval()",
    ),
    r".*rand.*|bernoulli|normal|uniform|multinomial": (
        "it draws noise in the forward pass",
        "use Dropout, or draw fixed weights in __init__",
    ),
    r"detach|data": (
        "it stops the gradient, which the NTK here always follows",
        "freeze parameters with requires_grad_(False) instead",
    ),
    r"bool|item|float|int|tolist|numpy|array|equal|allclose": (
        "it takes values out of PyTorch, where they cannot be followed",
        "let the forward pass depend on shapes alone, and check values outside it",
    ),
    r"setitem|copy": ("it writes into part of a tensor", "join the parts with torch.cat"),
    r"einsum|addmm|bmm|bilinear|tensordot": (
        "its axes are not followed",
        "use Linear, or x @ weight",
    ),
    r"where|gt|ge|lt|le|sign|heaviside|round|floor|hardshrink": (
        "it jumps, or may",
        "write the activation with relu, clamp, maximum or minimum",
    ),
    r"stack": ("it adds an axis", "join with torch.cat along the channels, or add with +"),
}


def refusal(name: str) -> ModuleRefusal:
    """Return the refusal for a function of this name."""
    for pattern, (cause, cure) in _REASONS.items():
        if re.fullmatch(pattern, name):
            return ModuleRefusal(cause, cure)
    return ModuleRefusal(
        f"{name} has no rule here",
        "use Linear, Conv1d, Conv2d, activations, average pooling, LayerNorm, Dropout, sums, "
        "products and torch.cat, or write a nngp_core.layers.CustomLayer",
    )
