"""Encrypted records, by owner (a project, or the user) and topic."""

import json
import os
import time
from collections.abc import Iterator
from functools import cached_property
from typing import Any

lazy from cryptography.exceptions import InvalidTag
lazy from cryptography.hazmat.primitives.ciphers.aead import AESGCM

from mantlet.home import Home
from mantlet.state.database import Database
from mantlet.state.key import Key, keyed_digest

USER = ""
"""The owner of what belongs to no project. Retention leaves these records alone."""

_NONCE_BYTES = 12
_IN_SHELF = "owner = ? AND topic = ?"


def today() -> int:
    return int(time.time() // 86400)


class Store:
    def __init__(self, home: Home, key: Key) -> None:
        self._key = key
        self._naming_key = key.derive("vault names")
        self.database = Database(home.vault, key.derive("vault check"))

    def shelf(self, owner: str, topic: str) -> Shelf:
        return Shelf(self, self.hashed(owner), topic)

    def forget(self, owner: str) -> None:
        self.database.run("DELETE FROM records WHERE owner = ?", (self.hashed(owner),))

    def expire(self, owner: str, days: int) -> int:
        """Delete an owner's records that were not used for so many days, and count them."""
        condition = "FROM records INDEXED BY records_by_use WHERE used_day < ? AND owner = ?"
        parameters = (today() - days, self.hashed(owner))
        # Looking first spares the usual start a write lock.
        if not self.database.run(f"SELECT 1 {condition} LIMIT 1", parameters):
            return 0
        return self.database.change(f"DELETE {condition}", parameters)

    def hashed(self, name: str) -> bytes:
        return keyed_digest(self._naming_key, name)[:16]

    def seal(self, data: bytes, place: bytes) -> bytes:
        nonce = os.urandom(_NONCE_BYTES)
        return nonce + self._cipher.encrypt(nonce, data, place)

    def unseal(self, body: bytes, place: bytes) -> bytes:
        try:
            return self._cipher.decrypt(body[:_NONCE_BYTES], body[_NONCE_BYTES:], place)
        except InvalidTag, ValueError, TypeError:
            raise self.database.damaged("a record does not decrypt") from None

    @cached_property
    def _cipher(self) -> AESGCM:
        return AESGCM(self._key.derive("vault cipher"))


class Shelf:
    """One owner's records on one topic: JSON values by name. Reading a record counts as using it."""

    def __init__(self, store: Store, owner: bytes, topic: str) -> None:
        self._store = store
        self._database = store.database
        self._where = (owner, topic)
        self._place = owner + topic.encode()

    def get(self, name: str) -> Any:
        data = self.get_bytes(name)
        return None if data is None else json.loads(data)

    def get_bytes(self, name: str) -> bytes | None:
        hashed = self._store.hashed(name)
        query = f"SELECT sequence, used_day, body FROM records WHERE {_IN_SHELF} AND name = ?"
        for sequence, used_day, body in self._database.run(query, (*self._where, hashed)):
            if used_day != today():
                self._database.run("UPDATE records SET used_day = ? WHERE sequence = ?", (today(), sequence))
            return self._store.unseal(body, self._place + hashed)
        return None

    def put(self, name: str, value: object = True) -> None:
        self.put_bytes(name, _encoded(value))

    def put_bytes(self, name: str, data: bytes) -> None:
        self._insert("REPLACE", name, data)

    def add(self, name: str, value: object = True) -> bool:
        """Store a record unless there is one already, and say whether it is new."""
        return self.get_bytes(name) is None and self._insert("IGNORE", name, _encoded(value))

    def remove(self, name: str) -> bool:
        """Of several processes that remove one record, exactly one gets True."""
        parameters = (*self._where, self._store.hashed(name))
        return self._database.change(f"DELETE FROM records WHERE {_IN_SHELF} AND name = ?", parameters) > 0

    def expire(self, days: int) -> None:
        self._database.run(f"DELETE FROM records WHERE {_IN_SHELF} AND used_day < ?", (*self._where, today() - days))

    def clear(self) -> None:
        self._database.run(f"DELETE FROM records WHERE {_IN_SHELF}", self._where)

    def since(self, sequence: int) -> Iterator[tuple[int, Any]]:
        """The records written after that point, each with its own point."""
        query = f"SELECT sequence, name, body FROM records WHERE {_IN_SHELF} AND sequence > ? ORDER BY sequence"
        for later, hashed, body in self._database.run(query, (*self._where, sequence)):
            yield later, json.loads(self._store.unseal(body, self._place + hashed))

    def values(self) -> list[Any]:
        return [value for _, value in self.since(0)]

    def _insert(self, on_conflict: str, name: str, data: bytes) -> bool:
        hashed = self._store.hashed(name)
        row = (*self._where, hashed, today(), self._store.seal(data, self._place + hashed))
        statement = f"INSERT OR {on_conflict} INTO records (owner, topic, name, used_day, body) VALUES (?, ?, ?, ?, ?)"
        return self._database.change(statement, row) > 0


def _encoded(value: object) -> bytes:
    # Not as \u escapes: reading those would join two lone surrogates that stand side by side.
    return json.dumps(value, ensure_ascii=False, default=str).encode("utf-8", "surrogatepass")
