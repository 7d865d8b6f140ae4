"""The injection rules as the files give them, and in the compiled form that is cached."""

from pathlib import Path
from typing import Any, NamedTuple

from mantlet.cache import RULES_FOLDER, cached

_FOLDER = RULES_FOLDER / "injection"
_SCORES = {"certain": 4, "strong": 3, "weak": 2}


class Signal(NamedTuple):
    rule: str
    score: int
    pattern: bytes


class Compiled(NamedTuple):
    reasons: dict[str, str]
    signals: list[Signal]
    support: list[bytes]
    disguises: list[str]
    """The disguise that each pattern after the signals points to."""
    database: bytes


def read_rules() -> tuple[dict[str, dict[str, Any]], dict[str, str], list[str]]:
    """Rules by id, word lists and supporting signals. Entries with one id add up, so a language can extend a rule."""
    import tomllib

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
    sources = sorted([*_FOLDER.glob("*.toml"), *Path(__file__).parent.glob("*.py")])
    reasons, signals, support, disguises, database = cached("injection", sources, _compile)
    return Compiled(reasons, [Signal(*signal) for signal in signals], support, disguises, database)


def _compile() -> tuple[dict[str, str], list[tuple[str, int, bytes]], list[bytes], list[str], bytes]:
    from mantlet.threats.injection.notation import translate
    from mantlet.threats.injection.triggers import triggers
    from mantlet.threats.patterns import compile_patterns

    rules, words, support = read_rules()
    signals = [
        (name, score, signal)
        for name, rule in rules.items()
        for tier, score in _SCORES.items()
        for signal in rule.get(tier, [])
    ]
    disguises = [(name, pattern) for name, patterns in triggers().items() for pattern in patterns]
    patterns = [translate(signal, words, squeezed=True) for _, _, signal in signals]
    return (
        {name: rule["reason"] for name, rule in rules.items()},
        [(name, score, translate(signal, words)) for name, score, signal in signals],
        [translate(signal, words) for signal in support],
        [name for name, _ in disguises],
        compile_patterns(patterns + [pattern for _, pattern in disguises]),
    )
