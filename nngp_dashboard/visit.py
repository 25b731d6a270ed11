"""What is remembered of a visitor between runs, and what is known during one run."""

from collections import Counter
from collections.abc import Mapping
from contextvars import ContextVar
from dataclasses import dataclass, field
from uuid import uuid4

from streamlit.delta_generator import DeltaGenerator
from streamlit.navigation.page import Page as Link

from nngp_dashboard.catalogue import Page
from nngp_dashboard.choices import Choices
from nngp_dashboard.settings import Settings


@dataclass
class Visit:
    """One browser tab. `edit` identifies the last of its messages that was taken in."""

    choices: Choices = field(default_factory=Choices)
    identity: str = field(default_factory=lambda: uuid4().hex)
    edit: str = ""


@dataclass
class Run:
    """One pass over a page's script. `status` holds progress; `below` follows the presets."""

    page: Page
    links: Mapping[Page, Link]
    settings: Settings
    edit: str
    status: DeltaGenerator
    below: DeltaGenerator
    identity: str = field(default_factory=lambda: uuid4().hex)
    snippet: str = ""
    mounted: Counter[str] = field(default_factory=Counter)


# Not in the session's state: an abandoned run may still be winding down beside its successor.
current: ContextVar[Run] = ContextVar("run")
