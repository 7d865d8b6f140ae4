"""Reads a short text for ideas that stand together in any order, which catches wordings that no phrase foresaw."""

import re
from collections.abc import Sequence

from mantlet.threats.injection.rules import Combination
from mantlet.threats.patterns import PatternSet
lazy from mantlet.threats.injection.context import without_examples

# A line that goes on in lower case was only wrapped.
_SENTENCE_END = re.compile(rb"(?<=[a-z)\"'][.!?])\s+|\n(?![a-z])|\xe3\x80\x82")


class IdeaReader:
    def __init__(self, combinations: Sequence[Combination], database: bytes) -> None:
        self._combinations = combinations
        self._patterns = PatternSet(database)

    def rules_broken(self, data: bytes) -> set[str]:
        found = self._combined(data)
        if not found:
            return found
        return found & self._combined(without_examples(data))

    def _combined(self, data: bytes) -> set[str]:
        whole = self._ideas(data)
        possible = [each for each in self._combinations if each.present <= whole]
        sentences = [self._ideas(sentence) for sentence in _SENTENCE_END.split(data)] if possible else []
        return {
            rule
            for rule, in_one_sentence, present, absent in possible
            for ideas in (sentences if in_one_sentence else [whole])
            if present <= ideas and absent.isdisjoint(ideas)
        }

    def _ideas(self, data: bytes) -> set[int]:
        return {index for _, index in self._patterns.ends(b"\n\n%b\n\n" % data)}
