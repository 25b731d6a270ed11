"""Yes and no, in the spellings of programs, spreadsheets and people."""

from collections import Counter
from collections.abc import Collection, Iterable

from nngp_tables.reading.spelling import fold

_NO = "0 false no falsch nein faux non falso não nee onwaar nej nie n f"
_YES = "1 true yes wahr ja vrai oui verdadero vero sí sì si sim waar tak y j t"
_MEANINGS = dict.fromkeys(_NO.split(), 0) | dict.fromkeys(_YES.split(), 1)
_PAIRS_OF_LETTERS = ({"y", "n"}, {"j", "n"}, {"t", "f"})


def meaning(label: str) -> int | None:
    """Return 1 for a yes, 0 for a no, and None for anything else."""
    return _MEANINGS.get(fold(label))


def usual(labels: Iterable[str]) -> tuple[str, ...]:
    """Return the commonest spellings of no and of yes, if a column holds both and nothing else."""
    counts = Counter(filter(None, labels))
    if any(meaning(label) is None for label in counts):
        return ()
    # T, F and N are three answers.
    letters = {fold(label) for label in counts if len(label) == 1 and label.isalpha()}
    if not any(letters <= pair for pair in _PAIRS_OF_LETTERS):
        return ()
    found = {meaning(label): label for label, _ in reversed(counts.most_common())}
    return (found[0], found[1]) if len(found) == 2 else ()


def respell(labels: Iterable[str], spellings: Collection[str]) -> dict[str, str]:
    """Map each yes or no that is spelt otherwise to its equal among `spellings`."""
    known = {meaning(label): label for label in spellings}
    return {
        label: known[value]
        for label in dict.fromkeys(labels)
        if known and label not in spellings and (value := meaning(label)) is not None
    }
