"""Preactivations, activations and outputs of random finite networks."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Networks", "Random networks", "What a network computes before any training")
