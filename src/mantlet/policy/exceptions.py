"""Users' exceptions. One lifts only the findings about the effects that it matches, never the rest of a command."""

from collections.abc import Mapping
from typing import Any

from mantlet.errors import SettingsError
from mantlet.policy.conditions import CONDITIONS
from mantlet.policy.conditions.situation import Effect
from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Run
from mantlet.policy.matching import Matcher
from mantlet.policy.packs import as_users
from mantlet.policy.places import Places
from mantlet.policy.rule import has_matcher, parse_fields
from mantlet.policy.wildcards import Wildcards

GUARDED = ("self.", "secret.", "injection.", "policy.")
"""An exception lifts these rules only if it names them."""


class Exemption:
    def __init__(self, table: Mapping[str, Any], number: int, places: Places) -> None:
        where = f'The setting "exceptions", entry {number}'
        fields = dict(table)
        rules, tools = _names(fields, "rules", where), _names(fields, "tools", where)
        if "verdict" in fields:
            raise SettingsError(f'{where}: an exception always allows, so it has no "verdict".')
        rule = as_users(parse_fields(fields, where, CONDITIONS), where)
        if not rules and not tools and not has_matcher(rule):
            raise SettingsError(f'{where}: say what to allow, with "rules", "tools" or a field such as "run".')
        self.name = rule.id or f"exception {number}"
        self._rules = Wildcards(rules or ["*"])
        self._guarded = Wildcards(name for name in rules if name.startswith(GUARDED))
        self._tools = Wildcards(tool.lower() for tool in tools or ["*"])
        self._matcher = Matcher([rule], places) if has_matcher(rule) else None

    def lifts(self, rule_id: str, effect: Effect | None, effects: Effects) -> bool:
        """`effect` is None for a finding about the call as a whole."""
        if rule_id not in (self._guarded if rule_id.startswith(GUARDED) else self._rules):
            return False
        if effects.tool.lower() not in self._tools and effects.kind not in self._tools:
            return False
        if self._matcher is None:
            return True
        matched = [match.effect for match in self._matcher.matches(effects)]
        return effect in matched or any(
            causes and all(cause in matched for cause in causes) for causes in _causes(effect, effects)
        )


def _causes(effect: Effect | None, effects: Effects) -> list[list[Effect]]:
    """Groups of effects that each account for another: `rm` for its deletes, a host for what is fetched from it."""
    if effect is None:
        commands = [run for run in effects.runs if not any(run.program in other.wrappers for other in effects.runs)]
        return [[*commands], [*effects.contacts]] if commands or effects.contacts else [[*effects.accesses]]
    if not isinstance(effect, Run | Access | Contact | Flow):
        return []
    runs: list[Effect] = [run for run in effects.runs if run.program == effect.program]
    if isinstance(effect, Flow):
        host = effect.source.host or effect.target
        return [runs, [contact for contact in effects.contacts if contact.host == host]]
    if isinstance(effect, Run):
        return [[contact for contact in effects.contacts if contact.program == effect.program]]
    return [runs]


def _names(fields: dict[str, Any], key: str, where: str) -> list[str]:
    value = fields.pop(key, [])
    names = list(value) if isinstance(value, list | tuple) else [value]
    if not all(isinstance(name, str) and name for name in names):
        raise SettingsError(f'{where}, field "{key}": expected a list of names.')
    return names
