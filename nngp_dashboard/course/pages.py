"""What the navigation knows of a page. The rest of its folder is imported when it is opened."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from importlib import import_module
from importlib.resources import files

from nngp_dashboard.course.derivation import Step
from nngp_dashboard.course.exercises import Exercise
from nngp_dashboard.course.glossary import GLOSSARY
from nngp_dashboard.course.references import Reference
from nngp_dashboard.page.lesson import Lesson
from nngp_dashboard.page.scene import Scene
from nngp_dashboard.page.settings import Settings
from nngp_dashboard.page.terms import Term


@dataclass(frozen=True)
class Page:
    """`PAGE` in the `__init__.py` of a folder under `pages/`, whose `__name__` is `package`."""

    package: str
    tab: str
    title: str
    summary: str
    #: Whether the sidebar offers the pin.
    pinnable: bool = True
    #: Whether its `form.py` draws widgets of Streamlit's, whose answers are `settings.form`.
    has_form: bool = False

    @property
    def name(self) -> str:
        """The folder's name."""
        return self.package.rpartition(".")[2]

    @property
    def url(self) -> str:
        """The page's path on the server."""
        return "" if self.name == "start" else self.name.replace("_", "-")

    @cached_property
    def has_script(self) -> bool:
        """Whether the folder has a `static/main.js`, for the browser to load with the page."""
        return (files(self.package) / "static" / "main.js").is_file()

    @property
    def lesson(self) -> Lesson:
        """`LESSON` in the folder's `lesson.py`."""
        lesson: Lesson = import_module(f"{self.package}.lesson").LESSON
        return lesson

    @cached_property
    def glossary(self) -> tuple[Term, ...]:
        """Every term that this page can explain."""
        return tuple({term.name: term for term in (*GLOSSARY, *self.lesson.terms)}.values())

    def scenes(self, settings: Settings) -> Iterator[Scene]:
        """Run `scenes` in the folder's `view.py`: ever more complete pictures of these settings."""
        yield from import_module(f"{self.package}.view").scenes(settings)

    def steps(self, settings: Settings) -> Iterator[Step]:
        """Run `steps` in the folder's `derivation.py`."""
        yield from import_module(f"{self.package}.derivation").steps(settings)

    @property
    def references(self) -> Mapping[Reference, str]:
        """`REFERENCES` in the folder's `derivation.py`: each work, and what to read it for."""
        return dict(import_module(f"{self.package}.derivation").REFERENCES)

    @cached_property
    def exercises(self) -> tuple[Exercise, ...]:
        """`EXERCISES` in the folder's `exercises.py`."""
        return tuple(import_module(f"{self.package}.exercises").EXERCISES)


@dataclass(frozen=True)
class Part:
    """A group of pages in the navigation, and the question that they answer together."""

    title: str
    question: str
    pages: tuple[Page, ...]
