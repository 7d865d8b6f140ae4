"""The built-in rules, loaded once per process from their compiled form."""

from functools import cache
from pathlib import Path
from typing import Any, NamedTuple

import hyperscan

from mantlet.cache import RULES_FOLDER, cached
from mantlet.detect.scanner import Scanner, UnusableDatabaseError
from mantlet.detect.span import Kind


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
    """Trigger ids count through `recognizers`, and then through the pattern rules."""

    def __init__(self, compiled: dict[str, Any]) -> None:
        self.scanner = Scanner(compiled["database"])
        self.recognizers: list[tuple[str, str]] = compiled["recognizers"]
        """The id and confirming function of each."""
        self.words: dict[str, frozenset[str]] = compiled["words"]
        self._patterns = compiled["patterns"]
        self._vendors = compiled["vendors"]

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
    from mantlet.detect.compiler import compile_rules

    return compile_rules()
