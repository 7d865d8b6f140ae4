"""A tool call to the list of what it would do."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mantlet.policy.effects.model import Access, Effects, Run
    from mantlet.policy.effects.tools import effects_of

__all__ = ["Access", "Effects", "Run", "effects_of"]


def __getattr__(name: str) -> Any:
    # Masking needs the tools' shapes, and should not pay for loading the shell and its programs.
    if name not in __all__:
        raise AttributeError(name)
    return getattr(import_module(f"{__name__}.{'tools' if name == 'effects_of' else 'model'}"), name)
