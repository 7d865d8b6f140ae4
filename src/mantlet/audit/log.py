"""Appending to the record, with its rotation and retention.

Files are opened for each append. That costs a few microseconds, and in return nothing goes stale when a file is
rotated, deleted or inherited by a forked process, and Windows can rename the live file.
"""

import os
import threading
import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import cached_property, lru_cache
from itertools import pairwise
from pathlib import Path
from typing import Any

from mantlet import limits
from mantlet.audit.chain import Chain, Link, encode_content
from mantlet.audit.head import Head, HeadFile, write_all
from mantlet.audit.layout import Layout, last_lines, size_of
from mantlet.audit.lock import BINARY
from mantlet.audit.recovery import diagnose, last_link
from mantlet.errors import StateError
from mantlet.files import make_private_folder

PART_BYTES = 16 * limits.MIB
_DAY_SECONDS = 86400
_APPEND = os.O_WRONLY | os.O_APPEND | BINARY


class AuditLog:
    """Safe for many threads and processes. `folder` may also name the live file, by one of FILE_SUFFIXES."""

    def __init__(self, folder: Path, head_folder: Path, key: bytes, retention_days: int) -> None:
        self.chain = Chain(key)
        self._folder = folder
        self._head_folder = head_folder
        self._retention_days = retention_days
        self._thread_lock = threading.Lock()
        self._live = b""

    @cached_property
    def layout(self) -> Layout:
        return Layout(self._folder, self._head_folder)

    @cached_property
    def _head_file(self) -> HeadFile:
        return HeadFile(self.layout.head, self.chain)

    def append(self, event: str, fields: Mapping[str, Any]) -> None:
        content = encode_content(event, fields)
        try:
            with self._thread_lock, self._head_file:
                head = self._head_file.read()
                now = time.time()
                if head and head.size < PART_BYTES and head.day == now // _DAY_SECONDS:
                    with suppress(_NotAsLeftError):
                        self._write(head, content, now)
                        return
                head = self._rotate_if_due(self._settle(head, now), now)
                self._write(head, content, now)
        except OSError as error:
            raise StateError(
                f"Cannot write the audit record at {error.filename or self._folder}: {error.strerror}. "
                "Mantlet goes on by itself once it can be written."
            ) from None

    def health(self) -> dict[str, Any]:
        """A quick look at the end of the record. Only `verify` reads all of it."""
        try:
            with self.paused() as stored:
                live = self.layout.live()
                head, problem = diagnose(self.layout, live, self.chain, stored)
                recent = last_lines(live)
        except (OSError, StateError) as error:
            return {"path": str(self._folder), "ok": False, "entries": 0, "problem": str(error)}
        links = [self.chain.check(line) for line in recent if line.endswith(b"\n")]
        if not problem and (head.alert or not _in_order(links)):
            problem = "The record was altered. `mantlet audit verify` says where."
        return {"path": str(live), "ok": not problem, "entries": head.seq, "problem": problem}

    @contextmanager
    def paused(self) -> Iterator[Head | None]:
        """Hold off all writers for a moment, and give the head."""
        with self._thread_lock, self._head_file:
            yield self._head_file.read()

    def close(self) -> None:
        """Wait for an append under way. No file stays open between appends."""
        with self._thread_lock:
            self._live = b""

    def _write(self, head: Head, content: bytes, now: float) -> Head:
        """The entry first and the head second: a crash in between leaves an entry that the next writer adopts."""
        seq, second = head.seq + 1, int(now)
        stamp = b"%b.%03dZ" % (_utc(second), (now - second) * 1000)
        line, mac = self.chain.seal(seq, stamp, content, head.mac)
        try:
            file = os.open(self._live, _APPEND)
        except FileNotFoundError:
            raise _NotAsLeftError from None
        try:
            if os.lseek(file, 0, os.SEEK_END) != head.size:
                raise _NotAsLeftError
            write_all(file, line)
        finally:
            os.close(file)
        head = Head(seq, mac, head.size + len(line), second // _DAY_SECONDS, head.alert)
        self._head_file.write(head)
        return head

    def _settle(self, stored: Head | None, now: float) -> Head:
        """Make the live file and the head agree, and put any damage on record."""
        live = self.layout.live()
        head, damage = diagnose(self.layout, live, self.chain, stored)
        if not stored and not damage:
            self._head_file.write(head)
        self._make_live(live)
        if size_of(live) > head.size:
            os.truncate(live, head.size)
        if not damage:
            return head
        if head.size and not b"".join(last_lines(live)).endswith(b"\n"):
            with live.open("ab") as file:
                file.write(b"\n")
        head = head._replace(size=size_of(live), alert=head.seq + 1)
        return self._write(head, encode_content("alert", {"message": damage}), now)

    def _make_live(self, live: Path) -> None:
        make_private_folder(live.parent)
        live.touch(0o600)
        if not size_of(live):
            # An empty file that the user made for us.
            live.chmod(0o600)
        self._live = os.fsencode(live)

    def _rotate_if_due(self, head: Head, now: float) -> Head:
        if not head.size or (head.size < PART_BYTES and head.day >= now // _DAY_SECONDS):
            return head
        live = self.layout.live()
        date = _utc(head.day * _DAY_SECONDS)[:10].decode()
        self._head_file.write(head)
        try:
            live.rename(self.layout.new_part(date, head.seq))
        except PermissionError:
            # Windows renames no file that a reader has open. A later append does it.
            return head
        head = head._replace(size=0)
        self._head_file.write(head)
        self._make_live(live)
        return self._expire(head, now) if self._retention_days else head

    def _expire(self, head: Head, now: float) -> Head:
        """Age is read from authentic entries, since names and file times can be changed without the key."""
        cutoff = _utc(max(0, int(now) - self._retention_days * _DAY_SECONDS)).decode()
        expired, through = [], 0
        for part in self.layout.parts():
            if last := last_link([part], self.chain):
                if last.time >= cutoff:
                    break
                expired.append(part)
                through = max(through, last.seq)
        if not expired:
            return head
        if head.alert <= through:
            head = head._replace(alert=0)
        head = self._write(head, encode_content("expired", {"through": through, "files": len(expired)}), now)
        for part in expired:
            with suppress(PermissionError):
                part.unlink(missing_ok=True)
        return head


class _NotAsLeftError(OSError):
    def __init__(self) -> None:
        super().__init__(0, "another program is changing it")


def _in_order(links: list[Link | None]) -> bool:
    authentic = [link for link in links if link]
    return len(authentic) == len(links) and all(one.mac == two.prev for one, two in pairwise(authentic))


@lru_cache(maxsize=1)
def _utc(second: int) -> bytes:
    return time.strftime("%Y-%m-%dT%H:%M:%S", time.gmtime(second)).encode()
