"""Scans targets one by one, reading only those that have changed."""

import hashlib
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

from mantlet.cache import RULES_FOLDER
from mantlet.errors import LimitError
from mantlet.files import stamp
from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.threats.documents import parse_manifest, table
from mantlet.threats.memory import Memory, digest
from mantlet.threats.scan import rules
from mantlet.threats.scan.files import list_files, read_file
from mantlet.threats.scan.model import Mark, Target, unchecked
lazy from mantlet.threats.scan.contents import marks_in_command, marks_in_files

if TYPE_CHECKING:
    from mantlet.threats.feeds import Feeds

_UNREADABLE = "scan.unchecked"
_ACCEPTED = "accepted"


class _Content(NamedTuple):
    digest: str
    version: str
    marks: list[Mark]


class Scanner:
    def __init__(self, home: Home, feeds: Feeds | None, thorough: bool) -> None:
        """Unless `thorough`, a dependency is read again only after it was installed again."""
        self._feeds = feeds
        self._thorough = thorough
        sources = [*rules.sources(), *sorted((RULES_FOLDER / "injection").glob("*.toml"))]
        edition = digest([*map(stamp, sources), feeds and feeds.editions()])
        self._results = Memory(home.cache / "scan.v1", edition)
        self._versions = versions_seen(home)
        self.acceptances: list[tuple[str, str]] = []

    def findings(self, target: Target) -> list[Finding]:
        try:
            content = self._of_command(target) if target.command else self._of_files(target)
        except (OSError, LimitError) as error:
            return [unchecked(target.path, _why(error))]
        marks = []
        for mark in content.marks + self._changes(target, content):
            key = digest([content.digest, mark.rule, mark.file])
            if self._versions.get(key) != _ACCEPTED:
                marks.append(mark)
                self.acceptances += [] if mark.rule == _UNREADABLE else [(key, _ACCEPTED)]
        return [
            unchecked(target.path / mark.file, mark.reason)
            if mark.rule == _UNREADABLE
            else Finding(mark.rule, mark.reason, subject=str(target.path / mark.file), line=target.line or mark.line)
            for mark in marks
        ]

    def save(self) -> None:
        self._results.save()
        self._versions.save()

    def _of_command(self, target: Target) -> _Content:
        content_id = digest([target.name, target.command])
        if self._results.get(content_id) is None:
            self._results.put(content_id, marks_in_command(target.command, self._feeds))
        marks = (Mark(*mark) for mark in self._results.get(content_id))
        prefix = f"MCP server {target.name[:60]!r}: "
        return _Content(content_id, "", [mark._replace(reason=prefix + mark.reason) for mark in marks])

    def _of_files(self, target: Target) -> _Content:
        key = f"{target.kind} {target.path}"
        installation = digest([stamp(target.path), stamp(f"{target.path}/package.json")])
        known = self._results.get(key)
        is_settled = known and known[0] == installation and target.kind == "dependency" and not self._thorough
        if is_settled and (content := self._recalled(*known[2:])):
            return content
        paths = list_files(target.path, target.kind == "skill")
        stamps = digest([(name, stamp(path)) for name, path in paths.items()])
        content = self._recalled(*known[2:]) if known and known[1] == stamps else None
        content = content or self._judged(target.path, paths)
        self._results.put(key, [installation, stamps, content.digest, content.version])
        return content

    def _recalled(self, content_id: str, version: str) -> _Content | None:
        marks = self._results.get(content_id)
        return None if marks is None else _Content(content_id, version, [Mark(*mark) for mark in marks])

    def _judged(self, root: Path, paths: dict[str, str]) -> _Content:
        files, problems = {}, []
        for name, path in paths.items():
            try:
                files[name] = read_file(path)
            except (OSError, LimitError) as error:
                problems.append(Mark(_UNREADABLE, _why(error), name, 0))
        hashes = [(name or root.suffix, hashlib.sha256(data).digest()) for name, data in files.items()]
        content_id = digest([hashes, problems])
        manifest = table(parse_manifest(files.get("package.json", b"").decode(errors="replace")))
        version = f"{manifest.get('name')}@{manifest['version']}"[:300] if "version" in manifest else ""
        if content := self._recalled(content_id, version):
            return content
        marks = marks_in_files(files, root.name, self._feeds) + problems
        self._results.put(content_id, marks)
        return _Content(content_id, version, marks)

    def _changes(self, target: Target, content: _Content) -> list[Mark]:
        if not content.version:
            return []
        key = digest([str(target.path), content.version])
        if self._versions.get(key) is None:
            self._versions.put(key, content.digest)
        # A package that is its own repository is being worked on.
        if self._versions.get(key) == content.digest or (target.path / ".git").exists():
            return []
        return [Mark("scan.changed", rules.load().rules["scan.changed"].reason, "package.json", 0)]


def versions_seen(home: Home) -> Memory:
    """The first content of each version, and the findings that a person accepted. This is state, and no cache."""
    return Memory(home.state / "scanned.v1")


def _why(error: OSError | LimitError) -> str:
    return str(error.strerror if isinstance(error, OSError) else error)
