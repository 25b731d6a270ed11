"""The primer: from two correlated numbers to a distribution over functions."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Gaussians", "Gaussians", "From two random numbers to a random function")
