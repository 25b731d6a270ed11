"""One folder for each page. This file gives their order, and groups them into a course."""

from importlib import import_module

from nngp_dashboard.course.pages import Page, Part


def in_order(*folders: str) -> tuple[Page, ...]:
    """Return the pages in these folders."""
    return tuple(import_module(f"{__name__}.{folder}").PAGE for folder in folders)


COURSE = (
    Part("", "", in_order("start")),
    Part(
        "From networks to processes",
        "How can a network learn without being trained?",
        in_order("gaussians", "networks", "gaussian_limit", "kernel", "regression"),
    ),
    Part(
        "Inside a network",
        "What does each layer do to a signal?",
        in_order("moments", "depth", "architectures"),
    ),
    Part(
        "Learning",
        "What does the limit say about real networks?",
        in_order(
            "training", "feature_learning", "finite_width", "generalisation", "double_descent"
        ),
    ),
    Part(
        "Use it",
        "Is it any good on data?",
        in_order("playground", "data", "images"),
    ),
)
PAGES = tuple(page for part in COURSE for page in part.pages)
