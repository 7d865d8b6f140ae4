"""A tool call to the list of what it would do."""

from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Hidden, Run, Script, Source

__all__ = ["Access", "Contact", "Effects", "Flow", "Hidden", "Run", "Script", "Source"]
