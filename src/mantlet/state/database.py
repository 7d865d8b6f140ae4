"""The vault's SQLite file: one table of encrypted records, safe across threads and processes.

Format 1 (`PRAGMA user_version`) is the schema below. Names are keyed hashes and bodies are AES-GCM, so the file
shows only topics, counts and days.
"""

import sqlite3
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from mantlet.errors import StateError
from mantlet.files import write_private

_FORMAT = 1
_SCHEMA = f"""
PRAGMA user_version = {_FORMAT};
CREATE TABLE identity (key_check BLOB NOT NULL);
CREATE TABLE records (
    sequence INTEGER PRIMARY KEY AUTOINCREMENT,
    owner BLOB NOT NULL,
    topic TEXT NOT NULL,
    name BLOB NOT NULL,
    used_day INTEGER NOT NULL,
    body BLOB NOT NULL,
    UNIQUE (owner, topic, name)
);
CREATE INDEX records_in_order ON records (owner, topic, sequence);
CREATE INDEX records_by_use ON records (used_day);
"""
_BUSY_SECONDS = 20
# Bytes 18 and 19 of the header select write-ahead logging (sqlite.org/fileformat.html). Starting that way spares
# racing processes the switch, which does not wait for locks.
_WAL_VERSIONS = slice(18, 20)


class Database:
    def __init__(self, path: Path, key_check: bytes) -> None:
        self.path = path
        self._lock = threading.RLock()
        try:
            if not path.exists():
                write_private(path, _empty_vault(key_check), overwrite=False)
            self._connection = sqlite3.connect(
                path, timeout=_BUSY_SECONDS, isolation_level=None, check_same_thread=False
            )
        except (OSError, sqlite3.Error) as error:
            raise self._explained(error) from None
        try:
            self._check_identity(key_check)
            self.run("PRAGMA synchronous = NORMAL")
            self.run("PRAGMA secure_delete = ON")
        except StateError:
            self.close()
            raise

    def run(self, statement: str, parameters: Sequence[object] = ()) -> list[Any]:
        with self._lock:
            try:
                return self._connection.execute(statement, parameters).fetchall()
            except sqlite3.Error as error:
                raise self._explained(error) from None

    def change(self, statement: str, parameters: Sequence[object] = ()) -> int:
        """Run a statement and count the rows that it changed."""
        with self._lock:
            before = self._connection.total_changes
            self.run(statement, parameters)
            return self._connection.total_changes - before

    @contextmanager
    def transaction(self) -> Iterator[None]:
        with self._lock:
            self.run("BEGIN IMMEDIATE")
            try:
                yield
                self.run("COMMIT")
            finally:
                self._connection.rollback()

    def purge(self) -> None:
        """Empty the write-ahead log, which still holds the pages of deleted records."""
        self.run("PRAGMA wal_checkpoint(TRUNCATE)")

    def version(self) -> int:
        """Changes when another connection writes."""
        version: int = self.run("PRAGMA data_version")[0][0]
        return version

    def close(self) -> None:
        with self._lock:
            self._connection.close()

    def damaged(self, how: str) -> StateError:
        return StateError(
            f"The vault {self.path} is damaged ({how}), and Mantlet has left it as it is. Put it back from a backup, "
            "or move it and its -wal file aside to start afresh; old placeholders restore once their values are "
            "seen again."
        )

    def _check_identity(self, key_check: bytes) -> None:
        version = self.run("PRAGMA user_version")[0][0]
        if version > _FORMAT:
            raise StateError(f"The vault {self.path} is from a newer Mantlet. Upgrade Mantlet.")
        if version != _FORMAT:
            raise self.damaged("it is empty, or not a vault")
        if self.run("SELECT key_check FROM identity") != [(key_check,)]:
            raise StateError(
                f"The vault {self.path} belongs to another key. Put its key back, or move the vault aside."
            )

    def _explained(self, error: OSError | sqlite3.Error) -> StateError:
        if isinstance(error, sqlite3.ProgrammingError):
            return StateError("This Guard is closed.")
        if getattr(error, "sqlite_errorname", "").startswith(("SQLITE_CORRUPT", "SQLITE_NOTADB", "SQLITE_ERROR")):
            return self.damaged(str(error))
        cause = error.strerror if isinstance(error, OSError) else error
        return StateError(f"Cannot use the vault {self.path}: {cause}. Check the disk's free space and permissions.")


def _empty_vault(key_check: bytes) -> bytes:
    with closing(sqlite3.connect(":memory:", isolation_level=None)) as connection:
        connection.executescript(_SCHEMA)
        connection.execute("INSERT INTO identity VALUES (?)", (key_check,))
        image = bytearray(connection.serialize())
    image[_WAL_VERSIONS] = b"\2\2"
    return bytes(image)
