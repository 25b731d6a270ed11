"""Samples, mean and bands of the prior and the posterior, as data and noise change."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__, "Regression", "Prior and posterior", "Learning from data exactly, with error bars"
)
