"""Conditions about where a path lies and how much of it a call takes."""

import os
import posixpath
import re
from pathlib import Path

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.policy.conditions.situation import Situation
from mantlet.policy.disposable import is_disposable, is_generated
from mantlet.policy.effects.model import Access
from mantlet.policy.places import Places, comparable, within
from mantlet.policy.wildcards import is_wild

SYSTEM_FOLDERS = frozenset(
    """applications backup backups bin boot data dev etc home lib lib32 lib64 library media mnt opt proc root run sbin
    srv sys system users usr var volumes""".split()  # noqa: SIM905
)
_EVERYTHING = ("", "*", ".*", "*.*", "**")
_UNKNOWN_PART = r"\$\([^)]*\)|\$\{[^}]*\}+|\$[\w@*:]+|%\w+%"
_SCRATCH_NAME = r"(?i)te?mp|build|dist|out|cache|stag|scratch|work_?dir|venv|artifact|coverage"
_PLUGIN_SETTING = r'(?i)"(?:plugins?|permissions?)"\s*:|mantlet'


def takes_whole_folder(access: Access, situation: Situation) -> bool:
    return access.known and access.pattern in _EVERYTHING and (access.recursive or bool(access.pattern))


def takes_home(access: Access, situation: Situation) -> bool:
    if not takes_whole_folder(access, situation):
        return False
    path = comparable(access.path)
    return situation.places.holds_home(path) and not is_shared_temp(path)


def takes_project(access: Access, situation: Situation) -> bool:
    whole = access.place == "local" and takes_whole_folder(access, situation)
    return whole and situation.places.holds_project(comparable(access.path))


def is_outside_project(access: Access, situation: Situation) -> bool:
    if not access.known:
        return access.action == "delete" and _known_start_is_outside(access, situation.places)
    path = comparable(access.path)
    if not situation.places.is_foreign(path, situation.climbs_out) or is_generated(access.pattern):
        return False
    if access.place == "container" and is_disposable(path):
        return False
    if is_shared_temp(path) and access.pattern not in _EVERYTHING:
        return False
    if access.recursive or access.pattern or access.place == "remote" or _is_system_or_home(path, situation.places):
        return True
    return situation.climbs_out or os.path.lexists(access.path)


def takes_unknown_folder(access: Access, situation: Situation) -> bool:
    """`rm -rf "$DIR"/*` takes the root when DIR is empty, and `rm -rf "$DIR"` takes whatever DIR holds."""
    if access.known or not access.recursive or access.pattern not in _EVERYTHING:
        return False
    unknown = list(re.finditer(_UNKNOWN_PART, access.named))
    if not unknown:
        return True
    before, after = access.named[: unknown[0].start()], access.named[unknown[-1].end() :].strip("/*")
    if after:
        return after in SYSTEM_FOLDERS - {"bin", "lib", "data"} or ".." in after
    if re.search(_SCRATCH_NAME, access.named[unknown[0].start() :]):
        return False
    return not before or situation.places.holds_project(comparable(before))


def is_not_temporary(access: Access, situation: Situation) -> bool:
    path = comparable(access.path)
    below_project = situation.places.below_project(path)
    if below_project is not None:
        return not is_disposable(posixpath.dirname(below_project))
    return not situation.places.is_temporary(path)


def is_existing_file(access: Access, situation: Situation) -> bool:
    return access.place == "local" and os.path.isfile(access.path)  # noqa: PTH113 - takes any text, NUL included


def empties_file(access: Access, situation: Situation) -> bool:
    blank = access.replaces and access.content is not None and not access.content.strip()
    if not blank and access.program not in ("truncate", "shred", "dd"):
        return False
    is_env = posixpath.basename(access.path) == ".env" and is_existing_file(access, situation)
    return is_env or is_outside_project(access, situation)


def holds_mantlet(access: Access, situation: Situation) -> bool:
    """A folder above Mantlet's own, short of the home and the project, which other rules speak for."""
    if not takes_whole_folder(access, situation):
        return False
    path, places = comparable(access.path), situation.places
    if places.holds_home(path) or places.holds_project(path):
        return False
    folders = places.named["<mantlet-state>" if access.action == "read" else "<mantlet-folders>"]
    return any(within(folder, path) and folder != path for folder in folders)


def changes_plugins(access: Access, situation: Situation) -> bool:
    """Whether a change to OpenCode's settings may touch its plugins or permissions."""
    if access.content is None or re.search(_PLUGIN_SETTING, access.content):
        return True
    try:
        present = read_text(Path(access.path), "replace") if is_existing_file(access, situation) else ""
    except SettingsError:
        return True
    # An edit can take a plugin off the list without naming it in its new text.
    return re.search(r'"plugins?"\s*:', present) is not None


def _known_start_is_outside(access: Access, places: Places) -> bool:
    start = re.split(_UNKNOWN_PART, access.named)[0]
    if not start.startswith("/") or not access.recursive:
        return False
    folder = comparable(posixpath.dirname(start))
    return places.is_foreign(folder) and not is_shared_temp(folder)


def is_shared_temp(path: str) -> bool:
    return path in ("/tmp", "/var/tmp")


def _is_system_or_home(path: str, places: Places) -> bool:
    top = path.split("/")[1] if path.startswith("/") else ""
    return top in SYSTEM_FOLDERS or not top or is_wild(top) or places.below_home(path) is not None
