"""One project's masked values: by id for restoring, and as known values for finding them again."""

import os
import threading
import time
from collections.abc import Iterable
from functools import lru_cache
from typing import Any

from mantlet.detect import KnownValues
from mantlet.detect.span import SECRET_TYPES, KnownValue
from mantlet.mask.entry import Entry
from mantlet.mask.placeholders import ID_LENGTH
from mantlet.state.key import Key, keyed_digest
from mantlet.state.store import USER, Shelf, Store, today
from mantlet.version import __version__

_ID_ALPHABET = "abcdefghijklmnopqrstuvwxyz0123456789"
_ID_PLACES = [len(_ID_ALPHABET) ** place for place in range(ID_LENGTH)]
_CACHED_ENTRIES = 20_000
_CACHED_IDS = 2_000
# No one can learn and store a value faster, so a batch of calls need not ask the database more often.
_QUICKEST_WRITE_SECONDS = 0.0001
# Decrypting and indexing more values than this at each start costs more than loading a snapshot of them.
_SNAPSHOT_AFTER = 200


class Vault:
    def __init__(self, store: Store, key: Key, project: str) -> None:
        self._store = store
        self._project = project
        self._id_key = keyed_digest(key.derive("placeholder ids"), project)
        self._entries = self.shelf("value")
        self._snapshots = self.shelf("snapshot")
        self._generations = store.shelf(USER, "generation")
        self._lock = threading.RLock()
        self._cache: dict[str, Entry] = {}
        self._cached_day = today()
        self._version = store.database.version()
        self._synced = -1.0
        self.id_of = lru_cache(_CACHED_IDS)(self.digest)
        self.epoch = 0
        """Grows when a value is learned that earlier text may hold unmasked."""
        self._load()

    def shelf(self, topic: str) -> Shelf:
        return self._store.shelf(self._project, topic)

    def digest(self, text: str) -> str:
        """Keyed on the project. That of a value's spelling is the value's id."""
        number = int.from_bytes(keyed_digest(self._id_key, text)[:8])
        return "".join([_ID_ALPHABET[number // place % len(_ID_ALPHABET)] for place in _ID_PLACES])

    def get(self, entry_id: str) -> Entry | None:
        # Reading from the store marks an entry as used, so the cache must not outlive the day.
        if self._cached_day != today() or len(self._cache) > _CACHED_ENTRIES:
            self._cache, self._cached_day = {}, today()
        entry = self._cache.get(entry_id)
        if entry is None and (record := self._entries.get(entry_id)):
            entry = self._cache[entry_id] = Entry.from_record(record)
        return entry

    def lacks(self, entry: Entry) -> bool:
        stored = self.get(entry.id)
        return stored is None or stored.widened_by(entry.reach)

    def keep(self, entries: Iterable[Entry]) -> bool:
        """Store new entries, or a wider reach for old ones. Says whether the known values grew."""
        kept = []
        with self._lock:
            with self._store.database.transaction():
                for entry in entries:
                    # Another process may have seen the value first.
                    if record := self._entries.get(entry.id):
                        first = Entry.from_record(record)
                        entry = first._replace(reach=entry.reach) if first.widened_by(entry.reach) else first
                    self._entries.put(entry.id, entry.to_record())
                    kept.append(entry)
            self._cache.update((entry.id, entry) for entry in kept)
            return self._learn(kept)

    def learn(self, values: Iterable[KnownValue]) -> None:
        """Find these values from now on, without storing them."""
        with self._lock:
            if self.known.add(values):
                self.epoch += 1

    def sync(self) -> bool:
        """Take up what other processes wrote. Says whether there was anything."""
        now = time.perf_counter()
        if now - self._synced < _QUICKEST_WRITE_SECONDS:
            return False
        version = self._store.database.version()
        if version == self._version:
            self._synced = now
            return False
        with self._lock:
            if self._generations.get(self._project) == self._generation:
                self._catch_up()
            else:
                self._load()
            self._version = version
        return True

    def entries(self) -> list[Entry]:
        return [Entry.from_record(record) for record in self._entries.values()]

    def forget(self, entry_ids: Iterable[str]) -> int:
        with self._store.database.transaction():
            count = sum(self._entries.remove(entry_id) for entry_id in entry_ids)
            self._start_generation(self._project)
        self._store.database.purge()
        self._load()
        return count

    def forget_project(self, project: str) -> int:
        """Forget this project or another, whose folder may be gone."""
        with self._store.database.transaction():
            count = len(self._store.shelf(project, "value").values())
            self._store.forget(project)
            self._start_generation(project)
        self._store.database.purge()
        self._load()
        return count

    def apply_retention(self, days: int) -> None:
        """Forget what was not used for so many days. Once a day, do the same for the projects that nobody opens."""
        retention, upkeep = self._store.shelf(USER, "retention"), self._store.shelf(USER, "upkeep")
        due: list[Any] = [[self._project, days]]
        if retention.get(self._project) != due[0]:
            retention.put(self._project, due[0])
        if upkeep.get("retention") != today():
            upkeep.put("retention", today())
            due = retention.values()
        for project, project_days in due:
            if project_days and self._store.expire(project, project_days):
                self._start_generation(project)
        if self._generations.get(self._project) != self._generation:
            self._load()

    def _start_generation(self, project: str) -> None:
        """Make every process drop the values that it holds, and load those that remain."""
        self._store.shelf(project, "snapshot").clear()
        self._generations.put(project, os.urandom(8).hex())

    def _load(self) -> None:
        with self._lock:
            self._generation = self._generations.get(self._project)
            self._cache = {}
            snapshot = self._snapshots.get_bytes(__version__)
            self._sequence = int.from_bytes(snapshot[:8]) if snapshot else 0
            self.known = KnownValues.from_snapshot(snapshot[8:]) if snapshot else KnownValues()
            if self._catch_up() > _SNAPSHOT_AFTER:
                self._snapshots.put_bytes(__version__, self._sequence.to_bytes(8) + self.known.snapshot())
            self.epoch += 1

    def _catch_up(self) -> int:
        entries = []
        for self._sequence, record in self._entries.since(self._sequence):  # noqa: B020
            entries.append(Entry.from_record(record))
        self._learn(entries)
        return len(entries)

    def _learn(self, entries: list[Entry]) -> bool:
        # A secret that its pattern finds must still be known, to be found when it is encoded or cut short.
        by_pattern = [entry for entry in entries if entry.reach == "pattern" and entry.kind.type in SECRET_TYPES]
        grew = self.known.add(entry.as_known() for entry in by_pattern)
        epoch = self.epoch
        self.learn(entry.as_known() for entry in entries if entry.reach == "everywhere")
        return grew or self.epoch != epoch
