"""From a path or a plugin to the targets that it stands for: one for each package."""

import os
import re
from collections.abc import Iterable, Iterator
from pathlib import Path

from mantlet.threats.documents import parse_manifest, table, text_of
from mantlet.threats.scan.installed import SETTINGS_NAMES, Found, in_settings
from mantlet.threats.scan.model import Target

_PACKAGE_NAME = r"(?:@\w[\w.-]{0,100}/)?\w[\w.-]{0,200}"


def at_path(path: Path) -> Found:
    if path.is_file() and path.suffix in (".json", ".jsonc") and path.name != "package.json":
        yield from in_settings(path, path.parent)
        return
    if path.name != "node_modules":
        yield Target("path", path.name, path)
    for folder, inner, files in os.walk(path):
        here = Path(folder)
        inner[:] = sorted(name for name in inner if name != ".git")
        if "node_modules" in here.parts[len(path.parts) - 1 :]:
            yield from _installed_in(here, inner)
        else:
            for name in sorted(set(files).intersection(SETTINGS_NAMES)):
                # The plugins that it names are not among the paths given.
                yield from (each for each in in_settings(here / name, here) if getattr(each, "command", ""))


def _installed_in(folder: Path, names: list[str]) -> Iterator[Target]:
    if folder.name == "node_modules":
        yield from (Target("dependency", name, folder / name) for name in names if name[0] not in ".@")
    elif folder.name.startswith("@") and folder.parent.name == "node_modules":
        yield from (Target("dependency", f"{folder.name}/{name}", folder / name) for name in names)


def dependencies(packages: Iterable[Path]) -> Iterator[Target]:
    """The installed packages that these need, and those that they need."""
    folders = [str(package.resolve()) for package in packages]
    seen = set(folders)
    for folder in folders:
        manifest = parse_manifest(text_of(Path(folder, "package.json")))
        for name in table(manifest, "dependencies") | table(manifest, "optionalDependencies"):
            found = _resolve(name, folder) if re.fullmatch(_PACKAGE_NAME, name) else None
            if found and found not in seen:
                seen.add(found)
                folders.append(found)
                yield Target("dependency", name, Path(found))


# Strings, not Path objects: this runs for each of hundreds of dependencies at the start of a session.
# ruff: noqa: PTH112, PTH114, PTH118, PTH120
def _resolve(name: str, folder: str) -> str | None:
    while not os.path.isdir(candidate := os.path.join(folder, "node_modules", name)):
        if folder == (folder := os.path.dirname(folder)):
            return None
    return os.path.realpath(candidate) if os.path.islink(candidate) else candidate
