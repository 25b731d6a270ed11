"""Vanishing, exploding, and the critical line between them."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Depth", "Depth and stability", "Why signals fade or explode")
