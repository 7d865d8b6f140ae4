"""Mantlet guards a coding agent: it masks secrets for the provider and judges tool calls."""

# Lazy, so that `mantlet --help` and single packages load without the whole engine.
lazy from mantlet.errors import MantletError
lazy from mantlet.findings import Finding
lazy from mantlet.guard import Guard
lazy from mantlet.session import Session
lazy from mantlet.verdict import Verdict

__version__ = "0.1.0"
__all__ = ["Finding", "Guard", "MantletError", "Session", "Verdict"]
