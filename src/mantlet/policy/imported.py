"""What other guards' policy files add, in terms that know nothing of those files' formats."""

from collections.abc import Callable, Iterable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

from mantlet.findings import Decision, Finding
from mantlet.user_regex import UserRegex

if TYPE_CHECKING:
    from mantlet.policy.effects.model import Effects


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
    overrides: Mapping[str, Any] = frozendict()
    """Fields of the settings."""
    prompt_patterns: tuple[tuple[UserRegex, str, Decision], ...] = ()
    plugins: tuple[tuple[str, Decision], ...] = ()
    """For the scan: a plugin's name or a glob, and whether it is always allowed or always denied."""
    rule_count: int = 0
    sources: tuple[str, ...] = ()
    watched: tuple[Path, ...] = ()
    notices: tuple[str, ...] = ()
    errors: tuple[str, ...] = ()

    def joined(self, other: Imported) -> Imported:
        fields: Any = (_joined(mine, theirs) for mine, theirs in zip(self, other, strict=True))
        return Imported(*fields)


def _joined(mine: Any, theirs: Any) -> Any:
    if isinstance(mine, bool):
        return mine or theirs
    return {**mine, **theirs} if isinstance(mine, Mapping) else mine + theirs
