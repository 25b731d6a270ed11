"""How a wide network learns, step by step, beside real networks and the Bayesian posterior."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Training", "Training", "Gradient descent at infinite width")
