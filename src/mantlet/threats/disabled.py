"""The rules that the user has switched off."""

from fnmatch import fnmatchcase

from mantlet.settings import Settings


def is_disabled(rule: str, settings: Settings) -> bool:
    return any(fnmatchcase(rule, pattern) for pattern in settings.disable_rules)
