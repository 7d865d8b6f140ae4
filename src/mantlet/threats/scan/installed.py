"""The plugins, skills and MCP servers that OpenCode 1.x or 2.x would load in a project."""

# Names come from files of the repository. For one that is too long, os.path says "no" where pathlib raises.
# ruff: noqa: PTH110, PTH112, PTH113

import os
import re
import shlex
from collections.abc import Iterator
from os.path import exists, isdir, isfile
from pathlib import Path
from typing import Any
from urllib.parse import unquote

from mantlet.errors import SettingsError
from mantlet.findings import Finding
from mantlet.jsonc import Document
from mantlet.threats.documents import items, table
from mantlet.threats.scan.files import CODE_ENDINGS, is_code
from mantlet.threats.scan.model import Target, unchecked

Found = Iterator[Target | Finding]
"""A finding stands for what could not be checked."""

SETTINGS_NAMES = ("opencode.json", "opencode.jsonc", ".mcp.json", "mcp.json")
_CODE_FOLDERS = ("plugin", "plugins", "tool", "tools")
_PACKAGE_NAME = r"(?:@[^/@]+/)?[^/@]+"


def installed(project: Path) -> Found:
    user = _xdg("XDG_CONFIG_HOME", ".config") / "opencode"
    folders = [user, Path.home() / ".opencode", project / ".opencode", *_chosen("OPENCODE_CONFIG_DIR")]
    files = [folder / name for folder in (*folders, project) for name in SETTINGS_NAMES[:2]]
    for path in dict.fromkeys([user / "config.json", *files, *_chosen("OPENCODE_CONFIG")]):
        if path.is_file():
            yield from in_settings(path, project)
    for folder in folders:
        for path in (path for name in _CODE_FOLDERS for path in _children(folder / name)):
            if path.name != "node_modules" and (is_code(path.name) or path.is_dir()):
                yield Target("plugin", path.name, path)
    shared = [base / name for base in (Path.home(), project) for name in (".claude", ".agents")]
    for folder in (*folders, *shared, _cache()):
        yield from _skills(folder / "skills")
        yield from _skills(folder / "skill")


def in_settings(path: Path, project: Path) -> Found:
    """What an opencode.json lists, or the servers in another client's MCP settings."""
    try:
        document = Document.read(path)
    except SettingsError as error:
        yield unchecked(path, str(error))
        return
    settings = table(document.value)
    for entry in (*items(settings.get("plugin")), *items(settings.get("plugins"))):
        spec = next(iter(entry), "") if isinstance(entry, list) else table(entry).get("package", entry)
        # On 2.x, a leading minus switches a plugin off.
        if isinstance(spec, str) and spec and not spec.startswith("-"):
            yield from _plugin(spec, path.parent)
    for folder in items(table(settings, "skills").get("paths", settings.get("skills"))):
        if isinstance(folder, str) and "://" not in folder:
            yield from _skills(_local(folder, project))
    for keys in (("mcp",), ("mcp", "servers"), ("mcpServers",), ("servers",)):
        for name, server in table(settings, *keys).items():
            if words := _words(table(server)):
                line = int(document.where((*keys, name)).rpartition(" ")[2])
                yield Target("mcp", name, path, _command_line(words, table(server)), line)
                yield from _server_code(name, words, project)


def _plugin(spec: str, folder: Path) -> Found:
    if re.match(r"file:|[.~/\\]|[A-Za-z]:[/\\]", spec):
        path = _local(unquote(re.sub(r"^file:(?://(?:/(?=[A-Za-z]:))?)?", "", spec)), folder)
        yield Target("plugin", path.name, path) if exists(path) else unchecked(path, "it does not exist")
    elif copies := _cached_copies(spec, folder):
        for path in copies:
            yield Target("plugin", spec.partition("://")[0], path)
    else:
        yield unchecked(re.sub(r"//[^/]*@", "//", spec), "OpenCode has not installed it yet")


def _cached_copies(spec: str, folder: Path) -> list[Path]:
    match = re.match(_PACKAGE_NAME, spec)
    name = match[0] if match else spec
    key = f"{spec}@latest" if spec == name else spec
    # 2.x keeps numbered generations, and loads the last.
    generations = [path for path in _children(_cache() / "npm" / key) if path.name.isdecimal()]
    newest = sorted(generations, key=lambda path: int(path.name))[-1:]
    roots = [_cache() / "packages" / key, _cache() / "packages" / spec, *newest]
    for candidates in (roots, [_cache(), folder, folder / ".opencode"]):
        if copies := [path for root in candidates if isdir(path := root / "node_modules" / name)]:
            return copies
    return []


def _words(server: dict[str, Any]) -> list[str]:
    command = server.get("command") or server.get("url")
    words = [command] if isinstance(command, str) else items(command)
    return [str(word) for word in (*words, *items(server.get("args")))]


def _command_line(words: list[str], server: dict[str, Any]) -> str:
    variables = table(server, "environment") | table(server, "env")
    assignments = [f"{name}={shlex.quote(str(value))}" for name, value in variables.items()]
    return " ".join((*assignments, *words))


def _server_code(name: str, words: list[str], project: Path) -> Found:
    """The scripts that a server's command names, and its package if npx has fetched that."""
    for word in words:
        if word.endswith(CODE_ENDINGS) and isfile(path := _local(word, project)):
            yield Target("mcp", name, path)
    package = re.match(_PACKAGE_NAME, next((word for word in words[1:] if not word.startswith(("-", "."))), ""))
    if package and Path(words[0]).stem == "npx":
        for root in (project, *_children(Path.home() / ".npm" / "_npx")):
            if isdir(path := root / "node_modules" / package[0]):
                yield Target("mcp", name, path)


def _skills(folder: Path) -> Found:
    for path in _children(folder):
        if not path.name.startswith(".") and (path.is_dir() or path.suffix == ".md"):
            yield Target("skill", path.name, path)


def _children(folder: Path) -> list[Path]:
    return sorted(folder.iterdir()) if isdir(folder) else []


def _local(name: str, folder: Path) -> Path:
    return Path(os.path.normpath(folder / os.path.expanduser(name)))  # noqa: PTH111 - leaves an unknown user alone


def _chosen(variable: str) -> list[Path]:
    return [Path(value).absolute()] if (value := os.environ.get(variable)) else []


def _xdg(variable: str, default: str) -> Path:
    return Path(os.environ.get(variable) or Path.home() / default)


def _cache() -> Path:
    return _xdg("XDG_CACHE_HOME", ".cache") / "opencode"
