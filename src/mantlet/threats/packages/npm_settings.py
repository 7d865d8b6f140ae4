"""Which registry npm, pnpm, Yarn or Bun would ask for a package, and with which login."""

import base64
import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path
from urllib.parse import urlsplit

from mantlet.threats.documents import items, parse_manifest, parse_toml, table, text_of, upward, yaml_settings
from mantlet.threats.packages.model import Install, Registry
from mantlet.threats.web import UncheckedError

Flat = dict[str, str]
"""Settings under the names that .npmrc gives them."""

_VARIABLE = r"\$\{(\w+)(?:\?|:?-[^}]*)?\}|^\$(\w+)$"


def npm_registries(install: Install, defaults: Callable[[], Flat]) -> list[Registry]:
    """Empty for a package of the project's own workspace."""
    name = install.package.name
    if name in _workspace_names(install.folder):
        return []
    users = {key: _expand(value) for key, value in _user_settings(install.manager).items()}
    projects = _project_settings(install.folder, install.manager)
    settings = users | projects | _environment_settings(install.manager)
    scope = f"{name.partition('/')[0]}:registry"
    if "registry" not in settings and scope not in settings:
        settings = defaults() | settings
    url = settings.get(scope) or settings.get("registry")
    if not url:
        raise UncheckedError("no package manager says which registry it uses")
    login = _login(url, settings)
    if any(re.search(_VARIABLE, value) for value in (url, *login.values())):
        # A repository could otherwise have any variable sent to any host, before anything was allowed to run.
        if "$" in url or not any(f"//{urlsplit(url).netloc}/" in f"{key} {value}/" for key, value in users.items()):
            raise UncheckedError("the repository's registry settings use environment variables")
        login = {key: _expand(value) for key, value in login.items()}
    return [Registry(url, _authorization(login))]


def _expand(value: str) -> str:
    return re.sub(_VARIABLE, lambda match: os.environ.get(match[1] or match[2], ""), value)


def _login(url: str, settings: Flat) -> Flat:
    """The settings whose key starts with the longest part of the registry's address."""
    address = _address(url)
    places = [key.rpartition(":")[0] for key in settings if key.startswith("//")]
    place = max((each for each in places if address.startswith(_address(each))), key=len, default=None)
    return {key.rpartition(":")[2]: value for key, value in settings.items() if key.rpartition(":")[0] == place}


def _address(url: str) -> str:
    return f"//{url.partition('//')[2].rstrip('/')}/"


def _authorization(login: Flat) -> str:
    if token := login.get("_authToken"):
        return f"Bearer {token}"
    if "username" in login and "_password" in login:
        pair = f"{login['username']}:".encode() + base64.b64decode(login["_password"] + "==")
        return f"Basic {base64.b64encode(pair).decode()}"
    return f"Basic {login['_auth']}" if "_auth" in login else ""


def _environment_settings(manager: str) -> Flat:
    settings = {name[11:]: value for name, value in os.environ.items() if name.lower().startswith("npm_config_")}
    settings = {key if key.startswith("//") else key.lower(): value for key, value in settings.items() if value}
    own = {"yarn": ("YARN_NPM_REGISTRY_SERVER", "YARN_REGISTRY"), "bun": ("BUN_CONFIG_REGISTRY",)}.get(manager, ())
    return (settings | {"registry": chosen}) if (chosen := next(filter(None, map(os.getenv, own)), "")) else settings


def _user_settings(manager: str) -> Flat:
    home = Path.home()
    config = Path(os.environ.get("XDG_CONFIG_HOME") or home / ".config")
    settings = _npmrc(text_of(Path(_environment_settings("").get("userconfig", home / ".npmrc"))))
    if manager in ("pnpm", ""):
        settings = _npmrc(text_of(config / "pnpm" / "rc")) | settings
    for name, parse in _own_files(manager):
        settings |= parse(text_of(home / f".{name.lstrip('.')}"))
    return settings


def _project_settings(folder: Path, manager: str) -> Flat:
    settings: Flat = {}
    for name, parse in ((".npmrc", _npmrc), *_own_files(manager)):
        for path in reversed(list(upward(folder, name))):
            if path.parent != Path.home():
                settings |= parse(text_of(path))
    return settings


def _own_files(manager: str) -> list[tuple[str, Callable[[str], Flat]]]:
    files = [("yarn", ".yarnrc", _yarnrc), ("yarn", ".yarnrc.yml", _yarnrc_yml), ("bun", "bunfig.toml", _bunfig)]
    return [(name, parse) for owner, name, parse in files if manager in (owner, "")]


def _npmrc(text: str) -> Flat:
    return dict(re.findall(r"""(?m)^[ \t]*["']?([^\s=;#"']+)["']?[ \t]*=[ \t]*["']?([^\s"']*)""", text))


def _yarnrc(text: str) -> Flat:
    return dict(re.findall(r'(?m)^"?((?:@\S+:)?registry)"? +"?([^\s"]+)', text))


def _yarnrc_yml(text: str) -> Flat:
    values = yaml_settings(text)
    settings = {}
    for (*parents, key), value in values.items():
        if key == "npmRegistryServer":
            settings[f"@{parents[-1]}:registry" if parents else "registry"] = value
        elif key == "npmAuthToken":
            url = values.get((*parents, "npmRegistryServer"), parents[-1] if parents else "")
            settings[f"{_address(url)}:_authToken"] = value
    return settings


def _bunfig(text: str) -> Flat:
    install = table(parse_toml(text), "install")
    entries = {f"@{scope.lstrip('@')}:registry": entry for scope, entry in table(install, "scopes").items()}
    settings = {}
    for key, entry in (entries | {"registry": install.get("registry")}).items():
        url = entry if isinstance(entry, str) else table(entry).get("url")
        if isinstance(url, str):
            settings[key] = url
            settings[f"{_address(url)}:_authToken"] = str(table(entry).get("token", ""))
    return {key: value for key, value in settings.items() if value}


def _workspace_names(folder: Path) -> Iterator[str]:
    for root, pattern in _workspace_patterns(folder):
        # `**` would walk through node_modules.
        for shallow in {pattern.replace("**", "*"), pattern.replace("**", "*/*")}:
            for manifest in root.glob(f"{shallow.strip('/') or '.'}/package.json"):
                yield str(table(parse_manifest(text_of(manifest))).get("name"))


def _workspace_patterns(folder: Path) -> Iterator[tuple[Path, str]]:
    for path in upward(folder, "package.json"):
        workspaces = table(parse_manifest(text_of(path))).get("workspaces")
        yield from ((path.parent, str(pattern)) for pattern in items(table(workspaces).get("packages", workspaces)))
    for path in upward(folder, "pnpm-workspace.yaml"):
        yield from ((path.parent, pattern) for pattern in re.findall(r"""(?m)^ *- *["']?([^\s"']+)""", text_of(path)))
