"""The policy in force: rules, the user's verdicts per tool, exceptions and secrets' destinations, in one verdict."""

from collections.abc import Mapping, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.errors import SettingsError
from mantlet.findings import STRICTNESS, Decision, Finding, strictest
from mantlet.home import Home
from mantlet.policy.conditions.situation import Effect
from mantlet.policy.destinations import Knowledge, Sensitive, review
from mantlet.policy.effects import effects_of
from mantlet.policy.effects.model import Effects
from mantlet.policy.exceptions import GUARDED, Exemption
from mantlet.policy.imported import Call, Imported
from mantlet.policy.matching import Matcher
from mantlet.policy.packs import cached_rules, user_rules
from mantlet.policy.places import Places
from mantlet.policy.rule import LEVELS, Rule
from mantlet.policy.wildcards import Wildcards, is_wild
from mantlet.settings import Settings

_NOTHING_IMPORTED = Imported()
_MOST_FINDINGS = 50


class Judgement(NamedTuple):
    findings: tuple[Finding, ...]
    """The strictest first."""
    decision: Decision
    exception: str
    """The names of the exceptions that lifted a finding."""
    effects: Effects
    deliveries: Sequence[tuple[Sensitive, str]]
    received: Sequence[tuple[str, Sensitive]]
    written: Sequence[str]
    enforced: tuple[Finding, ...] = ()
    """The findings that hold in advisory mode too."""


class Policy:
    def __init__(self, settings: Settings, project: Path, home: Home, imported: Imported = _NOTHING_IMPORTED) -> None:
        self._settings = settings
        self._imported = imported
        self._disabled = Wildcards(settings.disable_rules)
        self.places = Places(project, home, settings.audit_path, (*settings.rule_files, *imported.watched))
        own, self.errors = user_rules(settings)
        self.errors += imported.errors
        self._exemptions = self._read_exemptions()
        rules = [rule for rule in cached_rules() + own if self.applies(rule)]
        self._matcher = Matcher(rules, self.places)
        self._tools = {name.lower(): verdict for name, verdict in settings.tools.items()}
        self._wild_tools = [(Wildcards([name]), verdict) for name, verdict in self._tools.items() if is_wild(name)]
        self._about_tool = lru_cache(maxsize=256)(self._judge_tool)
        self.rule_count = len(rules) + imported.rule_count
        self.sources = ("built-in", *dict.fromkeys(rule.source for rule in own), *imported.sources)

    def applies(self, rule: Rule) -> bool:
        return LEVELS.index(rule.level) <= LEVELS.index(self._settings.sensitivity) and rule.id not in self._disabled

    def judge(
        self, tool: str, args: Mapping[str, Any], masked_args: Mapping[str, Any], cwd: str, knowledge: Knowledge
    ) -> Judgement:
        effects = effects_of(tool, args, cwd)
        secrets = review(effects, args, masked_args, cwd, knowledge)
        matches = self._matcher.matches(effects)
        about_tool = self._about_tool(effects.tool, effects.kind)
        if not (matches or secrets.findings or about_tool or self._imported.judges or self.errors):
            return Judgement((), "allow", "", effects, secrets.deliveries, secrets.received, secrets.written)
        found: list[tuple[Finding, Effect | None]] = [(rule.finding(what), effect) for rule, effect, what in matches]
        found += [(finding, None) for finding in secrets.findings if finding.rule not in self._disabled]
        found += [(finding, None) for finding in about_tool]
        call = Call(tool, args, cwd, effects)
        findings, exception = self._after_exceptions(found, call) if found else ([], "")

        imported = [finding for judge in self._imported.judges for finding in judge(call)]
        findings += imported + [self._about_error(error) for error in self.errors]
        if len(findings) > 1:
            findings = sorted(dict.fromkeys(findings), key=lambda finding: -STRICTNESS[finding.decision])
        enforced = tuple(finding for finding in imported if self._imported.denies_hold and finding.decision == "deny")
        return Judgement(
            tuple(findings[:_MOST_FINDINGS]),
            strictest(findings),
            exception,
            effects,
            secrets.deliveries,
            secrets.received,
            secrets.written,
            enforced,
        )

    def _after_exceptions(self, found: list[tuple[Finding, Effect | None]], call: Call) -> tuple[list[Finding], str]:
        excuse = next(filter(None, (excuse(call) for excuse in self._imported.excuses)), "")
        standing = []
        used = []
        for finding, effect in found:
            names = [each.name for each in self._exemptions if each.lifts(finding.rule, effect, call.effects)]
            if excuse and not finding.rule.startswith(GUARDED):
                names.append(excuse)
            if names:
                used.append(names[0])
            else:
                standing.append(finding)
        return standing, ", ".join(dict.fromkeys(used))

    def _judge_tool(self, tool: str, kind: str) -> list[Finding]:
        """A tool's own name beats its name in another host, which beats wildcards, of which the strictest counts."""
        verdict = self._tools.get(tool.lower()) or self._tools.get(kind)
        if verdict is None and self._wild_tools:
            verdicts = [verdict for names, verdict in self._wild_tools if tool.lower() in names]
            verdict = max(verdicts, key=STRICTNESS.__getitem__, default=None)
        rule, setting = ("tool.listed", "tools") if verdict else ("tool.default", "defaultVerdict")
        verdict = verdict or self._settings.default_verdict
        if verdict == "allow":
            return []
        return [Finding(rule, f'The setting "{setting}" says "{verdict}" for this tool.', verdict, subject=tool)]

    def _about_error(self, error: str) -> Finding:
        if self._settings.deny_on_policy_error:
            return Finding("policy.error", f"The policy is broken. {error}", "deny", "Ask the user to repair it.")
        return Finding("policy.error", f"A broken part of the policy was left out. {error}", "allow")

    def _read_exemptions(self) -> list[Exemption]:
        exemptions = []
        for number, table in enumerate(self._settings.exceptions, 1):
            try:
                exemptions.append(Exemption(table, number, self.places))
            except SettingsError as error:
                self.errors.append(str(error))
        return exemptions
