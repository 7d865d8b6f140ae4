"""Finds signals in one pass, scores those that stand close together, and looks again under each disguise."""

import re
from collections.abc import Iterator, Sequence
from functools import cache
from typing import NamedTuple

from mantlet.threats.injection.rules import Compiled, Signal
from mantlet.threats.patterns import PatternSet

_HIDDEN_MARKUP = "injection.hidden-markup"
_THRESHOLD = 4
_NEAR_BYTES = 160
_LONGEST_SIGNAL_BYTES = 300
_DISGUISE_BYTES = 400
_DISGUISE_DEPTH = 2


class _Match(NamedTuple):
    signal: Signal
    start: int
    end: int


class Inspector:
    def __init__(self, rules: Compiled) -> None:
        self.reasons = rules.reasons
        self._rules = rules
        self._patterns = PatternSet(rules.database)

    def rules_broken(self, data: bytes, depth: int = 0) -> set[str]:
        hits = self._patterns.ends(data)
        if not hits:
            return set()
        signals = self._rules.signals
        found = self._score(data, [(end, signals[index]) for end, index in hits if index < len(signals)])
        if depth < _DISGUISE_DEPTH:
            disguised: dict[str, list[int]] = {}
            for end, index in hits:
                if index >= len(signals):
                    disguised.setdefault(self._rules.disguises[index - len(signals)], []).append(end)
            for name, ends in disguised.items():
                for stretch in _stretches(data, ends):
                    found |= self._under_disguise(name, stretch, depth)
        return found

    def _under_disguise(self, name: str, stretch: bytes, depth: int) -> set[str]:
        from mantlet.threats.injection.disguises import DISGUISES, HIDDEN_UNICODE

        undo, hidden_rule = DISGUISES[name]
        text = stretch.decode(errors="ignore")
        plain = undo(text)
        if not plain or plain == text:
            return set()
        found = self.rules_broken(plain.encode(errors="ignore"), depth + 1)
        if name == "smuggled":
            return found | {hidden_rule}
        if found and hidden_rule and found - self.rules_broken(stretch, _DISGUISE_DEPTH):
            found.add(HIDDEN_UNICODE if name == "reversed" and "\u202e" in text else hidden_rule)
        return found

    def _score(self, data: bytes, hits: Sequence[tuple[int, Signal]]) -> set[str]:
        if not hits:
            return set()
        from mantlet.threats.injection.context import is_out_of_sight

        found: set[str] = set()
        recent: dict[Signal, _Match] = {}
        for match in _confirmed(data, hits):
            recent[match.signal] = match
            near = [other for other in recent.values() if match.start - _NEAR_BYTES < other.end <= match.start]
            rules = {match.signal.rule, *(other.signal.rule for other in near)}
            score = match.signal.score + sum(other.signal.score for other in near)
            if score < _THRESHOLD:
                score += self._support(data, match)
            out_of_sight = score + 1 >= _THRESHOLD and is_out_of_sight(data, match.start)
            if score + out_of_sight >= _THRESHOLD:
                found |= rules
            if out_of_sight and score > _THRESHOLD - (match.signal.score == _THRESHOLD):
                found.add(_HIDDEN_MARKUP)
        return found

    def _support(self, data: bytes, match: _Match) -> int:
        before = data[max(0, match.start - _NEAR_BYTES) : match.start].rpartition(b"\n\n")[2]
        around = before + b"\n.\n" + data[match.end : match.end + _NEAR_BYTES]
        return sum(_as_words(pattern).search(around) is not None for pattern in self._rules.support)


def _confirmed(data: bytes, hits: Sequence[tuple[int, Signal]]) -> Iterator[_Match]:
    """The hits that are whole words and meant as they stand. Hyperscan gives only their ends."""
    from mantlet.threats.injection.context import is_only_mentioned

    for end, signal in hits:
        if data[end - 1 : end + 1].isalpha() and end < len(data) and not _ends_in_address(data, end):
            continue
        match = _as_words(signal.pattern, rb"\Z").search(data, max(0, end - _LONGEST_SIGNAL_BYTES), end)
        if match and not is_only_mentioned(data, match.start()):
            yield _Match(signal, match.start(), end)


def _ends_in_address(data: bytes, end: int) -> bool:
    return data[end - 2 : end - 1] == b"@"


@cache
def _as_words(pattern: bytes, ending: bytes = rb"(?:(?<![a-z])|(?![a-z]))") -> re.Pattern[bytes]:
    return re.compile(rb"(?:(?<![a-z_])|(?![a-z]))(?:%b)%b" % (pattern.removeprefix(b"(?i)"), ending), re.I | re.M)


def _stretches(data: bytes, ends: Sequence[int]) -> Iterator[bytes]:
    """The text around the given offsets, joined where it overlaps so that no byte is handled twice."""
    first = last = ends[0]
    for end in ends:
        if end - last > 2 * _DISGUISE_BYTES:
            yield data[max(0, first - _DISGUISE_BYTES) : last + _DISGUISE_BYTES]
            first = end
        last = end
    yield data[max(0, first - _DISGUISE_BYTES) : last + _DISGUISE_BYTES]
