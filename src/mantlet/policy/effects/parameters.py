"""The values of `$name` and `${name<operator>argument}`."""

import os
import re
from fnmatch import fnmatchcase

from mantlet.policy.effects.data import UNKNOWN, Traced, as_data, is_known, sources_of, through, traced
from mantlet.policy.effects.model import Step
from mantlet.policy.effects.paths import absolute
from mantlet.policy.effects.scope import Scope

LONGEST_TRIMMED = 512
HARMLESS_PREFIX = 4
"""So many leading characters of a secret show its kind and little else."""

# Nothing else is taken from the environment: effects are shown and recorded, and any other value may be a secret.
_FOLDERS = {
    "HOME": "~",
    "USERPROFILE": "~",
    "TMPDIR": "/tmp",
    "TMP": "",
    "TEMP": "",
    "XDG_CONFIG_HOME": "~/.config",
    "XDG_DATA_HOME": "~/.local/share",
    "XDG_STATE_HOME": "~/.local/state",
    "XDG_CACHE_HOME": "~/.cache",
    "HISTFILE": "~/.bash_history",
    "ZDOTDIR": "~",
    "MANTLET_HOME": "",
    "MANTLET_CACHE_DIR": "",
    "OPENCODE_CONFIG": "",
    "OPENCODE_CONFIG_DIR": "",
}
_CONSTANTS = {"IFS": " ", "$": "1000", "?": "0", "!": "1001", "#": "0", "RANDOM": "4", "SHELL": "/bin/sh", "0": "bash"}


def lookup(name: str, scope: Scope) -> list[str] | None:
    """The values that the call or the machine gives a name; None if they are out of sight."""
    if name in scope.variables:
        return [scope.variables[name]]
    if name in ("@", "*"):
        return scope.arrays.get("@", [])
    if name.isdecimal() and name != "0":
        return scope.arrays["@"][int(name[:9]) - 1 :][:1] if "@" in scope.arrays else None
    if name in scope.arrays:
        return scope.arrays[name]
    if name == "_" and scope.last:
        return [scope.last]
    if name == "PWD":
        return [traced(scope.cwd, (), "$" not in scope.cwd)]
    if name in _FOLDERS and (folder := os.environ.get(name) or _FOLDERS[name]):
        return [absolute(folder, scope.cwd)]
    if name in ("USER", "LOGNAME"):
        return [os.environ.get(name) or absolute("~", "/").rpartition("/")[2]]
    return [_CONSTANTS[name]] if name in _CONSTANTS else None


def modify(value: str, operator: str, argument: str) -> str:
    """Trim, slice, replace or change the case."""
    sources = sources_of(value)
    if operator == ":" and re.fullmatch(rf"0?:[0-{HARMLESS_PREFIX}]", argument) and sources:
        return Traced(UNKNOWN, known=False)
    if not sources and is_known(value) and is_known(argument):
        result = modify_literal(value, operator, argument)
        if result is not None:
            return traced(result, sources_of(argument))
    if operator == "%" and argument in ("/", "/*") and (argument == "/" or value.endswith(("URL", "URI", "DSN"))):
        return value  # It stays the same address.
    # Trimming at punctuation, as in `${line#*=}`, leaves a secret whole.
    keeps_whole = operator[0] in "#%/" and re.fullmatch(r"\*?[=/\"' \r\n]+\*?/?", argument)
    changed = through(as_data(value), Step("a parameter expansion", "trim", (operator, argument), not keeps_whole))
    return Traced(UNKNOWN, changed.sources + sources_of(argument), known=False)


def modify_literal(value: str, operator: str, argument: str) -> str | None:
    if len(value) > LONGEST_TRIMMED or len(argument) > LONGEST_TRIMMED:
        return None
    if operator in ("#", "##", "%", "%%"):
        return _trim(value, operator, argument)
    if operator in ("/", "//"):
        old, _, new = argument.partition("/")
        return None if re.search(r"[*?[]", old) or not old else value.replace(old, new, -1 if operator == "//" else 1)
    if operator == ":" and (bounds := re.fullmatch(r" ?(-?\d{1,6})?(?::(-?\d{1,6}))?", argument)):
        rest = value[int(bounds[1] or 0) :]
        return rest[: int(bounds[2])] if bounds[2] else rest
    changed = {"^^": value.upper(), ",,": value.lower(), "^": value[:1].upper() + value[1:]}
    return changed.get(operator)


def _trim(value: str, operator: str, pattern: str) -> str:
    lengths = range(len(value) + 1)
    for length in reversed(lengths) if len(operator) == 2 else lengths:
        cut = length if operator[0] == "#" else len(value) - length
        removed, kept = (value[:cut], value[cut:]) if operator[0] == "#" else (value[cut:], value[:cut])
        if fnmatchcase(removed, pattern):
            return kept
    return value
