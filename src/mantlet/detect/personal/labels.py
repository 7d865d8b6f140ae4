"""Words that announce a value: `Tel.:`, `"homePhone":`, `my passport number is`."""

import re
import unicodedata
from collections.abc import Iterable
from typing import NamedTuple

from mantlet.detect.personal.surroundings import TECHNICAL_WORDS

GAP = 44
"""How many characters may stand between a label and its value."""

_LONGEST_LABEL = 32
_MOST_WORDS = 5
_LETTERS = re.compile(r"[A-Z]+(?![a-z])|[A-Z]?[a-z]+|[^\W\d_A-Za-z]+")
_NOISE = re.compile(r"\\[rt]|\x1b\[[0-9;]*m")
_ACCENT = re.compile(r"[\u0300-\u036f]")
_NEXT_FIELD = re.compile(r"[,;&|\n{]|[:=].*\w.*[:=]")
_ENDS_AS_KEY = re.compile(r"""\w["'\]]?\s*[:=]>?\s*["']?\Z""")
_NEUTRAL_KEYS = frozenset({"number", "no", "nr", "num", "value", "home", "work", "primary", "main", "default"})


class Label(NamedTuple):
    phrase: str
    gap: list[str]
    """The words between the label and the value."""


class Labels:
    """A set of lower-case phrases, found however their words are joined, capitalised or accented."""

    def __init__(self, phrases: Iterable[str]) -> None:
        self.phrases = tuple(phrases)
        self._by_letters = {"".join(_LETTERS.findall(without_accents(phrase))): phrase for phrase in self.phrases}
        self._endings = {letters[-2:] for letters in self._by_letters}
        self._unspaced = [letters for letters in self._by_letters if not letters.isascii()]

    @classmethod
    def parse(cls, listing: str) -> Labels:
        return cls(" ".join(phrase.split()) for phrase in listing.split(","))

    def before(self, text: str, start: int) -> Label | None:
        """The nearest label that speaks of the value at `start`."""
        window = without_accents(
            _NOISE.sub("", text[max(start - GAP - _LONGEST_LABEL, 0) : start].replace("\\n", "\n"))
        )
        found = list(_LETTERS.finditer(window))
        words = [word[0].lower() for word in found]
        for last in reversed(range(len(words))):
            if words[last].isascii() and words[last][-2:] not in self._endings and len(words[last]) > 1:
                continue
            if phrase := self._ending_with(words[max(last + 1 - _MOST_WORDS, 0) : last + 1]):
                gap = words[last + 1 :]
                return Label(phrase, gap) if _leads_to_value(window[found[last].end() :], gap) else None
        return None

    def _ending_with(self, words: list[str]) -> str | None:
        for first in range(len(words)):
            if phrase := self._by_letters.get("".join(words[first:])):
                return phrase
        if words[-1].isascii():
            return None
        # Chinese, Japanese, Korean and Thai join a label to the words around it.
        return next((self._by_letters[letters] for letters in self._unspaced if letters in words[-1]), None)


def without_accents(piece: str) -> str:
    return piece if piece.isascii() else _ACCENT.sub("", unicodedata.normalize("NFKD", piece))


def _leads_to_value(between: str, gap: list[str]) -> bool:
    """False when the text has moved on to another subject, field or line."""
    if len(between) > GAP or not TECHNICAL_WORDS.isdisjoint(gap) or sum(map(str.isdigit, between)) > 1:
        return False
    if gap and _ENDS_AS_KEY.search(between) and _NEXT_FIELD.search(between):
        return gap[-1] in _NEUTRAL_KEYS
    rest_of_line, newline, _ = between.partition("\n")
    return not newline or not gap or rest_of_line.rstrip().endswith((":", "?"))
