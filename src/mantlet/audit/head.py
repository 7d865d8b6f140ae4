"""The head: where the chain ends. It is kept apart from the log, so that a cut tail shows, and is the writers' lock.

It is one line of fixed length, overwritten in place, so updating it needs no free space.
"""

import os
import re
from pathlib import Path
from typing import NamedTuple

from mantlet.audit.chain import MAC_CHARS, NO_MAC, VERSION, Chain
from mantlet.audit.lock import BINARY, lock, unlock
from mantlet.errors import StateError
from mantlet.files import make_private_folder

_FORMAT = b"mantlet-head-%d %%012d %%b %%012d %%06d %%012d " % VERSION
_LENGTH = len(_FORMAT % (0, NO_MAC, 0, 0, 0)) + MAC_CHARS + 1


class Head(NamedTuple):
    seq: int = 0
    mac: bytes = NO_MAC
    size: int = 0
    """Of the live file, in bytes."""
    day: int = 0
    """On which the last entry was written, in days since 1970, UTC."""
    alert: int = 0
    """The latest kept entry that tells of damage, or 0."""


class HeadFile:
    """`with` holds the lock, and `read` and `write` work inside it. One thread at a time."""

    def __init__(self, path: Path, chain: Chain) -> None:
        self.path = path
        self._name = os.fsencode(path)
        # Logs may share a key, so the hash covers the name: one log's head is no use for another.
        self._salt = path.name.encode()
        self._chain = chain
        self._file = -1
        self._last: tuple[bytes, Head | None] = (b"", None)

    def __enter__(self) -> None:
        try:
            self._file = os.open(self._name, os.O_RDWR | BINARY)
        except FileNotFoundError:
            make_private_folder(self.path.parent)
            self._file = os.open(self._name, os.O_RDWR | os.O_CREAT | BINARY, 0o600)
        try:
            lock(self._file)
        except BaseException:
            os.close(self._file)
            raise

    def __exit__(self, *_: object) -> None:
        try:
            unlock(self._file)
        finally:
            os.close(self._file)

    def read(self) -> Head | None:
        """None if the head is new, lost or damaged."""
        line = os.read(self._file, _LENGTH)
        if line == self._last[0]:
            return self._last[1]
        body = line[: -MAC_CHARS - 1]
        if line == self._sealed(body):
            _, seq, mac, size, day, alert = body.split()
            return Head(int(seq), mac, int(size), int(day), int(alert))
        if (version := re.match(rb"mantlet-head-(\d+) ", line)) and int(version[1]) > VERSION:
            raise StateError(f"The audit record's head {self.path} is from a newer Mantlet. Upgrade Mantlet.")
        return None

    def write(self, head: Head) -> None:
        line = self._sealed(_FORMAT % head)
        os.lseek(self._file, 0, os.SEEK_SET)
        write_all(self._file, line)
        self._last = (line, head)

    def _sealed(self, body: bytes) -> bytes:
        return b"%b%b\n" % (body, self._chain.mac(self._salt + body))


def write_all(file: int, data: bytes) -> None:
    """A write that fills the disk is cut short without an error; the next one names the cause."""
    while data:
        data = data[os.write(file, data) :]
