import re
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from nngp_dashboard.live import address
from pages import PAGES

PLAN = (Path(__file__).parents[2] / "docs" / "lesson-plan.md").read_text("utf-8")
LINKS = re.findall(r"\(http://localhost:8501/([\w-]*)\??([^)]*)\)", PLAN)


def test_the_plan_visits_every_page():
    assert {url for url, _ in LINKS} == {page.url for page in PAGES}


@pytest.mark.parametrize(("url", "query"), LINKS)
def test_each_link_is_understood_without_a_notice(url, query):
    page = next(page for page in PAGES if page.url == url)
    assert address.read(page, dict(parse_qsl(query))).notices == []


def test_each_of_four_lessons_fills_its_fifty_minutes():
    lessons = PLAN.split("\n## Lesson ")[1:]
    assert len(lessons) == 4
    for lesson in lessons:
        starts, ends = zip(*re.findall(r"### (\d+)–(\d+)", lesson), strict=True)
        assert (*starts, "50") == ("0", *ends)
