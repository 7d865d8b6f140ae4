"""OpenCode's config folders, and the options that its config files give to Mantlet's plugin."""

import os
import re
from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.files import project_root, read_text
from mantlet.json_walk import map_strings
from mantlet.jsonc import Document

Options = dict[str, Any]

_FILES = ("opencode.json", "opencode.jsonc")
_OWN_PLUGIN = r"(?i)(?:^|[/\\:])(?:opencode-mantlet(?:[@/\\].*)?|mantlet\.js|mantlet[/\\]opencode[/\\]plugin[/\\]?)$"


class PluginOptions(NamedTuple):
    user: Options
    repository: Options
    """These only tighten until `mantlet trust`."""


def global_folder() -> Path:
    return Path(os.environ.get("XDG_CONFIG_HOME") or Path.home() / ".config") / "opencode"


def user_folders() -> list[Path]:
    """The config folders that no repository supplies."""
    custom = os.environ.get("OPENCODE_CONFIG_DIR")
    return [global_folder(), *([Path(custom).absolute()] if custom else [])]


def project_folders(directory: Path) -> list[Path]:
    """Where a repository keeps config for an OpenCode started in `directory`. Later folders win."""
    root, directory = project_root(directory), directory.resolve()
    inside = [folder for folder in (*reversed(directory.parents), directory) if folder.is_relative_to(root)]
    return [*inside, *(folder / ".opencode" for folder in inside)]


def plugin_options(project: Path) -> PluginOptions:
    """The options that OpenCode would pass to the plugin in this project."""
    return PluginOptions(_merged(_entries(_user_files())), _merged(_entries(_files(project_folders(project)))))


def listing_files(folders: Iterable[Path]) -> list[Path]:
    """The config files in these folders that list Mantlet's plugin."""
    return [path for path in _files(folders) if list(_entries([path]))]


def sort_options(loads: Iterable[Mapping[str, Any]]) -> PluginOptions:
    """Sort the options that OpenCode really passed. It does not say where it read them, so the user's are looked up."""
    given = [load for load in loads if load["options"]]
    if not given:
        return PluginOptions({}, {})
    # OpenCode drops the user's entry when the repository lists the same plugin, which must not drop their options.
    user = list(_entries(_user_files()))
    repository = []
    for load in given:
        if _is_users_file(load.get("caller") or "") or load["options"] in user:
            user.append(load["options"])
        else:
            repository.append(load["options"])
    return PluginOptions(_merged(user), _merged(repository))


def _files(folders: Iterable[Path]) -> list[Path]:
    return [folder / name for folder in folders for name in _FILES]


def _user_files() -> list[Path]:
    custom = os.environ.get("OPENCODE_CONFIG")
    return [*_files(user_folders()), *([Path(custom).absolute()] if custom else [])]


def _entries(files: Iterable[Path]) -> Iterator[Options]:
    for path in files:
        config = Document.read(path).value if path.is_file() else None
        if not isinstance(config, dict):
            continue
        for listed in (config.get("plugin"), config.get("plugins")):
            for entry in listed if isinstance(listed, list) else ():
                name, options = _name_and_options(entry)
                if re.search(_OWN_PLUGIN, str(name)):
                    yield _expanded(options, path.parent) if isinstance(options, dict) else {}


def _name_and_options(entry: object) -> tuple[object, object]:
    """An entry is a name, `[name, options]` or, on 2.x, `{"package": name, "options": options}`."""
    if isinstance(entry, dict):
        return entry.get("package"), entry.get("options")
    if isinstance(entry, list) and entry:
        return entry[0], entry[-1]
    return entry, None


def _expanded(options: Options, folder: Path) -> Options:
    """With `{env:NAME}` and `{file:path}` filled in, as OpenCode does."""

    def fill(reference: re.Match[str]) -> str:
        if reference[1] == "env":
            return os.environ.get(reference[2], "")
        return read_text(folder / Path(reference[2]).expanduser()).strip()

    expanded: Options = map_strings(options, lambda text: re.sub(r"\{(env|file):([^}]+)\}", fill, text))
    return expanded


def _is_users_file(stack_line: str) -> bool:
    """Whether a line of a JavaScript stack trace lies in one of the user's own plugin folders."""
    place = re.search(r"(?:\(|^\s*at )(?:file://)?([^()]+?)(?:\?[^/]*)?(?::\d+)+\)?$", stack_line)
    file = Path(place[1]).resolve() if place else Path()
    return any(file.is_relative_to(folder.resolve()) for folder in user_folders())


def _merged(layers: Iterable[Options]) -> Options:
    return {key: value for layer in layers for key, value in layer.items()}
