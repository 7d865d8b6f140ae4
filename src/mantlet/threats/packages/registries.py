"""Asking a registry when a package first appeared, and which version an install would get."""

import base64
import netrc
import re
import time
from collections.abc import Iterable
from contextlib import suppress
from datetime import datetime
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote, unquote, urlsplit
from urllib.request import url2pathname

from mantlet.threats.documents import items, parse_json, table
from mantlet.threats.packages.client import Client
from mantlet.threats.packages.model import Package, Registry
from mantlet.threats.packages.versions import best_match
from mantlet.threats.web import StatusError, UncheckedError, is_web_address

_FOUND_SECONDS = 3600
_MISSING_SECONDS = 60
_SIMPLE_FORMATS = "application/vnd.pypi.simple.v1+json, text/html;q=0.1"
_LONG_AGO = 0.0


class Release(NamedTuple):
    exists: bool
    first_published: float | None = None
    """None when the registry does not say."""
    version: str = ""


def look_up(package: Package, registries: Iterable[Registry], client: Client) -> Release:
    """The answer of the first registry that has the package. It is missing only if all of them say so."""
    failure = None
    for registry in registries:
        try:
            release = _cached(package, registry, client)
        except UncheckedError as error:
            failure = error
            continue
        if release.exists:
            return release
    if failure:
        raise failure
    return Release(exists=False)


def _cached(package: Package, registry: Registry, client: Client) -> Release:
    if not is_web_address(registry.url):
        return _in_folder(package, registry)
    key = (registry.url, registry.authorization, *package)
    if known := client.answers.get(*key):
        return Release(*known)
    try:
        release = (
            _ask_npm(package, registry, client) if package.ecosystem == "npm" else _ask_index(package, registry, client)
        )
    except StatusError as error:
        if error.status not in (404, 410):
            raise
        release = Release(exists=False)
    client.answers.put(*key, value=release, seconds=_FOUND_SECONDS if release.exists else _MISSING_SECONDS)
    return release


def _in_folder(package: Package, registry: Registry) -> Release:
    folder = Path(url2pathname(registry.url.removeprefix("file://"))).expanduser()
    if registry.listing:
        return Release(_is_listed(package, " ".join(path.name for path in folder.glob("*"))), _LONG_AGO)
    if not folder.is_dir() and package.ecosystem == "npm":
        raise UncheckedError("the registry's address is not a web address")
    return Release((folder / package.name).is_dir(), _LONG_AGO)


def _is_listed(package: Package, listing: str) -> bool:
    return re.search(rf"(?i)(?<![\w.-]){package.name.replace('-', '[-_.]')}-\d", listing) is not None


def _ask_npm(package: Package, registry: Registry, client: Client) -> Release:
    # Only the full document has the dates.
    document = table(parse_json(_get(registry, quote(package.name, safe="@"), "application/json", client)))
    if not document.keys() & {"versions", "time", "dist-tags"}:
        raise UncheckedError("the registry's answer is not a package")
    times = table(document, "time")
    if "unpublished" in times and not document.get("versions"):
        return Release(exists=False)
    tags = table(document, "dist-tags")
    version = tags.get(package.wanted or "latest") or best_match(
        package, table(document, "versions"), tags.get("latest")
    )
    return Release(True, _earliest(times.values()), str(version))


def _ask_index(package: Package, registry: Registry, client: Client) -> Release:
    if registry.listing:
        return Release(_is_listed(package, _get(registry, "", "text/html", client)))
    page = _get(registry, f"{package.name}/", _SIMPLE_FORMATS, client)
    if page.lstrip().startswith("{"):
        document = table(parse_json(page))
        if "files" not in document:
            raise UncheckedError("the index's answer is not a package")
        files = [table(file) for file in items(document["files"])]
        names = [str(file.get("filename")) for file in files if not file.get("yanked")]
        times = [file.get("upload-time") for file in files]
    else:
        names = re.findall(r">\s*([^<>\s]+)\s*</a>", page)
        times = re.findall(r'data-upload-time="([^"]+)"', page)
    versions = {
        match[1] for name in names if (match := re.search(r"-(\d[^-]*?)(?:-|\.tar|\.zip)", name[len(package.name) :]))
    }
    return Release(True, _earliest(times), best_match(package, versions))


def _get(registry: Registry, path: str, accept: str, client: Client) -> str:
    parts = urlsplit(registry.url)
    url = parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()
    headers = {"Accept": accept}
    if authorization := registry.authorization or _basic_login(registry.url):
        headers["Authorization"] = authorization
    return client.fetch(f"{url.rstrip('/')}/{path}" if path else url, headers).decode(errors="replace")


def _basic_login(url: str) -> str:
    """From the address itself, or from the entry for its host in ~/.netrc."""
    parts = urlsplit(url)
    pair = f"{unquote(parts.username)}:{unquote(parts.password or '')}" if parts.username else ""
    with suppress(OSError, netrc.NetrcParseError):
        if not pair and (entry := netrc.netrc().hosts.get(parts.hostname or "")):
            pair = f"{entry[0]}:{entry[2]}"
    return pair and f"Basic {base64.b64encode(pair.encode()).decode()}"


def _earliest(dates: Iterable[object]) -> float | None:
    moments = []
    for date in dates:
        with suppress(ValueError):
            moments.append(min(datetime.fromisoformat(str(date)).timestamp(), time.time()))
    return min(moments, default=None)
