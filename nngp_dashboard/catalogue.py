"""The pages, in the order of the lesson."""

from dataclasses import dataclass
from importlib import import_module

from nngp_dashboard.lesson import Lesson


@dataclass(frozen=True)
class Page:
    """A script `pages/<name>.py` and its lesson, `LESSON` in `lessons/<name>.py`."""

    name: str
    url: str
    tab: str
    title: str
    summary: str

    @property
    def lesson(self) -> Lesson:
        """The page's lesson, imported when first asked for."""
        lesson: Lesson = import_module(f"nngp_dashboard.lessons.{self.name}").LESSON
        return lesson


PAGES: tuple[Page, ...] = (
    Page("start", "", "Start", "Infinitely wide neural networks", "A posterior to play with"),
    Page(
        "networks",
        "networks",
        "Networks",
        "Random networks",
        "What a network computes before any training",
    ),
    Page(
        "gaussian_limit",
        "gaussian-limit",
        "Limit",
        "The Gaussian limit",
        "How width turns the outputs Gaussian",
    ),
    Page("kernel", "kernel", "Kernel", "The kernel", "The one function that describes the limit"),
    Page(
        "regression",
        "regression",
        "Regression",
        "Prior and posterior",
        "Exact Bayesian prediction, with error bars",
    ),
    Page(
        "moments",
        "moments",
        "Moments",
        "Activation moments",
        "What an activation does to a Gaussian",
    ),
    Page("depth", "depth", "Depth", "Depth and stability", "Vanishing, exploding, and the edge"),
    Page("training", "training", "Training", "Training", "Gradient descent at infinite width"),
    Page("data", "data", "Your data", "Your data", "A table in, tuned predictions out"),
    Page("images", "images", "Images", "Images", "Kernels against trained networks, on digits"),
)
