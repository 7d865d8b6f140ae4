"""Noticing that files changed, cheaply enough to ask before every request.

Comparing `stat` results is always right, but a dozen of them cost more than masking a message. On Linux, inotify
answers for all paths in one call.
"""

import os
import select
import struct
import sys
import time
from collections.abc import Iterator
from pathlib import Path
lazy import ctypes

from mantlet.files import stamp

# From inotify(7).
_CONTENT_EVENTS = 0x002 | 0x004
_LISTING_EVENTS = 0x040 | 0x080 | 0x100 | 0x200
_QUEUE_OVERFLOW = 0x4000
_EVENT = struct.Struct("iIII")

# inotify does not see changes made from another machine, as on network and container mounts.
_RECHECK_SECONDS = 0.25
_LISTING = b""


class Watch:
    def __init__(self) -> None:
        self._stamps: dict[Path, object] = {}
        self._files: set[Path] = set()
        self._polled: set[Path] = set()
        self._listeners: dict[tuple[int, bytes], set[Path]] = {}
        self._inotify = _Inotify.start()
        self._recheck_at = time.monotonic() + _RECHECK_SECONDS

    def add_file(self, path: Path) -> None:
        """Watch a file, which need not exist. Call this before reading it, and again after it changed."""
        self._files.add(path)
        # Any step on the way may appear or be replaced: a missing folder, or the target of a link.
        for target in {path, path.resolve()}:
            while not target.parent.is_dir() and target.parent != target:
                target = target.parent
            self._listen(path, target.parent, os.fsencode(target.name))

    def add_folder(self, path: Path) -> None:
        """Watch which names a folder holds."""
        self._listen(path, path, _LISTING)

    def changed(self) -> set[Path]:
        """The paths that changed since the last call."""
        changed: set[Path] = set()
        if self._inotify and self._inotify.has_events():
            for watch, mask, name in self._inotify.events():
                changed.update(self._listeners.get((watch, name), ()))
                if mask & _LISTING_EVENTS:
                    changed.update(self._listeners.get((watch, _LISTING), ()))
                if mask & _QUEUE_OVERFLOW:
                    changed.update(self._stamps)
        doubtful = self._polled
        if (now := time.monotonic()) > self._recheck_at:
            self._recheck_at = now + _RECHECK_SECONDS
            doubtful = doubtful | self._files
        for path in doubtful:
            if (current := stamp(path)) != self._stamps[path]:
                self._stamps[path] = current
                changed.add(path)
        return changed

    def close(self) -> None:
        if self._inotify:
            self._inotify.close()
            self._inotify = None

    def _listen(self, path: Path, folder: Path, name: bytes) -> None:
        watch = self._inotify.add(folder) if self._inotify else -1
        if watch < 0:
            self._polled.add(path)
        else:
            self._listeners.setdefault((watch, name), set()).add(path)
        self._stamps[path] = stamp(path)


class _Inotify:
    def __init__(self) -> None:
        self._libc = ctypes.CDLL(None)
        self._queue = os.fdopen(self._libc.inotify_init1(os.O_NONBLOCK | os.O_CLOEXEC), "rb", buffering=0)
        self._poll = select.poll()
        self._poll.register(self._queue, select.POLLIN)

    @classmethod
    def start(cls) -> _Inotify | None:
        try:
            return cls() if sys.platform == "linux" else None
        except OSError, ValueError:  # The user's share of inotify is used up.
            return None

    def add(self, folder: Path) -> int:
        events = _CONTENT_EVENTS | _LISTING_EVENTS
        return int(self._libc.inotify_add_watch(self._queue.fileno(), bytes(folder), events))

    def has_events(self) -> bool:
        return bool(self._poll.poll(0))

    def events(self) -> Iterator[tuple[int, int, bytes]]:
        while data := self._queue.read(65536):
            offset = 0
            while offset < len(data):
                watch, mask, _, length = _EVENT.unpack_from(data, offset)
                offset += _EVENT.size + length
                yield watch, mask, data[offset - length : offset].rstrip(b"\0")

    def close(self) -> None:
        self._queue.close()
