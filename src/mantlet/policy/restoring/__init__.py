"""Placeholders in a tool call back to their values, escaped for wherever each one stands."""

from mantlet.policy.restoring.calls import restore_call

__all__ = ["restore_call"]
