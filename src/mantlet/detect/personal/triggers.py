"""Hyperscan patterns for labels, spellings and sentences, in the forms that it scans fastest.

Each label is a pattern of its own that begins with a literal of four characters or more, which costs almost nothing.
The other patterns are slow, and run only near the numbers that pass the gate.
"""

import re
from collections.abc import Iterable

from mantlet.detect.personal.labels import GAP, without_accents
from mantlet.detect.scanner import project

_CLASSES = {"9": r"\d", "A": "[A-Z]", " ": r"[ \xa0?]", "-": "[-?]"}
_RARE_WORD = 5
_COMMON_WORDS = frozenset(
    """current license number numer numero health reference checking security identifier callback contact
    identity""".split()  # noqa: SIM905
)
_JOINERS = ("", " ", "_", "-", ".", ". ", "/")
_SHORTEST_LITERAL = 4
_AFTER_THREE_LETTERS = (*" :=\"'>#.\t", "-n", "-i", "_n", "_i", "nu", "no")
_AFTER_TWO_LETTERS = (": ", '":', '="', " #", ". ", " n")
_END = r"(?:\W|$)"

IN_SENTENCE = (
    r"[A-Za-z][,:]? [#(]?[A-Z]{0,4}\d(?:[-/ )]{0,2}\d){6,}(?:-?[A-Z]|x\d+)?"
    r"(?:,? [a-z]+,? [A-Za-z]|(?:,? [a-z]+)?(?:[.?!](?:\s|\\n|$)|$))"
)
"""A long number between a word and either more words or the end of the sentence."""
WHOLE_MESSAGE = r"^[\s\"'`]{0,3}[-\w. ()/]{6,24}\d[A-Za-z\d]{0,4}[\s\"'`.]{0,3}$"


class Rare(str):
    """A trigger that begins with a rare literal, and so is cheap enough to run on all text."""


def digits(count: int) -> str:
    """So many digits, however they are spaced."""
    return rf"\d(?:[-./ ()\xa0?]{{0,3}}\d){{{count - 1}}}"


def for_spellings(spellings: Iterable[str]) -> tuple[str, ...]:
    """They start at the first digit, or at the letter before it."""
    trimmed = sorted({re.sub(r"\A[A-]*(?=A[ -]?9)", "", spelling) for spelling in spellings})
    # Digits and spaces alone are a table's row when another number stands before them.
    spaced = [spelling for spelling in trimmed if " " in spelling and spelling.replace(" ", "").isdigit()]
    lettered = [spelling for spelling in trimmed if spelling[0] == "A"]
    others = [spelling for spelling in trimmed if spelling not in spaced and spelling not in lettered]
    groups = ((r"(?:^ *|[^\d. ]|[^\d ] +)", spaced), ("", lettered), (r"(?:^|[^\d.])", others))
    return tuple(start + _tree(group) + _END for start, group in groups if group)


def for_labels(phrases: Iterable[str], value: str, gap: str = rf"(?:\d\D)?\D{{0,{GAP}}}") -> tuple[Rare, ...]:
    """For each phrase, however it is written, and then the start of a value."""
    patterns = set()
    for literal in {literal for phrase in phrases for literal in _literals(phrase)}:
        if len(literal) >= _SHORTEST_LITERAL:
            patterns.add(f"(?i:{re.escape(literal)}){gap}{value}")
        else:
            endings = _AFTER_THREE_LETTERS if len(literal) == 3 else _AFTER_TWO_LETTERS
            patterns |= {rf"(?i:{re.escape(literal + ending)})\D{{0,{GAP // 2}}}{value}" for ending in endings}
    return tuple(map(Rare, sorted(patterns)))


def for_common_words(words: Iterable[str], value: str) -> str:
    """For words that are too frequent to look for everywhere."""
    return rf"(?i:{'|'.join(words)})\D{{1,24}}{value}"


def for_other_scripts(value: str) -> str:
    """To Hyperscan, all labels outside Latin-1 are question marks."""
    return rf"\?\?\D{{0,12}}{value}"


def _literals(phrase: str) -> set[str]:
    """What a text must hold, as Hyperscan sees it, for the phrase to be in it."""
    literals = set()
    for spelled in (phrase, without_accents(phrase)):
        words = project(spelled).decode("latin-1").split()
        longest = max(words, key=len)
        if not longest.strip("?"):
            continue
        if len(longest) >= _RARE_WORD and not (len(words) > 1 and longest in _COMMON_WORDS):
            literals.add(longest)
        else:
            literals |= {joiner.join(words) for joiner in _JOINERS}
    return literals


def _tree(spellings: list[str]) -> str:
    by_first: dict[str, list[str]] = {}
    for spelling in spellings:
        by_first.setdefault(spelling[:1], []).append(spelling[1:])
    branches = [first and _CLASSES.get(first, re.escape(first)) + _tree(rests) for first, rests in by_first.items()]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"
