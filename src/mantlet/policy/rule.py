"""What a policy rule is, and how one is read from a table. docs/rules.md describes each field."""

import re
from collections.abc import Collection, Mapping
from pathlib import Path
from typing import Any, NamedTuple
lazy import tomllib
lazy from difflib import get_close_matches

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.findings import Decision, Finding

Strings = tuple[str, ...]
Example = str | Mapping[str, Any]
"""A shell command, or a table with `tool` and `args`."""

LEVELS = ("relaxed", "balanced", "paranoid")
PATHS = ("read", "write", "delete", "send", "script")
MATCHERS = ("run", "variable", *PATHS, "host", "url", "code", "executes", "hidden")
REGEXES = ("text", "sql", "content", "url", "code")

_CHOICES = {
    "verdict": ("ask", "deny"),
    "level": LEVELS,
    "executes": ("download", "decoded", "socket"),
    "hidden": ("unparsed", "dynamic", "limit"),
}
_NEEDS = {"unless": "run", "text": "run", "sql": "run", "content": "write"}
_MOST_BRACES = 4
_LONGEST_LIST = 10_000
_LIST_IN_PATTERN = r"(?<![^\s|!~=])@[\w-]++(?![^\s|])"


class Rule(NamedTuple):
    id: str = ""
    reason: str = ""
    verdict: Decision = "ask"
    level: str = "relaxed"
    safer: str = ""

    run: Strings = ()
    variable: Strings = ()
    read: Strings = ()
    write: Strings = ()
    delete: Strings = ()
    send: Strings = ()
    script: Strings = ()
    host: Strings = ()
    url: str = ""
    code: str = ""
    executes: Strings = ()
    hidden: Strings = ()

    unless: Strings = ()
    ignore_case: bool = False
    text: str = ""
    sql: str = ""
    content: str = ""
    mentions: Strings = ()
    except_: Strings = ()
    by: Strings = ()
    not_by: Strings = ()
    when: str = ""

    stops: tuple[Example, ...] = ()
    passes: tuple[Example, ...] = ()
    source: str = ""
    """Where a user's rule was written. Empty for Mantlet's own."""

    def finding(self, subject: str) -> Finding:
        return Finding(self.id, self.reason, self.verdict, self.safer, subject)

    def as_table(self) -> dict[str, Any]:
        return {name.rstrip("_"): value for name, value in self._asdict().items() if value}


_FIELDS = {name.rstrip("_"): name for name in Rule._fields if name != "source"}
# Settings files are in camelCase.
_FIELDS |= {"ignoreCase": "ignore_case", "notBy": "not_by"}


def parse_rule(table: object, where: str, conditions: Collection[str]) -> Rule:
    rule = parse_fields(table, where, conditions)
    for name in ("id", "reason"):
        if not getattr(rule, name):
            raise SettingsError(f'{where}: a rule needs "{name}".')
    if not has_matcher(rule):
        raise SettingsError(f"{where}: a rule needs something to match. Give one of {', '.join(MATCHERS)}.")
    return rule


def parse_fields(table: object, where: str, conditions: Collection[str]) -> Rule:
    if not isinstance(table, Mapping):
        raise SettingsError(f"{where}: expected a table of fields.")
    fields = {}
    for key, value in table.items():
        if key not in _FIELDS:
            raise SettingsError(f'{where}: unknown field "{key}".{_nearest(key, _FIELDS)}')
        name = _FIELDS[key]
        choices = conditions if name == "when" else _CHOICES.get(name)
        fields[name] = _checked(name, value, f'{where}, field "{key}"', choices)
    for name, needed in _NEEDS.items():
        if name in fields and needed not in fields:
            raise SettingsError(f'{where}: "{name}" only narrows "{needed}", which is missing.')
    return Rule(**fields)


def has_matcher(rule: Rule) -> bool:
    return any(getattr(rule, name) for name in MATCHERS)


def read_rule_file(path: Path, conditions: Collection[str]) -> list[Rule]:
    try:
        document = tomllib.loads(read_text(path))
    except (tomllib.TOMLDecodeError, RecursionError) as error:
        raise SettingsError(f"{path}: {error}.") from None
    tables = document.pop("rule", [])
    lists = document.pop("lists", {})
    if document or not isinstance(tables, list) or not isinstance(lists, dict):
        raise SettingsError(f'{path}: expected only [[rule]] tables and [lists], not "{next(iter(document), "rule")}".')
    for name, items in lists.items():
        if not isinstance(items, list):
            raise SettingsError(f'{path}, [lists], field "{name}": expected a list.')
        lists[name] = _members(items, lists, f'{path}, [lists], field "{name}"')
    placed = [(table, f"{path}, rule {number}") for number, table in enumerate(tables, 1)]
    return [parse_rule(_with_lists(table, lists, where), where, conditions) for table, where in placed]


def _with_lists(table: Any, lists: Mapping[str, list[Any]], where: str) -> Any:
    """`@name` stands for a list of the file: as items in a list, and as `a|b|c` within a `run` pattern."""
    if not isinstance(table, dict):
        return table

    def spelled_out(found: re.Match[str]) -> str:
        return "|".join(map(str, _members([found[0]], lists, where)))

    def expanded(key: str, value: Any) -> Any:
        if not isinstance(Rule._field_defaults.get(_FIELDS.get(key, "")), tuple):
            return value
        items = _members(value if isinstance(value, list) else [value], lists, where)
        return [re.sub(_LIST_IN_PATTERN, spelled_out, str(item)) for item in items] if key == "run" else items

    return {key: expanded(key, value) for key, value in table.items()}


def _members(items: list[Any], lists: Mapping[str, list[Any]], where: str) -> list[Any]:
    members = []
    for item in items:
        if not isinstance(item, str) or not re.fullmatch(_LIST_IN_PATTERN, item):
            members.append(item)
        elif isinstance(lists.get(item[1:]), list):
            members += lists[item[1:]]
        else:
            raise SettingsError(f'{where}: "{item}" is not among the file\'s [lists].{_nearest(item[1:], lists)}')
        if len(members) > _LONGEST_LIST:
            raise SettingsError(f"{where}: a list may hold at most {_LONGEST_LIST:,} items.")
    return members


def _checked(name: str, value: Any, where: str, choices: Collection[str] | None) -> Any:
    default = Rule._field_defaults[name]
    if isinstance(default, bool):
        if not isinstance(value, bool):
            raise SettingsError(f"{where}: expected true or false.")
        return value
    many = isinstance(default, tuple)
    items = tuple(value) if many and isinstance(value, list | tuple) else (value,)
    for item in items:
        if name in ("stops", "passes") and isinstance(item, Mapping):
            if not isinstance(item.get("tool"), str) or not isinstance(item.get("args"), Mapping):
                raise SettingsError(f'{where}: an example is a command, or a table with "tool" and "args".')
        elif not isinstance(item, str) or not item.strip():
            raise SettingsError(f"{where}: expected {'a list of texts' if many else 'a text'}, and none empty.")
        elif choices is not None and item not in choices:
            raise SettingsError(f'{where}: "{item}" is not one of {", ".join(choices)}.')
        elif name in (*PATHS, "except_") and item.count("{") > _MOST_BRACES:
            raise SettingsError(f"{where}: a path may hold at most {_MOST_BRACES} groups in braces.")
    return items if many else value


def _nearest(key: str, valid: Collection[str]) -> str:
    return "".join(f' Did you mean "{match}"?' for match in get_close_matches(key, list(valid), 1))
