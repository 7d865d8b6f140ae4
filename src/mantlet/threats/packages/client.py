"""One review's requests: they share a deadline, and skip a server that was just found offline."""

import threading
import time
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, cast
from urllib.parse import urlsplit

from mantlet.threats.memory import Memory, digest
from mantlet.threats.web import UncheckedError, UnreachableError, fetch

_OFFLINE_SECONDS = 30


class Answers:
    """Recent answers, on disk. Keys are kept as digests, because a registry's address can hold a login."""

    def __init__(self, path: Path) -> None:
        self._memory = Memory(path)
        self.save = self._memory.save

    def get(self, *key: object) -> Any:
        expires, value = self._memory.get(digest(key)) or (0, None)
        return value if expires > time.time() else None

    def put(self, *key: object, value: object, seconds: float) -> None:
        self._memory.put(digest(key), [time.time() + seconds, value])


class Client:
    def __init__(self, answers: Answers, seconds: float) -> None:
        self.answers = answers
        self.deadline = time.monotonic() + seconds
        self._waiting: set[str] = set()
        self._answered: set[str] = set()
        self._lock = threading.Lock()
        self._shared: dict[object, object] = {}

    def once[T](self, key: object, work: Callable[[], T]) -> T:
        """Work that all packages of the review share."""
        with self._lock:
            if key not in self._shared:
                self._shared[key] = work()
            return cast(T, self._shared[key])

    def fetch(self, url: str, headers: Mapping[str, str], body: bytes | None = None) -> bytes:
        server = urlsplit(url).netloc
        if self.answers.get("offline", server):
            raise UnreachableError("the server cannot be reached")
        if time.monotonic() > self.deadline:
            raise UncheckedError("no answer came in time")
        self._waiting.add(server)
        try:
            data = fetch(url, self.deadline, headers, body)
        except UncheckedError as error:
            if not isinstance(error, UnreachableError):
                self._answered.add(server)
            raise
        self._answered.add(server)
        return data

    def finish(self) -> None:
        for server in self._waiting.copy() - self._answered.copy():
            self.answers.put("offline", server, value=True, seconds=_OFFLINE_SECONDS)
        self.answers.save()
