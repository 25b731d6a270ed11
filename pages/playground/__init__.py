"""Classify points in the plane: by Bayes' rule, by the NTK, and by a real network in training."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Playground", "Playground", "Paint two classes, and see three ways to learn")
