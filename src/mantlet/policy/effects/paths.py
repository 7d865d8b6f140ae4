"""Paths as a program would find them: through `~`, `..`, the working folder, links and globs."""

# Strings and os.path, because pathlib costs more than the rest of a verdict.
# ruff: noqa: PTH109, PTH111, PTH112, PTH113

import os
import posixpath
import re
from fnmatch import fnmatchcase
from io import StringIO
from itertools import islice
from pathlib import Path
from stat import S_ISLNK

lazy from dotenv import dotenv_values

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.policy.effects.data import is_known

MOST_MATCHES = 64
MOST_ENTRIES = 2000
LONGEST_PATH = 4096
BELOW = "/**/"
"""`folder/**/pattern` is what `find` prints, as far as it can be known."""

_ENV_FILE = (
    r"(?!.*\.(?:example|sample|template|dist|defaults?|schema)$)(?:[\w-]*\.env|\.env[.*][\w.*-]*|\.envrc|\.dev\.vars)"
)


def absolute(word: str, cwd: str) -> str:
    """The path without `~`, `.` and `..`. It starts with `$` when its beginning is out of sight."""
    return tidy(anchor(word, cwd))


def anchor(word: str, cwd: str) -> str:
    """The path from the root, with its `..` still in place: after a link they lead somewhere else."""
    first = word[:1]
    if first == "/" or (first == "$" and not is_known(word)):
        return word
    if first == "~":
        return _expand_tilde(word, cwd)
    if word[1:3] in (":\\", ":/"):
        return _with_slashes(word)
    return f"{cwd.rstrip('/')}/{word}"


def tidy(path: str) -> str:
    if "/." not in path and "//" not in path and path[-1:] != "/":
        return path
    if path[0] == "/":
        return "/" + posixpath.normpath(path).lstrip("/")
    root, _, rest = path.partition("/")
    if root.endswith(":"):
        return root + tidy("/" + rest)
    return f"{root}/{posixpath.normpath(rest)}".removesuffix("/.")


def follow(path: str, *, last: bool = True) -> str:
    """An anchored path with its links followed. Deleting a link leaves its target alone, hence `last`."""
    if not last and not path.endswith(("/", "/.", "/..")):
        folder, _, name = path.rpartition("/")
        return f"{follow(folder or '/').rstrip('/')}/{name}"
    if len(path) > LONGEST_PATH or (path[0] != "/" and os.name != "nt") or path.startswith(("/dev/fd/", "/dev/std")):
        return tidy(path)
    try:
        return _with_slashes(os.path.realpath(path)) if _may_lead_elsewhere(path) else tidy(path)
    except OSError, ValueError:  # No file has such a name.
        return tidy(path)


def _may_lead_elsewhere(path: str) -> bool:
    """Few paths hold a link, and this tells so several times faster than `realpath`."""
    if os.name == "nt" or "/.." in path:
        return True
    try:
        here = os.getcwd()  # The system gives it without links.
        end = len(here) if path.startswith(here + "/") else 0
        while end >= 0:
            end = path.find("/", end + 1)
            if S_ISLNK(os.lstat(path[:end] if end > 0 else path).st_mode):
                return True
    except OSError:
        return False
    return False


def is_folder(path: str) -> bool:
    return os.path.isdir(path)


def is_file(path: str) -> bool:
    return os.path.isfile(path)


def exists(path: str) -> bool:
    return os.path.lexists(path)


def text_of(path: str) -> str:
    """Nothing for what is missing, too large, or no regular file."""
    try:
        return read_text(Path(path), "replace") if is_file(path) else ""
    except SettingsError:
        return ""


def setting_in(path: str, name: str) -> str | None:
    """The value of a variable in a `.env` file."""
    text = text_of(path)
    return dotenv_values(stream=StringIO(text), interpolate=False).get(name) if name in text else None


def is_env_file(path: str) -> bool:
    """By its name. A template holds no real values."""
    return re.fullmatch(_ENV_FILE, path[-200:].rpartition("/")[2]) is not None


def is_within(path: str, folder: str) -> bool:
    return path == folder or path.startswith(folder.rstrip("/") + "/")


def has_glob(path: str) -> bool:
    return "*" in path or "?" in path or "[" in path


def matches(pattern: str) -> list[str]:
    """Some of the files that an absolute glob matches. Unlike `glob.glob`, the work is bounded."""
    if len(pattern) > LONGEST_PATH:
        return []
    root, *parts = pattern.split("/")
    found = [root]
    for part in parts:
        if has_glob(part):
            names = (f"{folder}/{name}" for folder in found for name in _names(folder, part))
            found = list(islice(names, MOST_MATCHES))
        else:
            found = [f"{folder}/{part}" for folder in found]
    return [path for path in found if os.path.lexists(path)]


def _names(folder: str, pattern: str) -> list[str]:
    try:
        with os.scandir(folder + "/") as entries:
            names = [entry.name for entry in islice(entries, MOST_ENTRIES)]
    except OSError, ValueError:
        return []
    shown = names if pattern[0] == "." else [name for name in names if name[0] != "."]
    return sorted(name for name in shown if fnmatchcase(name, pattern.replace("[^", "[!")))


def _expand_tilde(word: str, cwd: str) -> str:
    user, slash, rest = word.partition("/")
    if user == "~+":
        return cwd + slash + rest
    if user == "~" or (user[1:].isascii() and user[1:].replace("-", "_").replace(".", "_").isidentifier()):
        home = os.path.expanduser(user)
        return (f"/home/{user[1:]}" if home == user else _with_slashes(home)) + slash + rest
    return f"{cwd}/{word}"


def _with_slashes(path: str) -> str:
    return path[0].lower() + path[1:].replace("\\", "/") if path[1:2] == ":" else path
