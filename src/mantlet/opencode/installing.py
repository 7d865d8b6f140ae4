"""Writing, finding and removing `plugins/mantlet.js`."""

import shutil
import sys
from pathlib import Path

from mantlet.errors import MantletError
from mantlet.files import read_text
from mantlet.opencode.config import global_folder, listing_files, project_folders, user_folders
from mantlet.plugin_source import FIRST_WORDS, is_own_code, plugin_text, python_of

_NAME = "mantlet.js"


def plugin_path(config_folder: Path) -> Path:
    return config_folder / "plugins" / _NAME


def install(config_folder: Path, force: bool = False) -> Path:
    """Replaces an earlier copy of the plugin, and any other file only by force."""
    path = plugin_path(config_folder)
    if not force:
        _require_own(path, "Use --force to replace it.")
    path.parent.mkdir(parents=True, exist_ok=True)
    # In one step: OpenCode runs unguarded if it loads half a file.
    draft = path.with_suffix(".draft")
    # The path is not resolved: a virtual environment is known by its link.
    draft.write_text(plugin_text(sys.executable), encoding="utf-8", newline="\n")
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
    if place.name == _NAME:
        text = read_text(place, errors="replace")
        python = python_of(text)
        if not text.startswith(FIRST_WORDS):
            return f"is not Mantlet's plugin. `{_install_command(place)} --force` replaces it."
        if not is_own_code(text):
            return f"is not this version's plugin. `{_install_command(place)}` upgrades it."
    if not (Path(python).is_file() or shutil.which("mantlet")):
        return "cannot start the engine. Put `mantlet` on PATH, or run `mantlet install`."
    return ""


def _install_command(path: Path) -> str:
    folder = path.parents[1]
    if folder == global_folder():
        return "mantlet install --global"
    return "mantlet install" if folder.name == ".opencode" else f"mantlet install --config-dir {folder}"


def _require_own(path: Path, remedy: str) -> None:
    if path.exists() and not read_text(path, errors="replace").startswith(FIRST_WORDS):
        raise MantletError(f"{path} is not a file that `mantlet install` wrote. {remedy}")
