"""The record as it stands at one moment, to read while others go on writing."""

from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from io import BufferedIOBase, BytesIO
from pathlib import Path
from typing import NamedTuple

from mantlet.audit.head import Head
from mantlet.audit.layout import TAIL_BYTES, size_of
from mantlet.audit.log import AuditLog


class Snapshot(NamedTuple):
    head: Head | None
    parts: list[Path]
    live: Path
    live_file: BufferedIOBase
    """Open already, so that rotation cannot take it away."""
    live_size: int

    def files(self, *, newest_first: bool = False) -> Iterator[tuple[Path, BufferedIOBase, int]]:
        """Each file's path, content and size."""
        paths = [*self.parts, self.live]
        for path in reversed(paths) if newest_first else paths:
            if path == self.live:
                yield path, self.live_file, self.live_size
                continue
            with suppress(FileNotFoundError), path.open("rb") as file:  # It may have expired just now.
                yield path, file, size_of(path)


@contextmanager
def snapshot(log: AuditLog) -> Iterator[Snapshot]:
    with ExitStack() as files:
        with log.paused() as head:
            live = log.layout.live()
            file = files.enter_context(live.open("rb") if live.exists() else BytesIO())
            taken = Snapshot(head, log.layout.parts(), live, file, size_of(live))
        yield taken


def lines_forwards(file: BufferedIOBase, size: int) -> Iterator[bytes]:
    while size > 0 and (line := file.readline(size)):
        size -= len(line)
        yield line


def lines_backwards(file: BufferedIOBase, size: int) -> Iterator[bytes]:
    """Reads only as far as it is asked to, so that the latest entries cost the same in a record of any length."""
    unfinished = b""
    while size:
        length = min(size, max(TAIL_BYTES, len(unfinished)))
        size -= length
        file.seek(size)
        lines = BytesIO(file.read(length) + unfinished).readlines()
        unfinished = lines.pop(0) if size and lines else b""
        yield from reversed(lines)
