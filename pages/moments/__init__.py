"""What an activation does to a Gaussian: exact, against Monte Carlo, against linearised."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Moments", "Activation moments", "What an activation does to a Gaussian")
