"""Policy, detection and injection rules in one shape, for listing, showing and testing."""

from collections.abc import Callable, Iterable, Iterator
from functools import cache, partial
from itertools import groupby
from typing import Any, NamedTuple

from mantlet.settings import Settings
lazy from mantlet.detect import Detector, KnownValues
lazy from mantlet.detect.catalog import DetectionRule, check_examples, detection_rules
lazy from mantlet.errors import SettingsError
lazy from mantlet.policy.examples import failures
lazy from mantlet.policy.packs import packed_rules, user_rules
lazy from mantlet.threats.injection import InjectionRule, list_rules

KINDS = ("policy", "detection", "injection")

_INTRODUCTION = """# Rule list

`mantlet rules list --markdown > docs/rule-list.md` writes this page. `mantlet rules show ID` prints a rule with its
examples, and the setting `disableRules` switches one off. [Rules](rules.md) explains how to write your own.
"""


class Listed(NamedTuple):
    id: str
    kind: str
    outcome: str
    """A policy rule's verdict, or the type that a detection rule masks."""
    description: str
    fields: dict[str, Any]
    failures: Callable[[], list[str]]


def listed_rules(settings: Settings, kinds: Iterable[str] = KINDS) -> list[Listed]:
    readers = {"policy": _policy, "detection": _detection, "injection": _injection}
    return [rule for kind in kinds for rule in sorted(readers[kind](settings), key=lambda rule: rule.id)]


def as_markdown(rules: Iterable[Listed]) -> str:
    lines = [_INTRODUCTION]
    for kind, group in groupby(rules, lambda rule: rule.kind):
        lines += [f"## {kind.capitalize()}\n", "| Rule | Outcome | Description |", "| --- | --- | --- |"]
        lines += [f"| `{rule.id}` | {rule.outcome} | {_as_cell(rule.description)} |" for rule in group]
        lines.append("")
    return "\n".join(lines)


def _as_cell(text: str) -> str:
    parts = " ".join(text.split()).replace("|", "\\|").split("`")
    return "`".join(part if at % 2 else part.replace("<", "&lt;") for at, part in enumerate(parts))


def _policy(settings: Settings) -> Iterator[Listed]:
    own, errors = user_rules(settings)
    if errors:
        raise SettingsError("\n".join(errors))
    for rule in packed_rules() + own:
        outcome = rule.verdict if rule.level == "relaxed" else f"{rule.verdict} from {rule.level}"
        yield Listed(rule.id, "policy", outcome, rule.reason, rule.as_table(), partial(failures, rule))


def _detection(settings: Settings) -> Iterator[Listed]:
    detector = cache(lambda: Detector(Settings(disable_types=(), patterns=settings.patterns), KnownValues()))

    def failures(rule: DetectionRule) -> list[str]:
        return check_examples(rule, detector())

    for rule in detection_rules(settings):
        yield Listed(
            rule.id, "detection", f"mask {rule.type}", rule.description, _filled(rule), partial(failures, rule)
        )


def _injection(settings: Settings) -> Iterator[Listed]:
    def failures(rule: InjectionRule) -> list[str]:
        return [f"{rule.id} is wrong about {example!r}." for example in rule.failures()]

    for rule in list_rules():
        yield Listed(rule.id, "injection", "flag", rule.reason, _filled(rule), partial(failures, rule))


def _filled(rule: Any) -> dict[str, Any]:
    return {name: value for name, value in rule._asdict().items() if value}
