"""The injection rules as the files give them, and in the compiled form that is cached."""

from itertools import starmap
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from mantlet.cache import RULES_FOLDER, cached
lazy from mantlet.threats.injection.notation import translate, translate_idea, translate_squeezed
lazy from mantlet.threats.injection.triggers import triggers
lazy from mantlet.threats.patterns import compile_patterns

_FOLDER = RULES_FOLDER / "injection"
_SCORES = {"certain": 4, "likely": 3, "strong": 3, "weak": 2}


class Signal(NamedTuple):
    rule: str
    score: int
    pattern: bytes
    is_likely: bool
    """Rare enough in honest text to count alone in a short one."""


class Combination(NamedTuple):
    rule: str
    in_one_sentence: bool
    present: frozenset[int]
    absent: frozenset[int]
    """Ideas, by their place in the database of ideas."""


class Compiled(NamedTuple):
    reasons: dict[str, str]
    signals: list[Signal]
    support: list[bytes]
    disguises: list[str]
    """The disguise that each pattern after the signals points to."""
    database: bytes


def read_rules() -> tuple[dict[str, dict[str, Any]], dict[str, str], list[str]]:
    """Rules by id, word lists and supporting signals. Entries with one id add up, so a language can extend a rule."""
    rules: dict[str, dict[str, Any]] = {}
    words: dict[str, str] = {}
    support: list[str] = []
    for path in sorted(_FOLDER.glob("*.toml")):
        content = tomllib.loads(path.read_text("utf-8"))
        words |= content.get("words", {})
        support += content.get("support", {}).get("patterns", [])
        for entry in content.get("rule", []):
            rule = rules.setdefault(entry["id"], {})
            for key, value in entry.items():
                rule[key] = rule.get(key, []) + value if isinstance(value, list) else value
    return rules, words, support


def load() -> Compiled:
    reasons, signals, support, disguises, database = cached("injection", _sources(), _compile)
    return Compiled(reasons, list(starmap(Signal, signals)), support, disguises, database)


def load_ideas() -> tuple[list[Combination], bytes]:
    combinations, database = cached("injection-ideas", _sources(), _compile_ideas)
    return list(starmap(Combination, combinations)), database


def _sources() -> list[Path]:
    return sorted([*_FOLDER.glob("*.toml"), *Path(__file__).parent.glob("*.py")])


def _compile() -> tuple[dict[str, str], list[tuple[str, int, bytes, bool]], list[bytes], list[str], bytes]:
    rules, words, support = read_rules()
    signals = [
        (name, tier, signal) for name, rule in rules.items() for tier in _SCORES for signal in rule.get(tier, [])
    ]
    disguises = [(name, pattern) for name, patterns in triggers().items() for pattern in patterns]
    patterns = [translate_squeezed(signal, words) for _, _, signal in signals]
    return (
        {name: rule["reason"] for name, rule in rules.items()},
        [(name, _SCORES[tier], translate(signal, words), tier == "likely") for name, tier, signal in signals],
        [translate(signal, words) for signal in support],
        [name for name, _ in disguises],
        compile_patterns(patterns + [pattern for _, pattern in disguises]),
    )


def _compile_ideas() -> tuple[list[tuple[str, bool, frozenset[int], frozenset[int]]], bytes]:
    rules, words, _ = read_rules()
    places: dict[str, int] = {}
    combinations = []
    for name, rule in rules.items():
        for scope in ("sentence", "anywhere"):
            for ideas in rule.get(scope, []):
                numbers = {idea: places.setdefault(idea.removeprefix("!"), len(places)) for idea in ideas}
                absent = frozenset(number for idea, number in numbers.items() if idea.startswith("!"))
                combinations.append((name, scope == "sentence", frozenset(numbers.values()) - absent, absent))
    return combinations, compile_patterns([translate_idea(idea, words) for idea in places], once=True)
