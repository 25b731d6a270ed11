"""The kernel's spectrum says what is learnt first, and predicts the learning curve."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__,
    "Generalisation",
    "What is learnt first",
    "Slow waves before fast ones, and how many examples each needs",
)
