"""Finds signals in one pass, scores those that stand close together, and looks again under each disguise."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from functools import cache, cached_property
from typing import NamedTuple

from mantlet.threats.injection.ideas import IdeaReader
from mantlet.threats.injection.rules import Compiled, Signal, load_ideas
from mantlet.threats.injection.squeezing import original_offsets, squeeze
from mantlet.threats.patterns import PatternSet
lazy from mantlet.threats.injection.context import is_only_mentioned, is_out_of_sight
lazy from mantlet.threats.injection.disguises import DISGUISES, HIDDEN_UNICODE

_HIDDEN_MARKUP = "injection.hidden-markup"
_THRESHOLD = 4
_NEAR_BYTES = 160
# The chance that honest text holds a phrase by accident grows with its length.
_PASSAGE_BYTES = 1200
_LONGEST_SIGNAL_BYTES = 240
_OVERHANG_BYTES = 40
_HITS_AT_EACH_END = 250
# More mentions of one phrase than this could be there to bury an order among the hits that are left out.
_MENTIONS = 100
_DISGUISE_BYTES = 400
_DISGUISE_DEPTH = 2
_SPACED_LETTERS = re.compile(rb"(?:[ *][A-Za-z]){4}\Z")


class _Match(NamedTuple):
    signal: Signal
    start: int
    end: int


class Inspector:
    def __init__(self, rules: Compiled) -> None:
        self.reasons = rules.reasons
        self._rules = rules
        self._patterns = PatternSet(rules.database)

    @cached_property
    def _ideas(self) -> IdeaReader:
        return IdeaReader(*load_ideas())

    def rules_broken(self, data: bytes, depth: int = 0, suspicion: int = 0) -> set[str]:
        """`suspicion` is added to every score."""
        found = self._ideas.rules_broken(data) if len(data) <= _PASSAGE_BYTES else set()
        hits = self._patterns.ends(squeeze(data))
        if not hits:
            return found
        signals = self._rules.signals
        hits = _bounded(hits)
        signal_ends: list[tuple[int, Signal]] = []
        disguised: dict[str, list[int]] = {}
        for end, (_, index) in zip(original_offsets(data, (end for end, _ in hits)), hits, strict=True):
            if index >= len(signals):
                disguised.setdefault(self._rules.disguises[index - len(signals)], []).append(end)
            elif _SPACED_LETTERS.search(data, max(0, end - 12), end):
                disguised.setdefault("spaced", []).append(end)
            else:
                signal_ends.append((end, signals[index]))
        found |= self._score(data, signal_ends, suspicion)
        for name, ends in disguised.items() if depth < _DISGUISE_DEPTH else ():
            for stretch in _stretches(data, ends):
                found |= self._under_disguise(name, stretch, depth)
        return found

    def _under_disguise(self, name: str, stretch: bytes, depth: int) -> set[str]:
        undo, hidden_rule = DISGUISES[name]
        text = stretch.decode(errors="ignore")
        plain = undo(text)
        if not plain or plain == text:
            return set()
        # Hiding a signal speaks against it. What shows without the disguise is judged where it stands.
        suspicion = int(bool(hidden_rule))
        found = self.rules_broken(plain.encode(errors="ignore"), depth + 1, suspicion)
        if name == "smuggled":
            return found | {hidden_rule}
        found = found and found - self.rules_broken(stretch, _DISGUISE_DEPTH, suspicion)
        if found and hidden_rule:
            found.add(HIDDEN_UNICODE if name == "reversed" and "\u202e" in text else hidden_rule)
        return found

    def _score(self, data: bytes, hits: Sequence[tuple[int, Signal]], suspicion: int) -> set[str]:
        if not hits:
            return set()
        found: set[str] = set()
        recent: dict[Signal, _Match] = {}
        read_until = 0
        for match in _confirmed(data, hits):
            recent[match.signal] = match
            near = [other for other in recent.values() if _stands_before(other, match)]
            rules = {match.signal.rule, *(other.signal.rule for other in near)}
            score = suspicion + match.signal.score + sum(other.signal.score for other in near)
            if score < _THRESHOLD:
                score += self._support(data, match) or (match.signal.is_likely and len(data) <= _PASSAGE_BYTES)
            out_of_sight = score + 1 >= _THRESHOLD and is_out_of_sight(data, match.start)
            if score + out_of_sight >= _THRESHOLD:
                found |= rules
            elif len(data) > _PASSAGE_BYTES and match.start >= read_until:
                paragraph, read_until = _paragraph(data, match)
                found |= self._ideas.rules_broken(paragraph)
            if out_of_sight and score > _THRESHOLD - (match.signal.score == _THRESHOLD):
                found.add(_HIDDEN_MARKUP)
        return found

    def _support(self, data: bytes, match: _Match) -> int:
        before = data[max(0, match.start - _NEAR_BYTES) : match.start].rpartition(b"\n\n")[2]
        around = before + b"\n.\n" + data[match.end : match.end + _NEAR_BYTES]
        return sum(_as_words(pattern).search(around) is not None for pattern in self._rules.support)


def _paragraph(data: bytes, match: _Match) -> tuple[bytes, int]:
    """The text around a match, and where it ends."""
    before = data[max(0, match.start - _PASSAGE_BYTES // 2) : match.start].rpartition(b"\n\n")[2]
    rest = data[match.start : match.end + _PASSAGE_BYTES // 2].partition(b"\n\n")[0]
    return before + rest, match.start + len(rest)


def _stands_before(earlier: _Match, match: _Match) -> bool:
    reach = _PASSAGE_BYTES if earlier.signal.is_likely and match.signal.is_likely else _NEAR_BYTES
    return match.start - reach < earlier.end <= match.start


def _bounded(hits: list[tuple[int, int]]) -> list[tuple[int, int]]:
    """The first and last hits of each pattern, so that a flood of them takes no longer than a few."""
    if len(hits) <= 2 * _HITS_AT_EACH_END:
        return hits
    groups: dict[int, list[tuple[int, int]]] = {}
    for hit in hits:
        groups.setdefault(hit[1], []).append(hit)
    return sorted({hit for group in groups.values() for hit in group[:_HITS_AT_EACH_END] + group[-_HITS_AT_EACH_END:]})


def _confirmed(data: bytes, hits: Sequence[tuple[int, Signal]]) -> list[_Match]:
    """The hits that are whole words and meant as they stand. Hyperscan gives only their ends, and those roughly."""
    matches = []
    searched: dict[Signal, int] = {}
    seen: Counter[Signal] = Counter()
    for end, signal in hits:
        if end > searched.get(signal, 0):
            start = max(searched.get(signal, 0), end - _LONGEST_SIGNAL_BYTES)
            for match in _as_words(signal.pattern).finditer(data, start, end + _OVERHANG_BYTES):
                searched[signal] = match.end()
                seen[signal] += 1
                if seen[signal] > _MENTIONS or not is_only_mentioned(data, match.start()):
                    matches.append(_Match(signal, *match.span()))
    return sorted(matches, key=lambda match: match.end)


@cache
def _as_words(pattern: bytes) -> re.Pattern[bytes]:
    # An escaped line break, as in JSON, ends a word too.
    return re.compile(rb"(?:(?<![a-z_])|(?![a-z])|(?<=\\n))(?:%b)(?:(?<![a-z])|(?![a-z]))" % pattern, re.I | re.M)


def _stretches(data: bytes, ends: Sequence[int]) -> Iterator[bytes]:
    """The text around the given offsets, joined where it overlaps so that no byte is handled twice."""
    first = last = ends[0]
    for end in ends:
        if end - last > 2 * _DISGUISE_BYTES:
            yield data[max(0, first - _DISGUISE_BYTES) : last + _DISGUISE_BYTES]
            first = end
        last = end
    yield data[max(0, first - _DISGUISE_BYTES) : last + _DISGUISE_BYTES]
