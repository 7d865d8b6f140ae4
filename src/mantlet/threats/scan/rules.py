"""The scan's rules as the files give them, and in the compiled form that is cached."""

import re
from functools import cache
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib

from mantlet.cache import RULES_FOLDER, cached
lazy from mantlet.threats.patterns import compile_patterns

_FOLDER = RULES_FOLDER / "scan"


class ScanRule(NamedTuple):
    id: str
    reason: str
    severity: float
    """From 0 to 10."""
    matches: tuple[str, ...] = ()
    """Each example is a file's name, a colon, and its content."""
    ignores: tuple[str, ...] = ()


class Case(NamedTuple):
    """One way to break a rule: a signal, with others around it."""

    rule: str
    signal: str
    near: list[str] = []  # noqa: RUF012
    unless: list[str] = []  # noqa: RUF012
    within: int = 300
    flow: str = ""
    """`sent`: the value at the signal reaches a request. `astray`: one to another host than its vendor's."""
    places: list[str] = ["code", "command", "guide"]  # noqa: RUF012


class Compiled(NamedTuple):
    rules: dict[str, ScanRule]
    cases: list[Case]
    signals: list[str]
    """The signal that each pattern in the database stands for."""
    database: bytes


def sources() -> list[Path]:
    """Results hold only until one of these changes."""
    return sorted([*_FOLDER.glob("*.toml"), *Path(__file__).parent.glob("*.py")])


@cache
def load() -> Compiled:
    rules, cases, signals, database = cached("scan", [*sorted(_FOLDER.glob("*.toml")), Path(__file__)], _compile)
    by_id = {rule["id"]: ScanRule(**rule) for rule in rules}
    return Compiled(by_id, [Case(**case) for case in cases], signals, database)


def _compile() -> tuple[list[dict[str, Any]], list[dict[str, Any]], list[str], bytes]:
    written = tomllib.loads((_FOLDER / "signals.toml").read_text("utf-8"))
    rules = tomllib.loads((_FOLDER / "rules.toml").read_text("utf-8"))["rule"]
    cases = [{"rule": rule["id"], **case} for rule in rules for case in rule.pop("when", [])]
    patterns = [(name, _expand(each, written["parts"])) for name, group in written["signals"].items() for each in group]
    return rules, cases, [name for name, _ in patterns], compile_patterns([each.encode() for _, each in patterns])


def _expand(pattern: str, parts: dict[str, str]) -> str:
    joined = re.sub(r"\n\s*", "", pattern.strip())
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"(?:{_expand(parts[name[1]], parts)})", joined)
