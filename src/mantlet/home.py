"""Where Mantlet keeps its files: the platform's usual folders, or all under MANTLET_HOME."""

import os
import sys
from pathlib import Path
from typing import NamedTuple

SETTINGS_NAME = "mantlet.jsonc"


class Home(NamedTuple):
    config: Path
    state: Path
    cache: Path

    @classmethod
    def locate(cls) -> Home:
        if root := os.environ.get("MANTLET_HOME"):
            folder = Path(root).expanduser().absolute()
            home = cls(folder, folder, folder / "cache")
        else:
            home = cls(*_platform_folders())
        if cache := os.environ.get("MANTLET_CACHE_DIR"):
            return home._replace(cache=Path(cache).expanduser().absolute())
        return home

    @property
    def settings(self) -> Path:
        return self.config / SETTINGS_NAME

    @property
    def key(self) -> Path:
        return self.state / "key"

    @property
    def vault(self) -> Path:
        return self.state / "vault.sqlite"

    @property
    def audit(self) -> Path:
        return self.state / "audit"

    @property
    def heads(self) -> Path:
        """Where each audit log ends, kept apart from the logs."""
        return self.state / "heads"


def _platform_folders() -> tuple[Path, Path, Path]:
    def folder(variable: str, default: str) -> Path:
        return Path(os.environ.get(variable) or Path.home() / default) / "mantlet"

    if sys.platform == "win32":
        local = folder("LOCALAPPDATA", "AppData/Local")
        return folder("APPDATA", "AppData/Roaming"), local, local / "cache"
    # macOS too: command-line tools there, OpenCode among them, use the XDG folders.
    return (
        folder("XDG_CONFIG_HOME", ".config"),
        folder("XDG_DATA_HOME", ".local/share"),
        folder("XDG_CACHE_HOME", ".cache"),
    )
