"""What skip connections, normalisation, pooling and attention do to the prior."""

from nngp_dashboard.course.pages import Page

PAGE = Page(
    __name__, "Architectures", "Architectures", "Build a network, and see what each layer is for"
)
