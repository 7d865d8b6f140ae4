"""Personal data in two steps: a cheap scan of the whole text, and a close one round each number that it finds."""

import re
from functools import cache

from mantlet.detect.recognizer import confirm_each
from mantlet.detect.rulebook import FIRST_PERSONAL, NUMBER, rulebook
from mantlet.detect.scanner import Ends, Scanner
from mantlet.detect.span import Span
from mantlet.settings.model import Settings

ADDRESS_TYPES = frozenset({"URL", "IP_ADDRESS"})
"""Frequent in ordinary text and off by default, so they are searched apart."""
_BEFORE_NUMBER = 104
_AFTER_NUMBER = 56
_LAST_NUMBER = re.compile(rb"\d{3}[^\n]{0,20}\s*\Z")


class PersonalFinder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._confirms = rulebook().personal
        self._finds_addresses = not ADDRESS_TYPES.issubset(settings.disable_types)

    def spans(self, text: str, data: bytes, ends: Ends) -> list[Span]:
        """`ends` come from the scan of `data`, and gain the close ones. Spans may overlap; the surest come first."""
        numbers = ends.get(NUMBER, [])
        # A sentence that ends the text has no mark after it for the gate to see.
        if _LAST_NUMBER.search(data, len(data) - _AFTER_NUMBER):
            numbers.append(len(data))
        for start, stop in _windows(sorted(numbers)) if numbers else ():
            _scanner("near-numbers").collect(data[start:stop], ends, start)
        if self._finds_addresses:
            _scanner("addresses").collect(data, ends)
        spans: list[Span] = []
        for trigger in sorted(ends):
            if trigger >= FIRST_PERSONAL:
                confirm = self._confirms[trigger - FIRST_PERSONAL]
                spans += confirm_each(confirm, self._settings, text, sorted(ends[trigger]))
        return spans


def _windows(numbers: list[int]) -> list[list[int]]:
    windows: list[list[int]] = []
    for number in numbers:
        if windows and number - _BEFORE_NUMBER <= windows[-1][1]:
            windows[-1][1] = number + _AFTER_NUMBER
        else:
            windows.append([max(number - _BEFORE_NUMBER, 0), number + _AFTER_NUMBER])
    return windows


@cache
def _scanner(name: str) -> Scanner:
    return Scanner(rulebook().databases[name])
