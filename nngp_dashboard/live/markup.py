"""Our own Markdown and Python as HTML. A visitor's text never passes through Markdown."""

import re
from functools import lru_cache

from markdown_it import MarkdownIt
from pygments import highlight
from pygments.formatters import HtmlFormatter
from pygments.lexers.python import PythonLexer

from nngp_dashboard.page import terms

_FORMULA = re.compile(r"\$\$[^$]*\$\$|\$[^$]*\$")
_MARKDOWN = MarkdownIt()
_LEXER, _FORMATTER = PythonLexer(stripnl=False), HtmlFormatter(nowrap=True)


def prose(
    markdown: str, glossary: tuple[terms.Term, ...] = (), written: str = ""
) -> dict[str, object]:
    """Return HTML with terms marked and a gap for each formula, and the formulas as LaTeX.

    They are taken from `written`, if that is given: the same text with numbers filled in. So a
    move changes only formulas, and the browser only their numbers.
    """
    return {"html": _html(markdown, glossary), "formulas": _FORMULA.findall(written or markdown)}


def python(code: str) -> list[str]:
    """Return coloured HTML for each paragraph of the code, of which a move changes few."""
    return [*map(_coloured, re.split(r"(?<=\n\n)(?=\S)", code))]


@lru_cache(256)
def _html(markdown: str, glossary: tuple[terms.Term, ...]) -> str:
    marked = terms.marked(markdown, glossary) if glossary else markdown
    html: str = _MARKDOWN.render(_FORMULA.sub('<span class="formula"></span>', marked))
    return html.replace("<a ", '<a target="_blank" rel="noopener noreferrer" ')


@lru_cache(1024)
def _coloured(code: str) -> str:
    return highlight(code, _LEXER, _FORMATTER)
