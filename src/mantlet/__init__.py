"""Mantlet guards a coding agent: it masks secrets for the provider and judges tool calls."""

from mantlet.version import __version__ as __version__

# Lazy, so that `mantlet --help` and single packages load without the whole engine.
lazy from mantlet.errors import MantletError
lazy from mantlet.findings import Finding
lazy from mantlet.guard import Guard
lazy from mantlet.session import Session
lazy from mantlet.verdict import Verdict

__all__ = ["Finding", "Guard", "MantletError", "Session", "Verdict"]
