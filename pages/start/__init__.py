"""A live posterior to play with, and the way through the lesson."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Start", "Infinitely wide neural networks", "A posterior to play with")
