"""What earlier scans leave behind: results by content, and the content that each version had."""

import json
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
        if not self._new:
            return
        # Read again, to keep what another process has added meanwhile.
        kept = [entry for entry in self._read().items() if entry[0] not in self._new]
        entries = dict([*kept, *self._new.items()][-_KEPT_ENTRIES:])
        with suppress(OSError):  # The scan's result stands without it.
            write_private(self._path, json.dumps({self._edition: entries}).encode())

    def _read(self) -> dict[str, Any]:
        return table(parse_json(text_of(self._path)), self._edition)
