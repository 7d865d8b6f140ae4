"""A tool call to the list of what it would do."""

# Masking needs the tools' shapes, and should not pay for loading the shell and its programs.
lazy from mantlet.policy.effects.model import Access, Effects, Run
lazy from mantlet.policy.effects.tools import effects_of

__all__ = ["Access", "Effects", "Run", "effects_of"]
