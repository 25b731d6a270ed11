"""The kernel: its map and slices, its factors, and how near finite networks come to it."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Kernel", "The kernel", "One function describes an infinite network")
