"""Find the terms in a text, so that each can be explained where it first appears."""

import html
import re
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache


# Hashed by identity: the caches below hash a whole glossary for every label.
@dataclass(frozen=True, eq=False)
class Term:
    """A word or symbol, and its `meaning` as a label. `also` is a pattern of other spellings."""

    name: str
    meaning: str
    also: str = ""


@lru_cache(32)
def _pattern(terms: tuple[Term, ...]) -> re.Pattern[str]:
    def spellings(term: Term) -> str:
        plain = re.escape(term.name).replace(r"\ ", r"\s")
        word = f"(?i:{plain}s?)" if term.name.isascii() and term.name.islower() else plain
        return f"{word}|{term.also}" if term.also else word

    # "NNGP kernel" must be tried before "NNGP".
    longest_first = sorted(enumerate(terms), key=lambda pair: -len(pair[1].name))
    any_term = "|".join(f"(?P<t{index}>{spellings(term)})" for index, term in longest_first)
    # Other formulas, code, headings and links.
    skipped = r"\$\$[^$]*\$\$|\$[^$]*\$|`[^`]*`|(?m:^#.*)|\[[^\]]*\]\([^)]*\)"
    return re.compile(rf"(?<!\w)(?:{any_term})(?!\w)|{skipped}")


def _term(match: re.Match[str], terms: tuple[Term, ...]) -> Term | None:
    return terms[int(match.lastgroup[1:])] if match.lastgroup else None


@lru_cache(2048)
def found(text: str, terms: tuple[Term, ...]) -> tuple[Term, ...]:
    """Return the terms in a label or in Markdown, in the order in which they first appear."""
    matches = (_term(match, terms) for match in _pattern(terms).finditer(text))
    return tuple(dict.fromkeys(filter(None, matches)))


def marked(markdown: str, terms: tuple[Term, ...]) -> str:
    """Return Markdown in which each term's first appearance carries its meaning, for terms.js."""
    seen: set[Term] = set()

    def mark(match: re.Match[str]) -> str:
        term = _term(match, terms)
        if term is None or term in seen:
            return match[0]
        seen.add(term)
        meaning = html.escape(_entry(term))
        # A screen reader finds no name in a formula.
        name = f' aria-label="{re.sub("<[^>]*>", " ", term.name)}"' * ("$" in match[0])
        return f'<span role="button" tabindex="0"{name} data-meaning="{meaning}">{match[0]}</span>'

    return _pattern(terms).sub(mark, markdown)


def meanings(labels: Iterable[str], terms: tuple[Term, ...]) -> list[tuple[str, str]]:
    """Return each label that brings a new term, with a line of explanation for all that it has."""
    seen: set[Term] = set()
    explained = []
    for label in labels:
        if not seen.issuperset(within := found(label, terms)):
            explained.append((label, "\n".join(map(_entry, within))))
            seen.update(within)
    return explained


def _entry(term: Term) -> str:
    return f"{term.name}: {term.meaning}"
