"""A tool call to its effects, and effects to a verdict."""

from typing import TYPE_CHECKING, Any

lazy from mantlet.policy import judge

if TYPE_CHECKING:
    from mantlet.policy.judge import Judgement, Policy

__all__ = ["Judgement", "Policy"]


def __getattr__(name: str) -> Any:
    # Masking needs a few of this package's types, and should not pay for loading the rules.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(judge, name)
