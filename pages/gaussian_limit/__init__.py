"""Pairs of values with predicted and observed ellipses, and what width does to them."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Limit", "The Gaussian limit", "How width turns the outputs Gaussian")
