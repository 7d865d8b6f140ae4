"""Conditions about where a path lies and how much of it a call takes."""

import os
import posixpath
import re
from collections.abc import Iterator
from pathlib import Path

from mantlet.policy.conditions.disposable import is_disposable, is_generated
from mantlet.policy.conditions.situation import Situation
from mantlet.policy.effects.model import Access, Run
from mantlet.policy.places import Places, comparable, within
from mantlet.policy.wildcards import is_wild
from mantlet.policy.words import Words

_SYSTEM_FOLDERS = frozenset(
    """applications backup backups bin boot data dev etc home lib lib32 lib64 library media mnt opt proc root run sbin
    srv sys system users usr var volumes""".split()  # noqa: SIM905
)
_EVERYTHING = ("", "*", ".*", "*.*", "**")
_UNKNOWN_PART = r"\$\([^)]*\)|\$\{[^}]*\}+|\$[\w@*:]+|%\w+%"
_SCRATCH_NAME = r"(?i)te?mp|build|dist|out|cache|stag|scratch|work_?dir|venv|artifact|coverage"
_PLUGIN_SETTING = r'(?i)"(?:plugins?|permissions?)"\s*:|mantlet'
_MANTLET_FILES = ("mantlet.js", "mantlet.jsonc")


def takes_whole_folder(access: Access, situation: Situation) -> bool:
    return access.known and access.pattern in _EVERYTHING and (access.recursive or bool(access.pattern))


def takes_home(access: Access, situation: Situation) -> bool:
    path = comparable(access.path)
    return takes_whole_folder(access, situation) and situation.places.holds_home(path) and not _is_shared_temp(path)


def takes_project(access: Access, situation: Situation) -> bool:
    whole = access.place == "local" and takes_whole_folder(access, situation)
    return whole and situation.places.holds_project(comparable(access.path))


def is_outside_project(access: Access, situation: Situation) -> bool:
    if not access.known:
        return access.action == "delete" and _known_start_is_outside(access, situation.places)
    path = comparable(access.path)
    if not _is_foreign(path, situation.places) or is_generated(access.pattern):
        return False
    if _is_shared_temp(path) and access.pattern not in _EVERYTHING:
        return False
    if access.recursive or access.pattern or access.place == "remote" or _is_system_or_home(path, situation.places):
        return True
    return os.path.lexists(access.path)


def takes_unknown_folder(access: Access, situation: Situation) -> bool:
    """`rm -rf "$DIR"/*` takes the root when DIR is empty, and `rm -rf "$DIR"` takes whatever DIR holds."""
    if access.known or not access.recursive or access.pattern not in _EVERYTHING:
        return False
    unknown = list(re.finditer(_UNKNOWN_PART, access.named))
    if not unknown:
        return True
    before, after = access.named[: unknown[0].start()], access.named[unknown[-1].end() :].strip("/*")
    if after:
        return after in _SYSTEM_FOLDERS - {"bin", "lib", "data"} or ".." in after
    if re.search(_SCRATCH_NAME, access.named[unknown[0].start() :]):
        return False
    return not before or situation.places.holds_project(comparable(before))


def is_not_temporary(access: Access, situation: Situation) -> bool:
    path = comparable(access.path)
    below_project = situation.places.below_project(path)
    if below_project is not None:
        return not is_disposable(posixpath.dirname(below_project))
    return not situation.places.is_temporary(path)


def replaces_file(access: Access, situation: Situation) -> bool:
    return access.action == "delete" or access.replaces


def empties_file(access: Access, situation: Situation) -> bool:
    emptied = access.program in ("truncate", "shred") or (access.replaces and not (access.content or "x").strip())
    return (emptied or (access.replaces and access.content == "")) and is_outside_project(access, situation)


def holds_mantlet(access: Access, situation: Situation) -> bool:
    """A folder above Mantlet's own, short of the home and the project, which other rules speak for."""
    path = comparable(access.path)
    places = situation.places
    if not takes_whole_folder(access, situation) or places.holds_home(path) or places.holds_project(path):
        return False
    return any(within(folder, path) for folder in places.named["<mantlet-folders>"])


def changes_plugins(access: Access, situation: Situation) -> bool:
    """Whether a change to OpenCode's settings may touch its plugins or permissions."""
    if access.content is None or re.search(_PLUGIN_SETTING, access.content):
        return True
    try:
        present = Path(access.path).read_text(errors="replace")
    except (OSError, ValueError):
        return False
    # An edit can take a plugin off the list without naming it in its new text.
    return re.search(r'"plugins?"\s*:', present) is not None


def names_path_outside_project(run: Run, situation: Situation) -> bool:
    return any(_is_foreign(path, situation.places) for path in _operand_paths(run))


def names_system_folder(run: Run, situation: Situation) -> bool:
    """The root, a folder right below it, or a home."""
    return any(_is_top_folder(path, situation.places) for path in _operand_paths(run))


def targets_path_outside_project(run: Run, situation: Situation) -> bool:
    """The last operand is on another machine, outside the project, or the project itself."""
    operands = Words(run).operands
    if not operands:
        return False
    target = _resolved(operands[-1], run.cwd)
    remote = ":" in operands[-1].partition("/")[0]
    return remote or _is_foreign(target, situation.places) or situation.places.holds_project(target)


def moves_what_matters(run: Run, situation: Situation) -> bool:
    """A source of `mv` is a system folder or file, a home, the project, its `.git` or the user's keys."""
    places = situation.places
    for path in list(_operand_paths(run))[:-1]:
        if _is_top_folder(path, places) or places.below_home(path) in ("/.ssh", "/.gnupg", "/.config"):
            return not (run.cwd and comparable(run.cwd) == path and places.below_project(path) == "")
        if places.below_project(path) == "/.git" or path.startswith(("/etc/", "/boot/", "/bin/", "/usr/bin/")):
            return True
    return False


def names_mantlet_file(run: Run, situation: Situation) -> bool:
    own = situation.places.named["<mantlet-folders>"]
    return any(
        any(within(path, folder) for folder in own)
        or posixpath.basename(path) in _MANTLET_FILES
        or path.endswith(("/.opencode", "/.opencode/plugins", "/opencode/plugins", "/.config/opencode"))
        for path in list(_operand_paths(run))[: -1 if run.program == "mv" else None]
    )


def _is_foreign(path: str, places: Places) -> bool:
    return places.below_project(path) is None and not places.is_temporary(path) and not is_generated(_tail(path, places))


def _tail(path: str, places: Places) -> str:
    """Without the folders that it shares with the project, whose names say nothing about what is deleted."""
    shared = max((posixpath.commonprefix([f"{path}/", f"{project}/"]) for project in places.projects), key=len)
    return path[shared.rfind("/") + 1 :]


def _known_start_is_outside(access: Access, places: Places) -> bool:
    start = re.split(_UNKNOWN_PART, access.named)[0]
    if not start.startswith("/") or not access.recursive:
        return False
    folder = comparable(posixpath.dirname(start))
    return _is_foreign(folder, places) and not _is_shared_temp(folder)


def _is_shared_temp(path: str) -> bool:
    return path in ("/tmp", "/var/tmp")


def _is_system_or_home(path: str, places: Places) -> bool:
    top = path.split("/")[1] if path.startswith("/") else ""
    return top in _SYSTEM_FOLDERS or not top or is_wild(top) or places.below_home(path) is not None


def _is_top_folder(path: str, places: Places) -> bool:
    if _is_shared_temp(path):
        return False
    return places.holds_home(path) or path[1:] in _SYSTEM_FOLDERS or path in ("/usr/bin", "/usr/lib", "/var/lib")


def _operand_paths(run: Run) -> Iterator[str]:
    return (_resolved(word, run.cwd) for word in Words(run).operands if "$" not in word)


def _resolved(word: str, cwd: str) -> str:
    path = posixpath.join(cwd, Path.home().as_posix() + word[1:] if word.partition("/")[0] == "~" else word)
    return comparable(posixpath.normpath(path.removesuffix("/*") or "/"))
