"""Finds the signals in one text, and the rules that they break together."""

import re
from bisect import bisect_left
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import islice

from mantlet.threats.patterns import PatternSet
from mantlet.threats.scan import rules
from mantlet.threats.scan.flows import goes_astray, requests_reached
from mantlet.threats.scan.rules import Case

_LINE_BYTES = 400
_FOLLOWED_VALUES = 40
_COMMENT = re.compile(rb"[ \t]*(?://|\* |#[ !#]|/\*(?!.*\*/))")


def signals_in(data: bytes, place: str) -> dict[str, list[int]]:
    """Where each signal ends, in the order of the text. A comment does nothing, and holds none."""
    names = rules.load().signals
    found: dict[str, list[int]] = {}
    for padded_end, index in _patterns().ends(b"\n%b\n" % data):
        end = padded_end - 1
        if place != "code" or not _in_comment(data, end):
            found.setdefault(names[index], []).append(end)
    return found


def rules_broken(data: bytes, place: str, found: dict[str, list[int]], others: Sequence[bytes]) -> dict[str, int]:
    """The offset at which each rule is first broken. Values are followed into the `others`."""
    broken: dict[str, int] = {}
    for case in rules.load().cases if found else ():
        if case.rule not in broken and place in case.places:
            for offset in islice(_offsets(case, found), _FOLLOWED_VALUES):
                if not case.flow or _flows(case.flow, data, offset, others):
                    broken[case.rule] = offset
                    break
    return broken


def _offsets(case: Case, found: dict[str, list[int]]) -> Iterator[int]:
    def is_near(signal: str, offset: int) -> bool:
        ends = found.get(signal, ())
        index = bisect_left(ends, offset - case.within)
        return index < len(ends) and ends[index] <= offset + case.within

    for offset in found.get(case.signal, ()):
        if all(is_near(each, offset) for each in case.near) and not any(is_near(each, offset) for each in case.unless):
            yield offset


def _flows(flow: str, data: bytes, offset: int, others: Sequence[bytes]) -> bool:
    requests = requests_reached(data, offset, others)
    return any(flow == "sent" or goes_astray(data, offset, request) for request in requests)


def _in_comment(data: bytes, end: int) -> bool:
    start = data.rfind(b"\n", max(0, end - _LINE_BYTES), end - 1) + 1
    return (start > 0 or end < _LINE_BYTES) and _COMMENT.match(data, start, end) is not None


@cache
def _patterns() -> PatternSet:
    return PatternSet(rules.load().database)
