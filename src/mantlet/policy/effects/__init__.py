"""A tool call to the list of what it would do."""

from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Hidden, Run, Script, Source
from mantlet.policy.effects.tools import effects_of

__all__ = ["Access", "Contact", "Effects", "Flow", "Hidden", "Run", "Script", "Source", "effects_of"]
