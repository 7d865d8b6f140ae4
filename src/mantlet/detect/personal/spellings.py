"""Spellings such as `999-99-9999`, where 9 is any digit and A any capital, and the triggers made from them.

Each pattern without a literal slows every scan, so all of a recogniser's spellings share one tree of prefixes.
"""

import re
import string
from collections.abc import Iterable

from mantlet.detect.personal.labels import GAP

# Word processors and web pages part digits with these.
_SPACES_AND_DASHES = str.maketrans("\xa0\u2009\u202f\u2010\u2011\u2012\u2013\u2212", "   -----")
_SHAPES = _SPACES_AND_DASHES | str.maketrans(string.digits + string.ascii_uppercase, "9" * 10 + "A" * 26)
_CLASSES = {"9": r"\d", "A": "[A-Z]", " ": r"[ \xa0?]", "-": "[-?]"}
_SHORT_WORD = 4
_PHRASES_PER_TRIGGER = 60  # Hyperscan limits the size of a pattern.

SPACE = r" \xa0\u2009\u202f"
DASH = r"\-\u2010-\u2013\u2212"


def spelling_of(value: str) -> str:
    return value.translate(_SHAPES)


def with_plain_separators(value: str) -> str:
    return value.translate(_SPACES_AND_DASHES)


def spelling_triggers(spellings: Iterable[str]) -> tuple[str, ...]:
    """Triggers for these spellings. They start at the first digit, or the letter before it, which scans fastest."""
    trimmed = sorted({re.sub(r"\A[A-]*(?=A[ -]?9)", "", spelling) for spelling in spellings})
    numeric = [spelling for spelling in trimmed if spelling[0] != "A"]
    lettered = [spelling for spelling in trimmed if spelling[0] == "A"]
    return tuple(start + _tree(group) for start, group in ((r"(?:^|[^\d.])", numeric), ("", lettered)) if group)


def label_triggers(phrases: Iterable[str], value: str, gap: str = rf"\d?\D{{0,{GAP}}}") -> tuple[str, ...]:
    """Triggers for one of the phrases and then the start of a value."""
    choices = sorted({_phrase_pattern(phrase) for phrase in phrases})
    groups = [choices[first : first + _PHRASES_PER_TRIGGER] for first in range(0, len(choices), _PHRASES_PER_TRIGGER)]
    return tuple(f"(?:{'|'.join(group)}){gap}{value}" for group in groups)


def digits_trigger(count: int) -> str:
    """So many digits, however they are spaced."""
    return rf"\d(?:[-./ ()\xa0?]{{0,3}}\d){{{count - 1}}}"


def _tree(spellings: list[str]) -> str:
    by_first: dict[str, list[str]] = {}
    for spelling in spellings:
        by_first.setdefault(spelling[:1], []).append(spelling[1:])
    branches = [
        _CLASSES.get(first, re.escape(first)) + _tree(rests) if first else r"\b" for first, rests in by_first.items()
    ]
    return branches[0] if len(branches) == 1 else f"(?:{'|'.join(branches)})"


def _phrase_pattern(phrase: str) -> str:
    if not any(map(str.isascii, phrase.replace(" ", ""))):
        return r"\?\?"
    body = "".join("[-_./' ]{0,2}" if char == " " else char if char.isascii() else "." for char in phrase)
    if len(phrase) > _SHORT_WORD:
        return f"(?i:{body})"
    # A short word is also a piece of many longer ones: `tin` of `setting`.
    return rf"(?:^|[^A-Za-z]|\\n)(?i:{body})(?:[^a-z0-9]|\b)|[a-z](?:{body.title()}|{body.upper()})[^a-z0-9]"
