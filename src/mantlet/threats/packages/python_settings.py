"""Which indexes pip, uv or Poetry would ask for a package."""

import configparser
import os
import sys
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.threats.documents import items, parse_toml, table, text_of, upward
from mantlet.threats.packages.manifests import local_python_names
from mantlet.threats.packages.model import Install, Registry
from mantlet.threats.web import UncheckedError


class _Indexes(NamedTuple):
    main: str
    """Empty for the manager's default."""
    extra: list[str]
    listings: list[str]
    no_index: bool = False


def python_registries(install: Install, defaults: Callable[[], dict[str, str]]) -> list[Registry]:
    """Empty for a package that the project takes from somewhere else."""
    manifests = [parse_toml(text_of(path)) for path in upward(install.folder, "pyproject.toml")]
    if install.package.name in {
        *_workspace_names(install.folder),
        *(n for m in manifests for n in local_python_names(m)),
    }:
        return []
    manager = install.manager or _manager_of(install.folder, manifests)
    if manager == "uv":
        indexes = _uv_indexes(install.folder, manifests)
    elif manager == "poetry":
        indexes = _poetry_indexes(manifests)
    else:
        indexes = _pip_indexes()
    if indexes.no_index:
        return []
    main = indexes.main or defaults().get("index-url")
    if not main:
        raise UncheckedError("no package manager says which index it uses")
    # Private indexes come first, so that a private name is not shown to a public one.
    return [*(Registry(url, listing=True) for url in indexes.listings), *map(Registry, (*indexes.extra, main))]


def _manager_of(folder: Path, manifests: list[dict[str, Any]]) -> str:
    for manager in ("uv", "poetry"):
        files = [*upward(folder, f"{manager}.lock"), *upward(folder, f"{manager}.toml")]
        if files or any(table(manifest, "tool", manager) for manifest in manifests):
            return manager
    return "pip"


def _workspace_names(folder: Path) -> Iterator[str]:
    for root in upward(folder, "pyproject.toml"):
        for pattern in items(table(parse_toml(text_of(root)), "tool", "uv", "workspace").get("members")):
            for manifest in root.parent.glob(f"{str(pattern).replace('**', '*').strip('/') or '.'}/pyproject.toml"):
                yield from local_python_names(parse_toml(text_of(manifest)))


def _config_folders() -> list[Path]:
    """From the machine's to the user's."""
    if sys.platform == "win32":
        return [Path(os.environ[name]) for name in ("PROGRAMDATA", "APPDATA") if name in os.environ]
    shared = [*os.environ.get("XDG_CONFIG_DIRS", "/etc/xdg").split(os.pathsep), "/etc", "/Library/Application Support"]
    user = os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config"
    return [*map(Path, shared), Path.home() / "Library/Application Support", Path(user)]


def _pip_files() -> list[Path]:
    chosen = os.environ.get("PIP_CONFIG_FILE")
    if chosen == os.devnull:
        return []
    *shared, user = (folder / "pip" for folder in _config_folders())
    folders = [*shared, Path("/etc"), Path.home() / ".pip", user, Path(os.environ.get("VIRTUAL_ENV", sys.base_prefix))]
    name = "pip.ini" if sys.platform == "win32" else "pip.conf"
    return [folder / name for folder in folders] + ([Path(chosen)] if chosen else [])


def _pip_indexes() -> _Indexes:
    parser = configparser.RawConfigParser(strict=False)
    for path in _pip_files():
        with suppress(configparser.Error):
            parser.read_string(text_of(path))
    pairs = [pair for section in ("global", "install") if section in parser for pair in parser.items(section)]
    pairs += [(name[4:], value) for name, value in os.environ.items() if name.startswith("PIP_") and value]
    settings = {name.lower().replace("_", "-"): value for name, value in pairs}
    return _Indexes(
        settings.get("index-url", ""),
        settings.get("extra-index-url", "").split(),
        settings.get("find-links", "").split(),
        settings.get("no-index", "").lower() in ("1", "true", "yes", "on"),
    )


def _uv_indexes(folder: Path, manifests: list[dict[str, Any]]) -> _Indexes:
    layers = [parse_toml(text_of(path)) for path in upward(folder, "uv.toml")]
    layers += [table(manifest, "tool", "uv") for manifest in manifests]
    layers += [parse_toml(text_of(config / "uv" / "uv.toml")) for config in reversed(_config_folders())]
    layers += [table(layer, "pip") for layer in layers]
    named = [table(index) for layer in layers for index in items(layer.get("index"))]
    mains = [*_uv_variables("UV_DEFAULT_INDEX", "UV_INDEX_URL")]
    mains += [index.get("url", "") for index in named if index.get("default")]
    mains += [layer["index-url"] for layer in layers if "index-url" in layer]
    extra = [*_uv_variables("UV_INDEX", "UV_EXTRA_INDEX_URL")]
    extra += [index.get("url", "") for index in named if not index.get("default") and not index.get("explicit")]
    extra += [url for layer in layers for url in items(layer.get("extra-index-url"))]
    listings = [*_uv_variables("UV_FIND_LINKS"), *(url for layer in layers for url in items(layer.get("find-links")))]
    no_index = any(layer.get("no-index") for layer in layers)
    return _Indexes(str(mains[0]) if mains else "", list(map(str, extra)), list(map(str, listings)), no_index)


def _uv_variables(*names: str) -> Iterator[str]:
    for name in names:
        for entry in os.environ.get(name, "").split():
            label, _, url = entry.partition("=")
            yield entry if "/" in label else url


def _poetry_indexes(manifests: list[dict[str, Any]]) -> _Indexes:
    sources = [table(source) for each in manifests[:1] for source in items(table(each, "tool", "poetry").get("source"))]
    # A source without an address is Poetry's default, and any primary source takes the default's place.
    primary = [
        str(each.get("url", "")) for each in sources if each.get("priority", "primary") in ("primary", "default")
    ]
    main = "" if "" in primary or not primary else primary[-1]
    others = [str(each.get("url", "")) for each in sources if each.get("priority") != "explicit"]
    return _Indexes(main, [url for url in others if url and url != main], [])
