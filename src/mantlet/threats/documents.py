"""Other programs' files, read leniently: what is missing or broken is theirs to report, and counts as empty here."""

import json
import re
import tomllib
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.jsonc import Document


def text_of(path: Path) -> str:
    try:
        return read_text(path, "replace") if path.is_file() else ""
    except SettingsError, OSError:
        return ""


def parse_json(text: str) -> Any:
    try:
        return json.loads(text)
    except ValueError, RecursionError:
        return {}


def parse_manifest(text: str) -> Any:
    """Bun, which installs OpenCode's plugins, takes comments and trailing commas in a package.json."""
    try:
        return parse_json(text) or Document(text, "package.json").value
    except SettingsError:
        return {}


def parse_toml(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except ValueError, RecursionError:
        return {}


def yaml_settings(text: str) -> dict[tuple[str, ...], str]:
    """The plain values of nested YAML mappings by their path, which is all that Yarn's registry settings use."""
    settings = {}
    parents: list[tuple[int, str]] = []
    for indent, key, value in re.findall(r"""(?m)^( *)["']?([^\s"'#]+?)["']?:(?: +["']?([^\s"'#]*)|\r?$)""", text):
        parents = [parent for parent in parents if parent[0] < len(indent)] + [(len(indent), key)]
        settings[tuple(name for _, name in parents)] = value
    return settings


def table(value: Any, *keys: str) -> dict[str, Any]:
    for key in keys:
        value = value.get(key) if isinstance(value, dict) else None
    return value if isinstance(value, dict) else {}


def items(value: Any) -> list[Any]:
    return value if isinstance(value, list) else []


def upward(folder: Path, name: str) -> Iterator[Path]:
    """The files of that name in the folder and above it, nearest first."""
    return (parent / name for parent in (folder, *folder.parents) if (parent / name).is_file())
