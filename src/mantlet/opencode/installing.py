"""Writing, finding and removing `plugins/mantlet.js`."""

import json
import re
import shutil
import sys
from pathlib import Path

from mantlet.errors import MantletError
from mantlet.files import read_text
from mantlet.opencode.config import listing_files, project_folders, user_folders

SOURCE = Path(__file__).parent / "plugin" / "mantlet.js"

_PYTHON_LINE = r'(?m)^const PYTHON = (".*");$'
_FIRST_WORDS = "// Mantlet for OpenCode"


def plugin_path(config_folder: Path) -> Path:
    return config_folder / "plugins" / SOURCE.name


def plugin_text(python: str = sys.executable) -> str:
    """The plugin, bound to a Python. The path is not resolved: a virtual environment is known by its link."""
    line = f"const PYTHON = {json.dumps(python)};"
    return re.sub(_PYTHON_LINE, lambda _: line, SOURCE.read_text(encoding="utf-8"), count=1)


def install(config_folder: Path, force: bool = False) -> Path:
    """Replaces an earlier copy of the plugin, and any other file only by force."""
    path = plugin_path(config_folder)
    if not force:
        _require_own(path, "Use --force to replace it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # In one step: OpenCode runs unguarded if it loads half a file.
    draft = path.with_suffix(".draft")
    draft.write_text(plugin_text(), encoding="utf-8", newline="\n")
    draft.replace(path)
    return path


def uninstall(config_folder: Path, force: bool = False) -> bool:
    """Says whether there was a plugin to remove."""
    path = plugin_path(config_folder)
    if not path.exists():
        return False
    if not force:
        _require_own(path, "Use --force to remove it.")
    path.unlink()
    return True


def installed(directory: Path) -> list[Path]:
    """The plugin files, and the config files that list the plugin, which OpenCode reads when it starts there."""
    folders = [*user_folders(), *project_folders(directory)]
    files = (plugin_path(folder) for folder in folders if folder.name == ".opencode" or folder in user_folders())
    return list(dict.fromkeys([*filter(Path.is_file, files), *listing_files(folders)]))


def problem_of(place: Path) -> str:
    """What is wrong with one of the places that `installed` names; empty if nothing is."""
    python = ""
    if place.name == SOURCE.name:
        text = read_text(place, errors="replace").replace("\r\n", "\n")
        line = re.search(_PYTHON_LINE, text)
        python = json.loads(line[1]) if line else ""
        if text != plugin_text(python):
            return "is not this version's plugin. `mantlet install --force` replaces it."
    if not (Path(python).is_file() or shutil.which("mantlet")):
        return "cannot start the engine. Put `mantlet` on PATH, or run `mantlet install`."
    return ""


def _require_own(path: Path, remedy: str) -> None:
    if path.exists() and not read_text(path, errors="replace").startswith(_FIRST_WORDS):
        raise MantletError(f"{path} is not a file that `mantlet install` wrote. {remedy}")
