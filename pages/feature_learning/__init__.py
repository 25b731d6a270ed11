"""The other way to make a network infinitely wide, in which its units move."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__,
    "Feature learning",
    "Feature learning",
    "From lazy to rich: an infinite network whose units move",
)
