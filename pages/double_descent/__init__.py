"""The test error against the width has a peak, and beyond it falls to the NNGP's."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__,
    "Double descent",
    "Double descent",
    "Why more weights than examples is no disaster, and just as many is",
)
