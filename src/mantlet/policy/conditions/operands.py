"""Conditions about the paths that a program is given, for programs such as chmod that neither read nor write them."""

import posixpath
import re

from mantlet.policy.conditions.files import SYSTEM_FOLDERS, is_shared_temp
from mantlet.policy.conditions.situation import Situation
from mantlet.policy.disposable import is_disposable
from mantlet.policy.effects.model import Run
from mantlet.policy.effects.paths import absolute
from mantlet.policy.places import PERSONAL_FOLDERS, Places, comparable, within
from mantlet.policy.words import Words

_FIRST_IS_NO_PATH = frozenset({"chmod", "chown", "chgrp", "chflags", "git"})
_WINDOWS_PERMISSIONS = frozenset({"takeown", "icacls", "cacls", "xcacls", "set-acl"})
_SYSTEM_FILES = (
    r"/etc/(?:passwd|g?shadow|group|sudoers.*|hosts|fstab|crontab|ssh(?:/.*)?|pam\.d.*)|/boot/.*|/dev/(?:sd|nvme|mem).*"
    r"|(?:/usr)?/s?bin/(?:\w{0,2}sh|sudo|su|ls|chmod|login|passwd|python3)|/usr/(?:s?bin|lib|share)|/var/(?:lib|log)"
    r"|(?:/var)?/run/docker\.sock|c:/(?:windows(?:/system32(?:/.*)?)?|program files[^/]*|programdata)"
)
_REMOTE_SYSTEM = (
    r"[^/]+:/(?:$|(?:etc|boot|s?bin|lib|lib64|usr/(?:local/)?(?:s?bin|lib)|var/(?!www|tmp)[^/]+)(?:/|$)|(?:usr|var)/?$)"
)
_PLUGIN_PLACES = ("/plugins/mantlet.js", "/.opencode", "/.opencode/plugins", "/opencode/plugins", "/.config/opencode")


def names_path_outside_project(run: Run, situation: Situation) -> bool:
    return any(situation.places.is_foreign(path, situation.climbs_out) for path in _paths(run))


def names_lasting_path(run: Run, situation: Situation) -> bool:
    """One that is neither temporary nor a build's."""
    places = situation.places
    below = ((path, places.below_project(path)) for path in _paths(run))
    return any(places.is_foreign(path) if rest is None else not is_disposable(rest) for path, rest in below)


def names_system_folder(run: Run, situation: Situation) -> bool:
    """The root, a folder right below it, a home, or a file that logging in depends on."""
    return any(_is_system(path, situation.places) for path in _paths(run))


def targets_path_outside_project(run: Run, situation: Situation) -> bool:
    """The last operand is on another machine, outside the project, or the project itself."""
    words = Words(run)
    certain = [word for at, word in enumerate(words.operands) if at not in words.maybe_values]
    # The very last may be an option's value, as in `--exclude .git`, or follow an option that has none.
    for word in certain[-1:] if len(certain) > 1 else words.operands[-1:]:
        target = _resolved(word, run.cwd)
        if ":" in word.partition("/")[0] or word.startswith("$") or situation.places.holds_project(target):
            return True
        if situation.places.is_foreign(target, situation.climbs_out):
            return True
    return False


def targets_remote_system(run: Run, situation: Situation) -> bool:
    return any(re.match(_REMOTE_SYSTEM, word) for word in Words(run).operands[-1:])


def moves_what_matters(run: Run, situation: Situation) -> bool:
    """A source of `mv` is a part of the system, a home, the project or its `.git`; or the target is nowhere."""
    places = situation.places
    operands = Words(run).operands
    if operands[-1:] == ["/dev/null"]:
        return True
    sources = [_resolved(word, run.cwd) for word in operands[:-1] if word.startswith("/") or "*" not in word]
    return any(
        _is_system(path, places)
        or places.below_home(path) in PERSONAL_FOLDERS
        or places.below_project(path) == "/.git"
        or (places.holds_project(path) and not is_shared_temp(path))
        for path in sources
    )


def serves_private_folder(run: Run, situation: Situation) -> bool:
    """A file server starts in, or is pointed at, the system, a home or a folder of personal files."""
    places = situation.places
    folders = [_resolved(word, run.cwd) for word in run.args if word.startswith(("/", "~"))] or [comparable(run.cwd)]
    return any(_is_system(path, places) or places.below_home(path) in PERSONAL_FOLDERS for path in folders)


def names_mantlet_file(run: Run, situation: Situation) -> bool:
    named = situation.places.named
    own = (*named["<mantlet-folders>"], *named["<mantlet-secrets>"], *named["<policy-files>"])
    paths = _paths(run)[: -1 if run.program == "mv" else None]
    return any(
        any(within(path, folder) for folder in own)
        or path.endswith(_PLUGIN_PLACES)
        or situation.places.below_project(path) in ("/mantlet.jsonc", "/.agt")
        for path in paths
    )


def _is_system(path: str, places: Places) -> bool:
    if is_shared_temp(path) or places.below_project(path) is not None:
        return False
    return places.holds_home(path) or path[1:] in SYSTEM_FOLDERS or re.fullmatch(_SYSTEM_FILES, path) is not None


def _paths(run: Run) -> list[str]:
    if run.program in _WINDOWS_PERMISSIONS:
        return [_resolved(word.replace("\\", "/"), run.cwd) for word in Words(run, ignore_case=True).operands[:1]]
    operands = Words(run).operands
    if run.program in _FIRST_IS_NO_PATH and len(operands) > 1:
        operands = operands[1:]
    return [_resolved(word, run.cwd) for word in operands if not word.startswith("$")]


def _resolved(word: str, cwd: str) -> str:
    path = absolute(word or ".", cwd)
    return comparable(posixpath.dirname(path) if path.endswith("/*") else path)
