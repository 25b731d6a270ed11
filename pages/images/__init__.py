"""The NNGP against trained networks on real images, its doubts, and convolutional kernels."""

from nngp_dashboard.course.pages import Page

PAGE = Page(__name__, "Images", "Images", "Infinite networks against trained ones, on digits")
