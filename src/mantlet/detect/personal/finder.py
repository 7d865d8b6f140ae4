"""Personal data in two steps: a cheap scan of the whole text, and a close one round each number that it finds."""

import re
from collections.abc import Iterator
from functools import cache, partial
from importlib import import_module
from pathlib import Path
from typing import Literal, cast

import hyperscan

from mantlet.cache import RULES_FOLDER, cached
from mantlet.detect.recognizer import Confirm
from mantlet.detect.scanner import Scanner, UnusableDatabaseError, compile_patterns
from mantlet.detect.span import Span
from mantlet.settings.model import Settings

Stage = Literal["labels", "unbroken", "near-numbers", "addresses"]

_GATE = 999
"""In place of a recognizer's index: a number that deserves a close look."""
_ADDRESS_TYPES = frozenset({"URL", "IP_ADDRESS"})
"""Frequent in ordinary text and off by default, so they are searched apart."""
_BEFORE_NUMBER = 104
_AFTER_NUMBER = 56
_LAST_NUMBER = re.compile(rb"\d{3}[^\n]{0,20}\s*\Z")


class PersonalFinder:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self._finds_addresses = not _ADDRESS_TYPES.issubset(settings.disable_types)

    def spans(self, text: str, data: bytes) -> list[Span]:
        """`data` is the text as Hyperscan sees it. Spans may overlap, and the surest come first."""
        ends: dict[int, list[int]] = {}
        _collect(ends, "labels", data)
        _collect(ends, "unbroken", data)
        numbers = ends.pop(_GATE, [])
        # A sentence that ends the text has no mark after it for the gate to see.
        if _LAST_NUMBER.search(data, max(len(data) - _AFTER_NUMBER, 0)):
            numbers.append(len(data))
        for start, stop in _windows(sorted(numbers)):
            _collect(ends, "near-numbers", data[start:stop], start)
        if self._finds_addresses:
            _collect(ends, "addresses", data)
        return [span for index in sorted(ends) for span in self._confirmed(_function(index), text, sorted(ends[index]))]

    def _confirmed(self, confirm: Confirm, text: str, ends: list[int]) -> Iterator[Span]:
        covered = -1
        for end in ends:
            if end > covered:
                covered = end
                for span in confirm(text, end, self._settings):
                    covered = max(covered, span.end + 1)
                    yield span


def _collect(ends: dict[int, list[int]], stage: Stage, data: bytes, offset: int = 0) -> None:
    for trigger, end in _scanner(stage).hits(data):
        ends.setdefault(trigger, []).append(offset + end)


def _windows(numbers: list[int]) -> list[list[int]]:
    windows: list[list[int]] = []
    for number in numbers:
        if windows and number - _BEFORE_NUMBER <= windows[-1][1]:
            windows[-1][1] = number + _AFTER_NUMBER
        else:
            windows.append([max(number - _BEFORE_NUMBER, 0), number + _AFTER_NUMBER])
    return windows


@cache
def _function(index: int) -> Confirm:
    module, _, function = _compiled("labels")[1][index].partition(":")
    return cast(Confirm, getattr(import_module(module), function))


@cache
def _scanner(stage: Stage) -> Scanner:
    try:
        return Scanner(_compiled(stage)[0])
    except UnusableDatabaseError:  # The cache folder is shared with a machine that has another processor.
        return Scanner(_compile(stage)[0])


@cache
def _compiled(stage: Stage) -> tuple[bytes, list[str]]:
    sources = [
        *sorted(Path(__file__).parent.glob("*.py")),
        RULES_FOLDER / "personal/ids.toml",
        Path(hyperscan.__file__),
    ]
    return cached(f"personal-{stage}", sources, partial(_compile, stage))


def _compile(stage: Stage) -> tuple[bytes, list[str]]:
    """A stage's database, and each recognizer's confirming function."""
    from mantlet.detect.personal import gate
    from mantlet.detect.personal.catalog import RECOGNIZERS
    from mantlet.detect.personal.triggers import Rare

    gates = {"labels": (*gate.GROUPED, *gate.AFTER_OTHER_SCRIPT), "unbroken": gate.UNBROKEN}
    entries = [(pattern, _GATE) for pattern in gates.get(stage, ())]
    for index, recognizer in enumerate(RECOGNIZERS):
        usual = "addresses" if recognizer.type in _ADDRESS_TYPES else "near-numbers"
        entries += [
            (each, index) for each in recognizer.triggers if stage == ("labels" if isinstance(each, Rare) else usual)
        ]
    return compile_patterns(entries), [recognizer.confirm for recognizer in RECOGNIZERS]
