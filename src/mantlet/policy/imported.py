"""What other guards' policy files add, in terms that know nothing of those files' formats."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from types import MappingProxyType
from typing import Any, NamedTuple

from mantlet.findings import Decision, Finding
from mantlet.policy.effects.model import Effects
from mantlet.user_regex import UserRegex


class Call(NamedTuple):
    tool: str
    args: Mapping[str, Any]
    cwd: str
    effects: Effects


class Imported(NamedTuple):
    judges: tuple[Callable[[Call], Iterable[Finding]], ...] = ()
    excuses: tuple[Callable[[Call], str], ...] = ()
    """Each gives the name of an exception that allows the whole call, or nothing."""
    denies_hold: bool = False
    """What `judges` deny stays denied in advisory mode."""
    overrides: Mapping[str, Any] = MappingProxyType({})
    """Fields of the settings."""
    prompt_patterns: tuple[tuple[UserRegex, str, Decision], ...] = ()
    rule_count: int = 0
    sources: tuple[str, ...] = ()
    watched: tuple[Path, ...] = ()
    notices: tuple[str, ...] = ()
    error: str = ""
