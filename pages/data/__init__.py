"""A table in; tuned predictions with honest error bars out."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__,
    "Your data",
    "Your data",
    "A table in, tuned predictions out",
    pinnable=False,
    has_form=True,
)
