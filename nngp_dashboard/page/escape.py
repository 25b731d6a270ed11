"""Keep a user's text as text. In a snippet, `repr` does that."""

import html
import re


def markdown(text: str) -> str:
    """Return `text` for anything that Streamlit reads as Markdown: messages, widgets' labels."""
    # Streamlit finds links, emoji and arrows after it has read the escapes; a word joiner,
    # which has no width, keeps it from recognising them.
    text = re.sub(r"(?<=[:@])(?=\S)|(?<=www)(?=\.)|(?<=[<>-])(?=[=>-])", "\u2060", text)
    return re.sub(r"([!-/:-@\[-`{-~])", r"\\\1", " ".join(text.split()))


def label(text: str) -> str:
    """Return `text` for a figure's title, axis or legend, or for a reading."""
    return html.escape(text, quote=False)


def plain(label: str) -> str:
    """Return a label for a terminal."""
    return html.unescape(
        re.sub(r"</su[bp]>", "", label).replace("<sub>", "_").replace("<sup>", "^")
    )
