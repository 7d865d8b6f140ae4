"""Windows' paths and variables in the spelling that effects use: forward slashes, and `~` for the profile."""

import re
from collections.abc import Sequence

from mantlet.policy.effects.data import Traced, is_known, join, sources_of, traced
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.scope import Scope

FOLDERS = {
    "userprofile": "~", "home": "~", "homepath": "~", "homedrive": "", "onedrive": "~\\OneDrive",
    "appdata": "~\\AppData\\Roaming", "localappdata": "~\\AppData\\Local",
    "temp": "~\\AppData\\Local\\Temp", "tmp": "~\\AppData\\Local\\Temp",
    "systemdrive": "C:", "systemroot": "C:\\Windows", "windir": "C:\\Windows", "public": "C:\\Users\\Public",
    "programdata": "C:\\ProgramData", "allusersprofile": "C:\\ProgramData", "programfiles": "C:\\Program Files",
    "programfiles(x86)": "C:\\Program Files (x86)", "programw6432": "C:\\Program Files",
    "comspec": "C:\\WINDOWS\\system32\\cmd.exe", "username": "user",
}  # fmt: skip
_REGISTRY = re.compile(r"(?i)(?:[\w.]+\\)?(?:registry::)|hk(?:lm|cu|cr|u|cc|ey_\w+)(?:[:\\/]|\Z)")
_HIVES = {
    "hkey_local_machine": "hklm", "hkey_current_user": "hkcu", "hkey_classes_root": "hkcr", "hkey_users": "hku",
    "hkey_current_config": "hkcc",
}  # fmt: skip
_PREFIX = re.compile(r"(?i)(?:[\w.]+/)?filesystem::|//[?.]/(?=[a-z]:)|//(?:localhost|127\.0\.0\.1)/(?=[a-z]\$)")
_LOOKS_LIKE_PATH = re.compile(r"(?:[-\w]+=)?@?(?:[A-Za-z]:|~|\.\.?|\.[\w-]+)\\")


def respelled(word: str, text: str) -> str:
    """Another spelling of a word, which comes from where the word does."""
    return traced(text, sources_of(word), is_known(word))


def variable(name: str, scope: Scope) -> str:
    """An environment variable, whose name has no letter case."""
    lower = name.lower()
    for key in (name.upper(), name):
        if key in scope.variables:
            return scope.variables[key]
    if lower in FOLDERS:
        return FOLDERS[lower]
    return scope.cwd if lower in ("cd", "pwd") else Traced(f"${name}", (Source("variable", name),), known=False)


def set_variable(name: str, value: str, scope: Scope) -> None:
    scope.variables[name.upper()] = value
    scope.export(name.upper())


def path(word: str) -> str:
    text = word.replace("\\", "/")
    if prefix := _PREFIX.match(text):
        text = re.sub(r"^(\w)\$", r"\1:", text[prefix.end() :])
    if re.fullmatch(r"[A-Za-z]:", text):
        text += "/"
    elif word[:1] == "\\" and word[1:2] != "\\":
        text = "c:" + text
    return "/dev/null" if text.lower() in ("nul", "nul:", "") else respelled(word, text)


def argument(word: str) -> str:
    """A program's word. Only what is plainly a path loses its backslashes."""
    return respelled(word, word.replace("\\", "/")) if _LOOKS_LIKE_PATH.match(word) else word


def in_folder(word: str) -> str:
    """A file's name in the form that is run as a file, and not looked up as a program."""
    located = path(word)
    return located if "/" in located else respelled(word, "./" + located)


def share_host(word: str) -> str:
    """The machine in `\\\\host\\share`."""
    found = re.match(r"\\\\(?!wsl[.$]|localhost\\|127\.0\.0\.1\\)(\w[\w.-]*)[\\@]", word)
    return found[1] if found else ""


def is_registry(word: str) -> bool:
    return _REGISTRY.match(word) is not None


def registry_path(key: str, value_name: str = "") -> str:
    """`HKEY_CURRENT_USER\\Software` and `HKCU:\\Software` are both `registry:/hkcu/software`."""
    hive, *rest = re.split(r"[\\/]+", key.lower().rpartition("registry::")[2].strip("\\/"))
    hive = _HIVES.get(hive.rstrip(":"), hive.rstrip(":"))
    return "/".join(filter(None, ("registry:", hive, *rest, value_name.lower())))


def command_line(words: Sequence[str]) -> str:
    return join([respelled(word, f'"{word}"') if " " in word and '"' not in word else word for word in words])
