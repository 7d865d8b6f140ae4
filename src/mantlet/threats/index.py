"""A large list on disk that answers by key in microseconds. It is built whole and replaced in one step."""

import hashlib
import os
import sqlite3
from collections.abc import Iterable
from contextlib import closing
from pathlib import Path

from mantlet.files import make_private_folder

_FORMAT = 1


class Index:
    def __init__(self, folder: Path, source: str) -> None:
        # A source's address can hold a key, so only its digest is written down.
        self.path = folder / f"{hashlib.sha256(source.encode()).hexdigest()[:24]}.v{_FORMAT}.sqlite"

    def build(self, rows: Iterable[tuple[str, str]], edition: str = "") -> int:
        """Returns the number of rows. If `rows` raises, the earlier index stays."""
        make_private_folder(self.path.parent)
        draft = self.path.with_suffix(f".{os.urandom(6).hex()}")
        try:
            draft.touch(0o600)
            with closing(sqlite3.connect(draft)) as database, database:
                database.execute("PRAGMA journal_mode = OFF")
                database.execute("CREATE TABLE edition AS SELECT ? AS name", (edition,))
                database.execute("CREATE TABLE entries (key TEXT, value TEXT)")
                count = database.executemany("INSERT INTO entries VALUES (?, ?)", rows).rowcount
                database.execute("CREATE INDEX by_key ON entries (key)")
            draft.replace(self.path)
        finally:
            draft.unlink(missing_ok=True)
        return count

    def edition(self) -> str | None:
        """What `build` was told; None while the index is missing or damaged."""
        try:
            return self._select("SELECT name FROM edition", [])[0]
        except sqlite3.Error:
            return None

    def count(self) -> int:
        return int(self._select("SELECT count(*) FROM entries", [])[0])

    def values(self, keys: Iterable[str]) -> list[str]:
        wanted = list(keys)
        return self._select(f"SELECT value FROM entries WHERE key IN ({','.join('?' * len(wanted))})", wanted)

    def _select(self, query: str, parameters: list[str]) -> list[str]:
        with closing(sqlite3.connect(f"{self.path.as_uri()}?immutable=1", uri=True)) as database:
            return [value for (value,) in database.execute(query, parameters)]
