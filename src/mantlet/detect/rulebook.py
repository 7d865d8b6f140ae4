"""The built-in rules, loaded once per process from their compiled form."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import hyperscan

from mantlet.cache import RULES_FOLDER, cached
from mantlet.detect.scanner import Ends, Scanner, UnusableDatabaseError
from mantlet.detect.span import Kind
lazy from mantlet.detect.compiler import compile_rules

# Triggers' ids count through the recognizers of secrets and then the pattern rules. These follow.
KEYWORD = 9_998
NUMBER = 9_999
"""A number that deserves a close look."""
FIRST_PERSONAL = 10_000

_PASSES = ("words", "runs", "grouped-numbers", "unbroken-numbers")
"""The databases that see all text. Merged, they would take a third longer."""


class PatternRule(NamedTuple):
    kind: Kind
    pattern: str
    value: str
    """The name of the check that the matched value must pass."""
    look_back: int
    """How far before its trigger's end a match can start."""


class Vendor(NamedTuple):
    id: str
    hosts: tuple[str, ...]
    programs: tuple[str, ...]
    ordinary: bool
    """Its name is too common to make a value secret by itself."""


class Rulebook:
    def __init__(self, compiled: dict[str, Any]) -> None:
        self.databases: dict[str, bytes] = compiled["databases"]
        self.personal: list[str] = compiled["personal"]
        """The confirming function of each recognizer of personal data."""
        self.recognizers: list[tuple[str, str]] = compiled["recognizers"]
        """The id and confirming function of each."""
        self.words: dict[str, frozenset[str]] = compiled["words"]
        self._patterns = compiled["patterns"]
        self._vendors = compiled["vendors"]
        self._scanners = [Scanner(self.databases.pop(name)) for name in _PASSES]
        self.formats = range(len(self.recognizers), KEYWORD)
        """The ids of the pattern rules."""

    def trigger_ends(self, data: bytes) -> Ends:
        ends: Ends = {}
        for scanner in self._scanners:
            scanner.collect(data, ends)
        return ends

    def surest_first(self, triggers: Ends) -> list[int]:
        """Those that find secrets: the pattern rules, and then the recognizers in the order of their file."""
        return sorted((each for each in triggers if each < KEYWORD), key=lambda each: (each not in self.formats, each))

    def pattern_rule(self, trigger_id: int) -> PatternRule:
        kind, *rest = self._patterns[trigger_id - len(self.recognizers)]
        return PatternRule(Kind(*kind), *rest)

    def vendor(self, word: str) -> Vendor | None:
        found = self._vendors.get(word)
        return Vendor(*found) if found else None


@cache
def rulebook() -> Rulebook:
    package = Path(__file__).parent
    sources = [
        *sorted(RULES_FOLDER.glob("secrets/*.toml")),
        *sorted(RULES_FOLDER.glob("context/*.toml")),
        RULES_FOLDER / "personal/ids.toml",
        *sorted(package.glob("personal/*.py")),
        package / "compiler.py",
        package / "catalog.py",
        package / "separators.py",
        Path(hyperscan.__file__),
    ]
    try:
        return Rulebook(cached("detect", sources, _compile))
    except UnusableDatabaseError:  # The cache folder is shared with a machine that has another processor.
        return Rulebook(_compile())


def _compile() -> dict[str, Any]:
    return compile_rules()
