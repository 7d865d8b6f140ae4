"""The folders that give a path its meaning: the home, the project, temporary folders and Mantlet's own."""

import os
import re
from collections.abc import Iterable
from pathlib import Path

from mantlet.home import Home
from mantlet.policy.disposable import is_generated

_ANY_HOME = r"(?:/home/[^/]+|(?:[a-z]:|/mnt/[a-z]|/[a-z])?/users/[^/]+|/root|/var/root)(?=/|$)"
PERSONAL_FOLDERS = ("/.ssh", "/.gnupg", "/.aws", "/.config", "/documents", "/desktop", "/pictures", "/library")
"""Below a home."""

_HOLDS_HOMES = ("/home", "/users", "c:", "c:/users")
_TEMPORARY = ("/tmp", "/var/tmp", "/var/folders", "/dev/shm", "c:/windows/temp", "c:/temp", "c:/tmp")
_TEMPORARY_IN_HOME = "/appdata/local/temp"


def comparable(path: str) -> str:
    """In lower case, since macOS and Windows ignore it, and without macOS's second name for /etc, /tmp and /var."""
    path = path.lower().rstrip("/")
    return path[len("/private") :] if path.startswith(("/private/etc", "/private/tmp", "/private/var")) else path


def within(path: str, folder: str) -> bool:
    return path.startswith(folder) and path[len(folder) : len(folder) + 1] in ("", "/")


def _spellings(*paths: str | Path) -> tuple[str, ...]:
    both = (spelling for path in paths for spelling in (Path(path).absolute(), Path(path).resolve()))
    return tuple(dict.fromkeys(comparable(spelling.as_posix()) for spelling in both))


class Places:
    """Every method takes a `comparable` path."""

    def __init__(self, project: Path, home: Home, audit_path: str | None, policy_files: Iterable[str | Path]) -> None:
        self.homes = _spellings(Path.home())
        self.projects = _spellings(project)
        named_temporary = filter(None, map(os.environ.get, ("TMPDIR", "TEMP", "TMP")))
        self._temporary = _TEMPORARY + _spellings(*named_temporary)
        self._any_home = re.compile(_ANY_HOME)
        self.named = {
            "<project>": self.projects,
            "<mantlet-secrets>": _spellings(home.key, *(f"{home.vault}{end}" for end in ("", "-wal", "-shm"))),
            "<mantlet-state>": self._own_folders(home.state),
            "<mantlet-cache>": self._own_folders(home.cache),
            "<mantlet-folders>": self._own_folders(home.config, home.state, audit_path or home.audit),
            "<mantlet-package>": _spellings(Path(__file__).parent.parent),
            "<policy-files>": _spellings(home.settings, *policy_files),
            "<opencode-config>": _spellings(*_opencode_folders()),
        }
        """What a path in a rule may start with, besides `~`."""

    def _own_folders(self, *folders: str | Path) -> tuple[str, ...]:
        """A folder that also holds the project or the home is not Mantlet's alone."""
        return tuple(path for path in _spellings(*folders) if not (self.holds_project(path) or self.holds_home(path)))

    def below_home(self, path: str) -> str | None:
        """The rest of a path in this user's home or another's: empty for the home itself, None outside."""
        for home in self.homes:
            if home and within(path, home):
                return path[len(home) :]
        other = self._any_home.match(path)
        return path[other.end() :] if other else None

    def below_project(self, path: str) -> str | None:
        """A project that is the home, or holds it, does not make the home's files the project's."""
        for project in self.projects:
            if within(path, project) and not any(within(home, project) and within(path, home) for home in self.homes):
                return path[len(project) :]
        return None

    def holds_home(self, path: str) -> bool:
        return any(within(home, path) for home in self.homes) or self.below_home(path) == "" or path in _HOLDS_HOMES

    def holds_project(self, path: str) -> bool:
        return any(within(project, path) for project in self.projects)

    def is_foreign(self, path: str, climbed: bool = False) -> bool:
        """Outside the project, and neither temporary nor made by a tool."""
        if self.below_project(path) is not None or (self.is_temporary(path) and not climbed):
            return False
        # The folders that it shares with the project say nothing about it, whatever they are called.
        shared = {name for project in self.projects for name in project.split("/")}
        return not is_generated("/".join(name for name in path.split("/") if name not in shared))

    def is_temporary(self, path: str) -> bool:
        """The home and the project are never temporary, wherever they lie."""
        if self.holds_project(path) or self.holds_home(path) or self.below_project(path) is not None:
            return False
        below_home = self.below_home(path)
        if below_home is None:
            return any(within(path, folder) for folder in self._temporary)
        inside_home = (folder for folder in self._temporary if self.below_home(folder))
        return within(below_home, _TEMPORARY_IN_HOME) or any(within(path, folder) for folder in inside_home)


def _opencode_folders() -> list[Path]:
    folders = [Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"]
    if custom := os.environ.get("OPENCODE_CONFIG_DIR"):
        folders.append(Path(custom))
    return folders
