"""Gathering the settings and the peers' policy files from where they lie."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.detect.span import TYPES
from mantlet.home import SETTINGS_NAME, Home
from mantlet.peers.options import translated, variable_layers
from mantlet.peers.policies import Imported, load_policies
from mantlet.settings import Settings
from mantlet.settings.fields import InvalidFieldError, nearest
from mantlet.settings.layer import Layer
from mantlet.settings.resolve import Trusted, resolve

Options = Mapping[str, Any] | None


class Configuration(NamedTuple):
    settings: Settings
    origins: Mapping[str, tuple[str, ...]]
    imported: Imported
    notices: tuple[str, ...]


def settings_files(home: Home, project: Path) -> tuple[Path, Path]:
    return home.settings, project / SETTINGS_NAME


def load_configuration(
    home: Home, project: Path, options: Options, repository_options: Options, trusted: Trusted
) -> Configuration:
    users, repositorys = settings_files(home, project)
    layers = [
        Layer.from_file(users, from_repository=False),
        *([Layer.from_file(repositorys, from_repository=True)] if repositorys != users else []),
        *variable_layers(os.environ, project),
        Layer.from_environment(os.environ, project),
        Layer("options", options or {}, project),
        Layer("the project's plugin options", repository_options or {}, project, from_repository=True),
    ]
    imported = load_policies(project, trusted)
    layers = [_with_known_types(translated(layer)) for layer in layers if layer.values]
    resolved = resolve(Settings(**imported.overrides), layers, trusted)
    notices = tuple(
        f"Mantlet ignores {', '.join(keys)} in {source}: a repository may only tighten your settings. "
        "If you agree with it, run `mantlet trust`."
        for source, keys in resolved.ignored.items()
    )
    return Configuration(resolved.settings, resolved.origins, imported, notices + imported.notices)


def _with_known_types(layer: Layer) -> Layer:
    """The layer with its type names in capitals. A misspelt one would silently do nothing."""
    if "disableTypes" not in layer.values:
        return layer
    types = [name.upper() for name in layer.typed()["disableTypes"]]
    for index, name in enumerate(types):
        if name not in TYPES:
            problem = f'is not a type. The nearest is "{nearest(name, TYPES)}"'
            raise layer.error(InvalidFieldError(("disableTypes", index), problem))
    return layer._replace(values={**layer.values, "disableTypes": types})
