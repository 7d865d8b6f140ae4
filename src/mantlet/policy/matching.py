"""Finds the rules that a call's effects match. Each index is built when the first effect of its kind arrives."""

import re
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property, lru_cache
from typing import NamedTuple

from mantlet.policy.conditions import CONDITIONS
from mantlet.policy.conditions.situation import Effect, Situation
from mantlet.policy.effects.model import Access, Contact, Effects, Flow, Run, Script
from mantlet.policy.path_tree import PathTree
from mantlet.policy.places import Places
from mantlet.policy.program_index import ProgramIndex
from mantlet.policy.rule import Rule
from mantlet.policy.sql import statements
from mantlet.policy.wildcards import Wildcards, any_case
from mantlet.user_regex import UserRegex

_SETS_VARIABLES = frozenset({"export", "declare", "typeset", "readonly", "local", "env", "set", "setenv", "setx"})


class Match(NamedTuple):
    rule: Rule
    effect: Effect
    subject: str


class Matcher:
    def __init__(self, rules: Sequence[Rule], places: Places) -> None:
        self._rules = rules
        self._places = places
        self._trees: dict[str, PathTree[tuple[int, bool]]] = {}
        self._at_path = lru_cache(maxsize=2048)(self._find_at_path)

    def matches(self, effects: Effects) -> list[Match]:
        candidates = self._candidates(effects)
        if not candidates:
            return candidates
        situation = Situation(effects, self._places)
        return [match for match in candidates if _holds(match, situation)]

    def _candidates(self, effects: Effects) -> list[Match]:
        found: list[Match] = []
        for run in effects.runs:
            for rule in self._programs.rules_for(run):
                if _text_fits(rule, run) and not any_case(rule.except_).any_of(map(str.lower, _assignments(run))):
                    found.append(Match(rule, run, str(run)))
            if run.variables or run.program in _SETS_VARIABLES:
                found += self._for_variables(run)
        for access in effects.accesses:
            if access.action != "list":
                found += self._for_access(access)
        for contact in effects.contacts:
            found += self._for_contact(contact)
        for flow in effects.flows:
            found += self._for_flow(flow)
        for script in effects.scripts:
            found += self._for_script(script)
        for hidden in effects.hidden:
            subject = ": ".join(filter(None, (hidden.reason, hidden.subject)))
            found += [Match(rule, hidden, subject) for rule in self._rules if hidden.kind in rule.hidden]
        return found

    def _for_variables(self, run: Run) -> Iterator[Match]:
        assignments = _assignments(run)
        for rule in self._variable_rules:
            for text in assignments:
                if text.lower() in any_case(rule.variable) and text.lower() not in any_case(rule.except_):
                    yield Match(rule, run, text)

    def _for_access(self, access: Access) -> list[Match]:
        is_folder = access.recursive or bool(access.pattern)
        rules = self._at_path(access.action, access.path, is_folder)
        if access.named != access.path:
            rules += self._at_path(access.action, access.named, is_folder)
        if access.pattern.strip("*?"):
            rules += self._at_path(access.action, f"{access.path}/{access.pattern}")
        return [Match(rule, access, access.path) for rule in rules if _content_fits(rule, access)] if rules else []

    def _for_contact(self, contact: Contact) -> Iterator[Match]:
        for rule in self._network_rules:
            if rule.host and not _is_among(contact.host, rule.host):
                continue
            if _is_among(contact.host, rule.except_) or (rule.url and not _search(rule, rule.url)(contact.url)):
                continue
            yield Match(rule, contact, contact.host)

    def _for_flow(self, flow: Flow) -> Iterable[Match]:
        source = flow.source
        if flow.sink == "network" and source.kind == "file":
            senders = self._at_path("send", source.name)
            return [Match(r, flow, source.name) for r in senders if not r.host or _is_among(flow.target, r.host)]
        if flow.sink != "code":
            return ()
        rules = (rule for rule in self._execution_rules if source.kind in rule.executes)
        return [Match(rule, flow, source.name) for rule in rules if _origin_fits(rule, source.host, source.name)]

    def _for_script(self, script: Script) -> Iterable[Match]:
        if script.path:
            yield from (Match(rule, script, script.path) for rule in self._at_path("script", script.path))
        if script.code and script.language != "shell":
            rules = (rule for rule in self._code_rules if _holds_text(rule, rule.code, script.code))
            yield from (Match(rule, script, f"inline {script.language} code") for rule in rules)

    def _find_at_path(self, action: str, path: str, is_folder: bool = True) -> tuple[Rule, ...]:
        if action not in self._trees:
            self._trees[action] = PathTree(self._globs(action), self._places)
        found = self._trees[action].find(path)
        numbers = {number for number, wanted in found if wanted} - {number for number, wanted in found if not wanted}
        rules = [self._rules[number] for number in sorted(numbers)]
        return tuple(rule for rule in rules if is_folder or not (rule.when and CONDITIONS[rule.when].needs_folder))

    def _globs(self, action: str) -> Iterator[tuple[str, tuple[int, bool]]]:
        for number, rule in enumerate(self._rules):
            if globs := getattr(rule, action):
                yield from ((glob, (number, True)) for glob in globs)
                yield from ((glob, (number, False)) for glob in rule.except_)

    @cached_property
    def _programs(self) -> ProgramIndex:
        return ProgramIndex(self._rules)

    @cached_property
    def _variable_rules(self) -> list[Rule]:
        return [rule for rule in self._rules if rule.variable]

    @cached_property
    def _network_rules(self) -> list[Rule]:
        return [rule for rule in self._rules if (rule.host or rule.url) and not (rule.executes or rule.send)]

    @cached_property
    def _execution_rules(self) -> list[Rule]:
        return [rule for rule in self._rules if rule.executes]

    @cached_property
    def _code_rules(self) -> list[Rule]:
        return [rule for rule in self._rules if rule.code]


def _assignments(run: Run) -> list[str]:
    in_front = [f"{name}={value}" for name, value in run.variables.items()]
    return [*in_front, *run.args] if run.program in _SETS_VARIABLES else in_front


def _holds(match: Match, situation: Situation) -> bool:
    rule, effect = match.rule, match.effect
    if rule.by or rule.not_by:
        program = effect.language if isinstance(effect, Script) else getattr(effect, "program", "")
        if program in any_case(rule.not_by) or (rule.by and program not in any_case(rule.by)):
            return False
    if not rule.when:
        return True
    condition = CONDITIONS[rule.when]
    return isinstance(effect, condition.effect) and condition.holds(effect, situation)


def _text_fits(rule: Rule, run: Run) -> bool:
    if not rule.text and not rule.sql:
        return True
    texts: Iterable[str] = (*run.args, run.stdin) if run.stdin else run.args
    if rule.sql:
        return any(map(_search(rule, f"^(?:{rule.sql})"), statements(texts)))
    return any(map(_search(rule, rule.text), texts))


def _content_fits(rule: Rule, access: Access) -> bool:
    if not rule.content or access.action != "write":
        return True
    return access.content is not None and _holds_text(rule, rule.content, access.content)


def _holds_text(rule: Rule, pattern: str, text: str) -> bool:
    """Looking for plain words first spares most texts the regular expression, and compiling it."""
    lower = text.lower()
    if rule.mentions and not any(word.lower() in lower for word in rule.mentions):
        return False
    return _search(rule, pattern)(text)


def _origin_fits(rule: Rule, host: str, url: str) -> bool:
    """In a rule about running what was downloaded, a host may go on with the start of a path."""

    def among(origins: tuple[str, ...]) -> bool:
        path = url.partition("://")[2].partition("/")[2].lower()
        plain = not any(step in path for step in ("..", "%2e"))
        return _is_among(host, origins) or (plain and f"{host}/{path}" in any_case(origins))

    return (not rule.host or among(rule.host)) and not among(rule.except_)


def _is_among(host: str, hosts: tuple[str, ...]) -> bool:
    return bool(hosts) and host in _with_subdomains(hosts)


@lru_cache(maxsize=1024)
def _with_subdomains(hosts: tuple[str, ...]) -> Wildcards:
    return Wildcards(spelling.lower() for host in hosts for spelling in (host, f"*.{host}") if "/" not in host)


def _search(rule: Rule, pattern: str) -> Callable[[str], bool]:
    return _compiled(pattern, rule.source and f'{rule.source}, "{rule.id}"')


@lru_cache(maxsize=1024)
def _compiled(pattern: str, users_source: str) -> Callable[[str], bool]:
    if users_source:
        return UserRegex(pattern, "i", where=users_source).matches
    search = re.compile(pattern, re.IGNORECASE).search
    return lambda text: search(text) is not None
