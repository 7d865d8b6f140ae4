"""Reads the policy.json of the Agent Governance Toolkit. Its rules add to Mantlet's; its `allow` lifts only its own."""

import re
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.findings import Decision, Finding
from mantlet.peers.node import Node
from mantlet.policy.disposable import is_disposable
from mantlet.policy.imported import Call, Imported
from mantlet.policy.wildcards import Wildcards
from mantlet.user_regex import UserRegex

_EFFECTS: dict[str, Decision] = {"allow": "allow", "review": "ask"}
_SEVERITIES: dict[str, Decision] = {"low": "allow", "medium": "ask", "high": "deny", "critical": "deny"}
_ACTIONS = {"read": ("read", "list"), "write": ("write", "delete"), "any": ("read", "list", "write", "delete")}
_COMMAND_KEYS = ("command", "bash", "powershell", "script", "cmd", "input")
_ENV_TEMPLATE = r"(?i)\.env(?:\.[\w-]+)?\.(?:example|sample|template|dist|defaults?)\b"


class _Rule(NamedTuple):
    finding: Finding
    patterns: Sequence[UserRegex]
    spared: Sequence[UserRegex]
    tool: str
    actions: Sequence[str]

    def matches(self, text: str) -> bool:
        return any(each.matches(text) for each in self.patterns) and not any(each.matches(text) for each in self.spared)


def read_policy(path: Path) -> tuple[Imported, Any]:
    """What the file adds, and its content. A broken file adds its error."""
    imported, content = Imported(sources=(str(path),)), None
    try:
        root = Node.read(path)
        content = root.value
        if not read_text(path).strip():
            raise SettingsError(f"{path} is empty. Restore it, or delete it.")
        # Read first, so that it holds for an error in any other field.
        if not root.at("denyOnPolicyError").get(True):
            imported = imported._replace(overrides={"deny_on_policy_error": False})
        return imported.joined(_translated(root)), content
    except SettingsError as error:
        return imported._replace(errors=(str(error),)), content


def _translated(root: Node) -> Imported:
    if root.at("schemaVersion").get(1) > 1:
        raise root.at("schemaVersion").error("only schema 1 is known")
    overrides: dict[str, Any] = {}
    if root.at("mode").choice(("enforce", "advisory"), "enforce") == "advisory":
        overrides["mode"] = "advisory"
    if context := tuple(line.get("") for line in root.at("additionalContext").each()):
        overrides["additional_context"] = context
    prompts = [
        (
            node.at("source").regex("i" + node.at("flags").get("")),
            node.at("reason").get("It matches a pattern in the AGT policy."),
            _SEVERITIES[node.at("severity").choice(_SEVERITIES, "high")],
        )
        for node in root.at("poisoningPatterns").each()
    ]
    unread = f'Mantlet does not evaluate "policyDocument" in {root.document.name}. Write those as Mantlet rules.'
    policy = _Policy(root)
    return Imported(
        judges=(policy.judge,),
        denies_hold="mode" in overrides,
        overrides=overrides,
        prompt_patterns=tuple(prompt for prompt in prompts if prompt[2] != "allow"),
        rule_count=policy.rule_count,
        notices=(unread,) if root.at("policyDocument").value else (),
    )


class _Policy:
    def __init__(self, root: Node) -> None:
        tools, resources = root.at("toolPolicies"), root.at("directResourcePolicies")
        self._blocked = _names(tools.at("blockedTools").each())
        # A review of a whole tool is left to OpenCode's own permissions, as it is in AGT.
        self._listed = _names(tools.at("reviewTools").each() + tools.at("allowedTools").each())
        self._denies_the_rest = _effect(tools.at("defaultEffect"), "allow") == "deny"
        self._commands = [_rule(node, "commandPatterns") for node in root.at("blockedToolCalls").each()]
        self._paths = [_rule(node, "pathPatterns") for node in resources.at("pathRules").each()]
        self._urls = [_rule(node, "urlPatterns") for node in resources.at("urlRules").each()]
        self.rule_count = len(self._commands) + len(self._paths) + len(self._urls)

    def judge(self, call: Call) -> list[Finding]:
        names = (call.tool.lower(), call.effects.kind, *(["list"] if call.effects.kind == "ls" else []))
        found = [*self._about_tool(call, names), *self._about_command(call, names), *self._about_resources(call)]
        return [finding for finding in found if finding.decision != "allow"]

    def _about_tool(self, call: Call, names: Sequence[str]) -> Iterator[Finding]:
        if self._blocked.any_of(names):
            yield Finding("agt.blocked-tool", "The AGT policy blocks this tool.", "deny", subject=call.tool)
        elif self._denies_the_rest and not self._listed.any_of(names):
            yield Finding("agt.unlisted-tool", "The AGT policy denies unlisted tools.", "deny", subject=call.tool)

    def _about_command(self, call: Call, names: Sequence[str]) -> Iterator[Finding]:
        rules = [rule for rule in self._commands if rule.tool == "*" or rule.tool in names]
        if not rules:
            return
        texts = {key: value for key, value in call.args.items() if isinstance(value, str) and value.strip()}
        command = next((texts[key] for key in _COMMAND_KEYS if key in texts), "\n".join(texts.values()))
        # The commands that Mantlet finds behind quotes and wrappers count when the raw text matches nothing.
        for spellings in ([command], map(str, call.effects.runs)):
            firsts = [_first((rule for rule in rules if not _is_exempt(rule, text, call)), text) for text in spellings]
            if any(firsts):
                yield from filter(None, firsts)
                return

    def _about_resources(self, call: Call) -> Iterator[Finding]:
        for access in call.effects.accesses:
            if access.action != "list" or call.effects.kind != "bash":
                rules = [rule for rule in self._paths if access.action in rule.actions]
                yield from filter(None, (_first(rules, path.lower()) for path in {access.path, access.named}))
        urls = [contact.url for contact in call.effects.contacts]
        urls += [value for value in call.args.values() if isinstance(value, str) and re.match("(?i)https?://", value)]
        yield from filter(None, (_first(self._urls, url.lower()) for url in dict.fromkeys(urls)))


def _first(rules: Iterable[_Rule], text: str) -> Finding | None:
    return next((rule.finding._replace(subject=text) for rule in rules if rule.matches(text)), None)


def _is_exempt(rule: _Rule, text: str, call: Call) -> bool:
    """AGT gives two rule ids a meaning of their own."""
    if rule.finding.rule == "agt.secret-read":
        return not rule.matches(re.sub(_ENV_TEMPLATE, "template", text))
    if rule.finding.rule != "agt.recursive-delete":
        return False
    folder = f"{call.cwd.rstrip('/')}/"
    deleted = [access.named for access in call.effects.accesses if access.action == "delete"]
    return bool(deleted) and all(path.startswith(folder) and is_disposable(path[len(folder) :]) for path in deleted)


def _rule(node: Node, patterns_key: str) -> _Rule:
    name = node.at("id").get("rule")
    reason = node.at("reason").get(f'The AGT rule "{name}" matches.')
    return _Rule(
        Finding(f"agt.{name}", reason, _effect(node.at("effect"), "deny")),
        _patterns(node.at(patterns_key)),
        _patterns(node.at("allowPathPatterns")),
        node.at("tool").get("*").lower(),
        _ACTIONS[node.at("operation").choice(_ACTIONS, "any")],
    )


def _patterns(node: Node) -> list[UserRegex]:
    return [
        item.regex() if isinstance(item.value, str) else item.at("source").regex(item.at("flags").get(""))
        for item in node.each()
    ]


def _effect(node: Node, default: str) -> Decision:
    return _EFFECTS.get(str(default if node.value is None else node.value).lower(), "deny")


def _names(nodes: Iterable[Node]) -> Wildcards:
    return Wildcards(node.text().lower() for node in nodes)
