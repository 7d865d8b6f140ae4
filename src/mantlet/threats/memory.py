"""What earlier scans and lookups leave behind."""

import hashlib
import json
import zlib
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import Any

from mantlet.files import write_private
from mantlet.threats.documents import parse_json, table, text_of

_KEPT_ENTRIES = 10_000


class Memory:
    """A table in a file. A file that is missing, damaged or of another edition counts as empty."""

    def __init__(self, path: Path, edition: str = "") -> None:
        self._path = path
        self._edition = edition
        self._entries = self._read()
        self._new: dict[str, Any] = {}

    def get(self, key: str) -> Any:
        return self._new.get(key, self._entries.get(key))

    def put(self, key: str, value: object) -> None:
        if self.get(key) != value:
            self._new[key] = value

    def save(self) -> None:
        new, self._new = self._new, {}
        if not new:
            return
        # Read again, to keep what another process has added meanwhile.
        kept = [entry for entry in self._read().items() if entry[0] not in new]
        self._entries = dict([*kept, *new.items()][-_KEPT_ENTRIES:])
        body = json.dumps(self._entries)
        with suppress(OSError):  # Without the file, work is only repeated.
            write_private(self._path, f"{self._checksum(body)}\n{body}".encode())

    def _read(self) -> dict[str, Any]:
        checksum, _, body = text_of(self._path).partition("\n")
        return table(parse_json(body)) if checksum == self._checksum(body) else {}

    def _checksum(self, body: str) -> str:
        return f"{self._edition}:{zlib.crc32(body.encode()):08x}"


def digest(parts: Iterable[object]) -> str:
    return hashlib.sha256(ascii(list(parts)).encode()).hexdigest()[:32]
