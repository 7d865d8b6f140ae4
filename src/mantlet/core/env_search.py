"""Finding the files that an `envFiles` glob names, and finding them again as folders change."""

import os
import re
from collections import deque
from pathlib import Path

from mantlet.watch import Watch

DEEPEST = 6
MOST_FOLDERS = 2000

_TEMPLATE = r"(?i)[._-](?:example|sample|template|tmpl|tpl|dist|schema)s?(?:$|[._-])"
_NOT_THE_PROJECTS = frozenset({"node_modules", "__pycache__", "site-packages", "vendor", "target", "venv", "Library"})
_WILDCARDS = {"**/": "(?:.*/)?", "**": ".*", "*": "[^/]*", "?": "[^/]"}


class EnvSearch:
    def __init__(self, pattern: str, project: Path, watch: Watch) -> None:
        parts = Path(pattern).expanduser().parts
        plain = next((index for index, part in enumerate(parts) if re.search(r"[*?]", part)), len(parts))
        self._base = project.joinpath(*parts[:plain])
        self._glob = "/".join(parts[plain:])
        self._watch = watch
        self._depths: dict[Path, int] = {}
        self._deepest = DEEPEST if "**" in self._glob else self._glob.count("/")
        wanted = re.sub(r"\*\*/?|.", lambda found: _WILDCARDS.get(found[0]) or re.escape(found[0]), self._glob)
        self._matches = re.compile(wanted, re.IGNORECASE).fullmatch

    def start(self) -> list[Path]:
        """The files that match. One that is named outright counts even if it is missing or a template."""
        if not self._glob:
            return [self._base]
        if not self._base.is_dir():
            self._watch.add_file(self._base)
        self._depths[self._base] = 0
        return self._search(self._base)

    def after(self, changed: set[Path]) -> list[Path]:
        """The files that match in the changed folders, and in any that are new below them."""
        return [path for folder in changed & self._depths.keys() for path in self._search(folder)]

    def _search(self, top: Path) -> list[Path]:
        found = []
        folders = deque([top])
        while folders:
            folder = folders.popleft()
            self._watch.add_folder(folder)
            prefix = "".join(f"{part}/" for part in folder.parts[len(self._base.parts) :])
            try:
                with os.scandir(folder) as listing:
                    entries = list(listing)
            except OSError:
                if folder != self._base:
                    self._depths.pop(folder, None)
                continue
            for entry in entries:
                if entry.is_dir(follow_symlinks=False):
                    if self._enters(folder, entry.name):
                        folders.append(folder / entry.name)
                elif self._matches(prefix + entry.name) and not re.search(_TEMPLATE, entry.name):
                    found.append(folder / entry.name)
        return found

    def _enters(self, parent: Path, name: str) -> bool:
        depth = self._depths[parent] + 1
        hidden = name.startswith(".") and name != ".devcontainer"
        if depth > self._deepest or hidden or name in _NOT_THE_PROJECTS or len(self._depths) >= MOST_FOLDERS:
            return False
        folder = parent / name
        if folder in self._depths:
            return False
        self._depths[folder] = depth
        return True
