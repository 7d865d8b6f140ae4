"""Runs a rule's examples. They are judged in a project that does not exist, so no file or repository sways them."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from mantlet.home import Home
from mantlet.policy.effects import effects_of
from mantlet.policy.matching import Matcher
from mantlet.policy.places import Places
from mantlet.policy.rule import Example, Rule


def call_of(example: Example) -> tuple[str, Mapping[str, Any]]:
    return ("bash", {"command": example}) if isinstance(example, str) else (example["tool"], example["args"])


def shown(example: Example) -> str:
    return example if isinstance(example, str) else f"{example['tool']} {json.dumps(example['args'])}"


def failures(rule: Rule) -> list[str]:
    """What goes wrong with the rule's examples; empty if all hold."""
    project = Path.home() / "mantlet-example" / "project"
    usual = Home(*(Path.home() / folder / "mantlet" for folder in (".config", ".local/share", ".cache")))
    matcher = Matcher([rule], Places(project, usual, None, ()))

    def stops(example: Example) -> bool:
        return bool(matcher.matches(effects_of(*call_of(example), project.as_posix())))

    missed = [f"{rule.id} must stop {shown(example)!r}." for example in rule.stops if not stops(example)]
    return missed + [f"{rule.id} must pass {shown(example)!r}." for example in rule.passes if stops(example)]
