"""The lesson of /architectures."""

from nngp_dashboard.page import settings as shared
from nngp_dashboard.page.controls import Choice, Slider
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.settings import SEED, Settings
from nngp_dashboard.page.terms import Term
from pages.architectures.control import MOST, StackEditor, read
from pages.architectures.inputs import LENGTH
from pages.architectures.stack import Design

_STARTS = {
    "plain": "dense/tanh,dense:1:0.3/flatten,dense",
    "residual": "dense/skip-tanh-dense:1:0.3/flatten,dense",
    "normalised": "dense/norm,relu,dense:2:0.3/flatten,dense",
    "convolutional": "conv/relu,conv:1.4/average,dense",
    "transformer": "dense/skip-norm-attention,skip-norm-dense-relu-dense/norm,average,dense",
    "gated": "dense/skip-norm-gate-dropout-dense/norm,flatten,dense",
    "concatenated": "dense/concat:1.6/flatten,dense",
}
STACK = StackEditor(
    "stack",
    "Layers",
    None,
    starts={family: read(text) for family, text in _STARTS.items()},
    family="family",
    repeats="blocks",
)
FAMILY = Choice("family", "Start from", "residual", {n: n for n in _STARTS}, clears=(STACK,))
BLOCKS = Slider("blocks", "Blocks", 8, tuple(range(1, 33)))
SHIFT = Slider("shift", "Shift", 3, tuple(range(LENGTH)))
WIDTH = shared.WIDTH.up_to(512)


def design(settings: Settings) -> Design:
    """Return the network that is drawn."""
    return Design(settings[STACK] or STACK.starts[settings[FAMILY]], settings[BLOCKS])


_RESETS = ("stack", "width")

LESSON = Lesson(
    intro=r"**Press any layer to change it**; its numbers are $\sigma_\omega$ and $\sigma_\beta$.",
    controls=(FAMILY, STACK, BLOCKS, WIDTH, SEED),
    views=(
        View(
            "depth",
            "Through depth",
            "Two unrelated inputs go through the network. If their correlation reaches 1, it has "
            "forgotten which of them it was given. Lines are theory, and dots are real networks.",
        ),
        View(
            "gradients",
            "Gradients",
            "The gradient starts at the output, on the right, and passes back through each block. "
            "Where it vanishes, those blocks hardly learn. Dots are real networks.",
        ),
        View(
            "kernel",
            "Kernel",
            "At infinite width the stack is a Gaussian process. This is its kernel for one input, "
            "turned through 0° to 180°, beside what real networks give.",
        ),
        View(
            "ntk",
            "Tangent kernel",
            "The kernel by which the stack learns, for the same inputs. Each layer adds a part to "
            "it at its own rates. Freeze a layer, and its part is gone.",
        ),
        View(
            "shifts",
            "Shifts",
            "Does the network know a pattern again when it has moved? At correlation 1, every "
            "network that is drawn gives both the same output.",
            (SHIFT,),
        ),
        View(
            "tokens",
            "Tokens",
            "The eight tokens of one input start out different. Do they stay so? Attention here "
            r"divides its scores by the width $D$, as in Hron et al., not by the usual $\sqrt D$.",
        ),
    ),
    presets=(
        Preset(
            "Skip connections remember",
            "A plain network forgets its input exponentially: a straight line on this axis. The "
            "same layers with skips forget slowly.",
            {"family": "residual", "blocks": 32},
            resets=_RESETS,
        ),
        Preset(
            "Pooling ignores shifts",
            "With the average over positions, a shifted bump is the same bump, and a notch is "
            "still different. With Flatten it is new.",
            {"view": "shifts", "family": "convolutional", "blocks": 2},
            resets=_RESETS,
        ),
        Preset(
            "Attention alone makes tokens alike",
            "Each token becomes an average of all. Cut the skips, and three blocks leave eight "
            "copies of one token.",
            {"view": "tokens", "family": "transformer", "blocks": 6},
            resets=_RESETS,
        ),
    ),
    notes=rf"""
Every input is a sequence of {LENGTH} positions, so that any layer can be put in. Dense treats each
position by itself, with the same weights, until Flatten or pooling joins them. The figures through
depth show the last layer with weights in each block, and stop at $10^{{-12}}$, near which rounding
takes over. Each real network is measured across its units; the bars are one standard error of the
mean over networks. They do not include the gap between a finite width and the limit.

Product multiplies two Dense layers of the same input, one of them through $\varphi$: a gate. Concat
keeps its input and adds to it the units of one more layer, as DenseNet does. Dropout gives each
input a mask of its own, so it raises only the diagonal of a kernel. A layer's rates change the
tangent kernel alone. The gradient is $\sum (\partial f / \partial z)^2$, over all values $z$.

A link holds up to {MOST} layers as text, such as `stack=dense/skip-tanh-dense:1:0.3/flatten,dense`:
the first layers, the block and the last layers, each layer followed by its settings.
""",
    terms=(
        Term("Blocks", "How often the middle part is repeated, each time with new weights."),
        Term(
            "skip connection",
            "A path around some layers. What went into them is added to what comes out. A network "
            "made of such blocks is called residual.",
            also="[Ss]kips",
        ),
        Term("Dense", "A layer in which each unit is a weighted sum of all units before it."),
        Term("token", "One position of a sequence, such as a word, held as a vector."),
        Term(
            "attention",
            "A layer that replaces each token by a weighted mean of all tokens, with most weight "
            "on those that resemble it. Its sharpness says how strongly it prefers them.",
        ),
        Term("pooling", "Taking the mean over positions.", also="GlobalAveragePool|AveragePool"),
        Term("Flatten", "Lays all positions end to end, so that each gets weights of its own."),
        Term("Dropout", "Sets a random share of the units to 0, and scales up the others."),
        Term("LayerNorm", "Rescales the units at each position to mean 0 and variance 1."),
    ),
)
