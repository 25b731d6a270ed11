"""The lesson of /images."""

from dataclasses import replace

from nngp_dashboard.images import inputs, sets
from nngp_dashboard.page.controls import Choice, Slider, Toggle
from nngp_dashboard.page.lesson import Lesson, Preset, View
from nngp_dashboard.page.scene import Aside
from nngp_dashboard.page.settings import ACTIVATION, DEPTH, KNOTS, SEED, SIGMA_B, SIGMA_W, WIDTH
from nngp_dashboard.page.terms import Term

IMAGES = Choice(
    "images", "Images", "digits", {"digits": "8 × 8 digits", "folder": "MNIST or Fashion-MNIST"}
)
SIZE = Slider(
    "size", "Training images", 300, (20, 50, 100, 200, 300, 500, 1000, sets.MOST_TRAINING)
)
FEW = Slider("conv_size", "Training images", 50, (10, 20, 30, 50, 70, 100))
EXAMPLE = Slider("example", "Image to follow", 4, tuple(range(1, inputs.SHIFTED_TESTS + 1)))
PAPER = Toggle("paper", "Quote the paper's table", False)
_DEPTH = replace(DEPTH, default=2)

#: Test accuracy on MNIST in percent, as printed in table 1 of Lee et al. (2018).
PAPER_TABLE = Aside(
    {
        "Training images": ("1,000", "10,000", "50,000"),
        "ReLU trained": ("92.52", "97.71", "98.64"),
        "ReLU NNGP": ("92.79", "97.65", "98.75"),
        "tanh trained": ("92.54", "97.45", "98.57"),
        "tanh NNGP": ("92.66", "97.73", "98.79"),
    },
    "Quoted, not computed here: test accuracy (%) on MNIST in table 1 of Lee et al. (2018).",
    "Each entry has its own best settings. The ReLU NNGP for 1,000 images has 20 layers, "
    "σ<sub>ω</sub><sup>2</sup> = 1.45 and σ<sub>β</sub><sup>2</sup> = 0.28.",
)

LESSON = Lesson(
    intro="",
    controls=(
        IMAGES,
        ACTIVATION,
        KNOTS,
        replace(SIGMA_W, default=1.4),
        replace(SIGMA_B, default=0.1),
        _DEPTH.up_to(20),
    ),
    views=(
        View(
            "width",
            "Trained networks",
            "The NNGP classifies images with one linear solve and no training. Real networks, "
            "trained here and now on the same images, climb towards it as they grow wider. Bars "
            "and band are one standard error of the test set.",
            controls=(SIZE, WIDTH.up_to(512), PAPER, SEED),
        ),
        View(
            "growth",
            "Size and depth",
            "More examples help the NNGP and a trained network alike. More layers change little "
            "while the weights are near their critical scale, and can do harm when they are far "
            "from it.",
            controls=(SIZE, WIDTH.up_to(512), SEED),
        ),
        View(
            "doubt",
            "Doubt",
            "The NNGP also gives each image a variance, in which labels play no part. Where that "
            "is large, so is the error. Under each image is the NNGP's answer, with the right one "
            "added where they differ.",
            controls=(SIZE,),
        ),
        View(
            "convolution",
            "Convolutions",
            "Three kernels learn from centred images and are tested on images moved sideways. "
            "Convolution alone is no protection: *flatten* still compares each place with the same "
            "place. *Average* compares every place with every other.",
            controls=(FEW, EXAMPLE, _DEPTH.up_to(3)),
        ),
    ),
    presets=(
        Preset(
            "As good as training",
            "The paper's NNGP for 1,000 images beside its table; on MNIST if this server has it.",
            {
                "paper": True,
                "size": 1000,
                "depth": 20,
                "sigma_w": 1.2042,
                "sigma_b": 0.5292,
                **({"images": "folder"} if sets.folder() else {}),
            },
            source="Figure 9",
        ),
        Preset(
            "Lost in chaos",
            "With large weights each layer pulls similar images apart, and depth costs accuracy.",
            {"view": "growth", "activation": "erf", "sigma_w": 4.0, "size": 100, "width": 32},
        ),
        Preset(
            "Two of each",
            "From twenty examples it makes many mistakes, and its variance still says where.",
            {"view": "doubt", "size": 20},
        ),
        Preset(
            "One pixel to the right",
            "From just one example of each digit, the average still reads most that have moved.",
            {"view": "convolution", "conv_size": 10},
        ),
    ),
    notes=r"""
**The split.** The classes take turns to supply training images, in the order of the file. Of the
1,797 digits, 1,000 can be trained on and the other 797 are the test set. MNIST and Fashion-MNIST
have their own 10,000 test images.

**The trained networks** have at most two hidden layers, which start as a draw from the prior; the
output layer starts at 0. Adam lowers their squared error on the same $Y$ for 600 steps, with
batches of about 64. Three learning rates are first tried for 100 steps and judged on a fifth of the
training images, held back. There is mild weight decay and no augmentation; a longer search would
find somewhat better networks.

**Convolutions** have 3 × 3 filters, stride 1 and zero padding. The average costs $P$ times as much
as flattening, so that view takes few images and reduces MNIST to 14 × 14. All three kernels get the
same inputs: blank stays 0, the mean square is 1, and two spare columns leave room to move.
""",
    terms=(
        Term(
            "MNIST",
            "A standard set of 70,000 handwritten digits, each of 28 × 28 pixels.",
        ),
        Term(
            "linear solve",
            "Solving one system of linear equations, with an unknown for each training image.",
        ),
        Term(
            "accuracy",
            "The share of test images that are given the right class.",
        ),
    ),
)
