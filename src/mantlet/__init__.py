"""Mantlet guards a coding agent: it masks secrets for the provider and judges tool calls."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from mantlet.errors import MantletError
    from mantlet.findings import Finding
    from mantlet.guard import Guard
    from mantlet.session import Session
    from mantlet.verdict import Verdict

__version__ = "0.1.0"
__all__ = ["Finding", "Guard", "MantletError", "Session", "Verdict"]

_MODULES = {"Finding": "findings", "MantletError": "errors"}


def __getattr__(name: str) -> object:
    # Lazy, so that `mantlet --help` and single packages load without the whole engine.
    if name not in __all__:
        raise AttributeError(f"module 'mantlet' has no attribute {name!r}")
    return getattr(import_module(f"mantlet.{_MODULES.get(name, name.lower())}"), name)
