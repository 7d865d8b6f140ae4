"""OSV's reports of malicious packages, from its API or from a downloaded export."""

import json
import sqlite3
import threading
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from mantlet.files import stamp
from mantlet.home import Home
from mantlet.threats.documents import items, parse_json, table
from mantlet.threats.index import Index
from mantlet.threats.packages.client import Client
from mantlet.threats.packages.model import Ecosystem, Package, python_package
from mantlet.threats.packages.versions import parse_version
from mantlet.threats.web import UncheckedError

_ANSWER_SECONDS = 900
_EMBEDDED_MALICIOUS_CODE = "CWE-506"


class OsvApi:
    def __init__(self, url: str) -> None:
        self._url = f"{url.rstrip('/').removesuffix('/query').removesuffix('/v1')}/v1/query"

    def report(self, package: Package, version: str, client: Client) -> str:
        """The id of a report that covers the version, or all versions if none is given. Empty if there is none."""
        key = (self._url, package.ecosystem, package.name, version)
        known: str | None = client.answers.get(*key)
        if known is None:
            reports = filter(_is_malicious, self._records(package, version, client))
            # Given a version, the server has matched it already.
            known = next((str(each["id"]) for each in reports if version or _covers(each, package, "")), "")
            client.answers.put(*key, value=known, seconds=_ANSWER_SECONDS)
        return known

    def _records(self, package: Package, version: str, client: Client) -> Iterator[dict[str, Any]]:
        query: dict[str, Any] = {"package": {"ecosystem": package.ecosystem, "name": package.name}}
        if version:
            query["version"] = version
        while True:
            answer = client.fetch(self._url, {"Content-Type": "application/json"}, json.dumps(query).encode())
            page = json.loads(answer)
            if not isinstance(page, dict):
                raise UncheckedError("OSV's answer cannot be read")
            yield from map(table, items(page.get("vulns")))
            if not page.get("next_page_token"):
                return
            query["page_token"] = page["next_page_token"]


class OsvExport:
    """An `all.zip`, or a folder of such files or of records. It is indexed once, and again when it changes."""

    def __init__(self, path: Path, home: Home) -> None:
        self._path = path
        self._index = Index(home.cache / "osv", str(path))
        self._building = threading.Lock()

    def report(self, package: Package, version: str, client: Client) -> str:
        client.once("osv", self._prepare)
        records = map(json.loads, self._index.values([f"{package.ecosystem}/{package.name}"]))
        return next((str(record["id"]) for record in records if _covers(record, package, version)), "")

    def update(self) -> int:
        """Index the export, and return the number of malicious packages in it."""
        try:
            return self._index.build(self._rows(), self._edition())
        except (OSError, zipfile.BadZipFile, sqlite3.Error) as error:
            raise UncheckedError(f"the OSV export cannot be read ({error})") from None

    def _prepare(self) -> None:
        # A large export outlasts the review that starts this; later reviews find it done.
        if not self._building.acquire(blocking=False):
            raise UncheckedError("the OSV export is still being indexed")
        try:
            if self._index.edition() != self._edition():
                self.update()
        finally:
            self._building.release()

    def _edition(self) -> str:
        return repr([stamp(path) for path in (self._path, *self._path.glob("*.zip"), *self._path.glob("*/all.zip"))])

    def _rows(self) -> Iterator[tuple[str, str]]:
        for data in self._files():
            record = table(parse_json(data.decode(errors="replace")))
            for affected in items(record.get("affected")) if _is_malicious(record) else ():
                yield _key(affected), json.dumps({"id": record["id"], "affected": [affected]})

    def _files(self) -> Iterator[bytes]:
        for path in sorted(self._path.rglob("*")) if self._path.is_dir() else [self._path]:
            if path.suffix == ".json":
                yield path.read_bytes()
            elif path.suffix == ".zip" or path == self._path:
                with zipfile.ZipFile(path) as archive:
                    yield from map(archive.read, archive.namelist())


def _is_malicious(record: dict[str, Any]) -> bool:
    if "id" not in record or record.get("withdrawn"):
        return False
    weaknesses = items(table(record, "database_specific").get("cwe_ids"))
    names = (record["id"], *items(record.get("aliases")))
    return _EMBEDDED_MALICIOUS_CODE in weaknesses or any(str(name).startswith("MAL-") for name in names)


def _key(affected: Any) -> str:
    ecosystem, name = (str(table(affected, "package").get(field)) for field in ("ecosystem", "name"))
    package = python_package(name) if ecosystem == "PyPI" else None
    return f"{ecosystem}/{package.name if package else name}"


def _covers(record: dict[str, Any], package: Package, version: str) -> bool:
    """Hijacked releases of honest packages are reported too, so a name alone says nothing."""
    installed = parse_version(package.ecosystem, version)
    for affected in map(table, items(record.get("affected"))):
        if _key(affected) != f"{package.ecosystem}/{package.name}":
            continue
        listed = (parse_version(package.ecosystem, str(each)) for each in items(affected.get("versions")))
        if installed and installed in listed:
            return True
        ranges = [each for each in map(table, items(affected.get("ranges"))) if each.get("type") != "GIT"]
        if any(_in_range(items(each.get("events")), package.ecosystem, installed) for each in ranges):
            return True
    return False


def _in_range(events: list[Any], ecosystem: Ecosystem, installed: Any) -> bool:
    if installed is None or events == [{"introduced": "0"}]:
        return events == [{"introduced": "0"}]
    bounds = [(parse_version(ecosystem, str(text)), kind) for event in events for kind, text in table(event).items()]
    inside = False
    for bound, kind in sorted(each for each in bounds if each[0]):
        if bound < installed or (bound == installed and kind != "last_affected"):
            inside = kind == "introduced"
    return inside
