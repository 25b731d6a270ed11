"""One prior, three posteriors: at infinite width, exact at a finite width, and by TAGI."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__,
    "Finite width",
    "One prior, three posteriors",
    "What a network of a few units believes instead",
)
