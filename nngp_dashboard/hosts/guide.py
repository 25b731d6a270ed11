"""The ways through the course: two ways in, its map, and the link from each page to the next."""

from collections.abc import Mapping, Sequence

import streamlit as st

from nngp_dashboard.course.pages import Page, Part

_TEACHING = """
**The link is the slide.** The address always holds the whole view, so prepare a lesson as a list of
links. `docs/lesson-plan.md` in the manual has four of 50 minutes.

**Pin** a picture in the sidebar and move a slider: both stay in sight, with their numbers.

**Projector** leaves the figure and its controls, in large type. An `<iframe>` with any of these
addresses shows the same, in a slide or on a course page. Each figure also saves as SVG or PNG.

**Homework** is under every page. Exercises are marked by the live computation, and a student hands
in the link, which opens with their answers marked. There are no accounts.
"""


def ways_in(course: Sequence[Part], links: Mapping[Page, st.Page]) -> None:
    """Offer a newcomer the first page, and a lecturer the tools."""
    first = course[1].pages[0]
    with st.container(key="ways", horizontal=True, vertical_alignment="center"):
        st.page_link(links[first], label="New to all this? **Begin here** →")
        with st.popover("Teaching it? **What is here for a class**", type="tertiary"):
            st.markdown(_TEACHING)
        st.caption("Point at or tap a dotted word for its meaning.", width="content")


def contents(course: Sequence[Part], links: Mapping[Page, st.Page]) -> None:
    """Draw the map: each part with its question, and its pages numbered through."""
    numbers = {page: number for number, page in enumerate(links)}
    st.subheader("The course", anchor=False)
    with st.container(key="contents", horizontal=True):
        for part in course[1:]:
            with st.container(border=True, gap=None, height="stretch"):
                # Not in italics, whose font would hold up the first figure on a slow line.
                st.markdown(f"### {part.title}\n:gray[{part.question}]", anchors=False)
                for page in part.pages:
                    label = f"**{numbers[page]} · {page.title}** {page.summary}"
                    st.page_link(links[page], label=label, width="stretch")


def onwards(page: Page, links: Mapping[Page, st.Page]) -> None:
    """Link to the next page."""
    pages = list(links)
    following = pages[(pages.index(page) + 1) % len(pages)]
    lead = "Next" if following.url else "Back to the start"
    st.page_link(links[following], label=f"{lead}: **{following.title}**. {following.summary} →")
