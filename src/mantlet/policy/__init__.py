"""A tool call to its effects, and effects to a verdict."""

# Masking needs a few of this package's types, and should not pay for loading the rules.
lazy from mantlet.policy.judge import Judgement, Policy

__all__ = ["Judgement", "Policy"]
