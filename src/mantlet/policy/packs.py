"""Where rules come from: the packs that ship with Mantlet, the settings and the user's rule files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.cache import RULES_FOLDER, cached
from mantlet.errors import SettingsError
from mantlet.policy.conditions import CONDITIONS
from mantlet.policy.rule import REGEXES, Rule, parse_rule, read_rule_file
from mantlet.settings import Settings
from mantlet.user_regex import UserRegex


class UserRules(NamedTuple):
    rules: list[Rule]
    errors: list[str]


def packed_rules() -> list[Rule]:
    """With their examples. This reads every pack, so the engine uses `cached_rules`."""
    return [rule for path in _pack_files() for rule in read_rule_file(path, CONDITIONS)]


def cached_rules() -> list[Rule]:
    def build() -> list[tuple[Any, ...]]:
        return [tuple(rule._replace(stops=(), passes=())) for rule in packed_rules()]

    here = Path(__file__)
    return [Rule._make(row) for row in cached("policy", [*_pack_files(), here, here.with_name("rule.py")], build)]


def user_rules(settings: Settings) -> UserRules:
    """A broken rule or file leaves the others in force."""
    found = UserRules([], [])
    for number, table in enumerate(settings.rules):
        where = f'The setting "rules", entry {number + 1}'
        try:
            found.rules.append(as_users(parse_rule(table, where, CONDITIONS), "settings"))
        except SettingsError as error:
            found.errors.append(str(error))
    for name in settings.rule_files:
        try:
            found.rules.extend(list(_rules_in(name)))
        except SettingsError as error:
            found.errors.append(str(error))
    return found


def as_users(rule: Rule, source: str) -> Rule:
    """Marks a rule as a user's, and finds a broken regular expression now instead of in the middle of a call."""
    for field in REGEXES:
        if pattern := getattr(rule, field):
            UserRegex(pattern, where=f'{source}, "{rule.id}", field "{field}"')
    return rule._replace(source=source)


def _rules_in(name: str) -> Iterator[Rule]:
    return (as_users(rule, name) for rule in read_rule_file(Path(name), CONDITIONS))


def _pack_files() -> list[Path]:
    return sorted((RULES_FOLDER / "policy").glob("*.toml"))
