"""Compiled rules, kept on disk so that the engine starts fast. Nothing secret belongs here."""

import marshal
import sys
import zlib
from collections.abc import Callable, Iterable
from contextlib import suppress
from pathlib import Path
from typing import cast

from mantlet.files import stamp, write_private
from mantlet.home import Home
from mantlet.version import __version__

RULES_FOLDER = Path(__file__).parent / "rules"


before_building: list[Callable[[], None]] = []
"""Called before each build, which can take seconds, so that whoever is waiting can be told."""


def cached[T](name: str, sources: Iterable[Path], build: Callable[[], T]) -> T:
    """The result of `build`, made again when a source file changes or the cached copy is damaged.

    The result must be plain data (what `marshal` stores). List the building module among the sources.
    """
    stamps = [(str(source), stamp(source)) for source in sources]
    header = repr((__version__, sys.hexversion, stamps)).encode()
    # One file per installation, so that two of them do not rebuild in turn.
    path = Home.locate().cache / f"{name}-{zlib.crc32(bytes(RULES_FOLDER)):08x}.bin"
    with suppress(OSError):
        stored = memoryview(path.read_bytes())
        if stored[:4] == _checksum(header, stored[4:]):
            return cast(T, marshal.loads(stored[4:]))
    for announce in before_building:
        announce()
    result = build()
    body = marshal.dumps(result)  # type: ignore[arg-type]
    with suppress(OSError):  # Without a cache Mantlet only starts more slowly.
        write_private(path, _checksum(header, body) + body)
    return result


def _checksum(header: bytes, body: bytes | memoryview) -> bytes:
    return zlib.crc32(body, zlib.crc32(header)).to_bytes(4)
