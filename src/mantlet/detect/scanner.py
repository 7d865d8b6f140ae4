"""Hyperscan behind a small, thread-safe face."""

import threading
from collections.abc import Sequence
from typing import Any

import hyperscan

Hit = tuple[int, int]
"""The index of an expression, and the offset where it ended."""
Ends = dict[int, list[int]]
"""By the index of each expression that matched, the offsets where it ended."""


def project(text: str) -> bytes:
    """One byte per character, so that Hyperscan's offsets are offsets in the `str`."""
    return text.encode("latin-1", "replace")


def compile_patterns(entries: Sequence[tuple[str, int]]) -> bytes:
    """Each entry is a pattern and the index under which it is reported."""
    expressions = [pattern.encode("latin-1") for pattern, _ in entries]
    return compile_expressions(expressions, [index for _, index in entries], flags=hyperscan.HS_FLAG_DOTALL)


def compile_literals(literals: Sequence[bytes]) -> bytes:
    """No literal may hold a NUL byte: Hyperscan would silently end it there."""
    return compile_expressions(literals, range(len(literals)), literal=True)


def compile_expressions(
    expressions: Sequence[bytes], ids: Sequence[int], *, flags: int = 0, literal: bool = False
) -> bytes:
    database = hyperscan.Database()
    database.compile(expressions=list(expressions), ids=list(ids), flags=flags, literal=literal)
    return hyperscan.dumpb(database)


class UnusableDatabaseError(Exception):
    """The database was compiled by another version of Hyperscan or for another processor."""


class Scanner:
    __slots__ = ("_database", "_lock")

    def __init__(self, compiled: bytes) -> None:
        try:
            self._database = hyperscan.loadb(compiled, hyperscan.HS_MODE_BLOCK)
            self._database.scratch = hyperscan.Scratch(self._database)
        except hyperscan.error as error:
            raise UnusableDatabaseError(str(error)) from None
        self._lock = threading.Lock()  # A scratch space serves one scan at a time.

    def hits(self, data: bytes) -> list[Hit]:
        """In the order of their offsets."""
        found: list[Hit] = []
        with self._lock:
            self._database.scan(data, _note, 0, found)
        return found

    def collect(self, data: bytes, ends: Ends, offset: int = 0) -> None:
        with self._lock:
            self._database.scan(data, _note_end, 0, (ends, offset))


def _note(index: int, _start: int, end: int, _flags: int, found: Any) -> None:
    found.append((index, end))


def _note_end(index: int, _start: int, end: int, _flags: int, context: Any) -> None:
    context[0].setdefault(index, []).append(context[1] + end)
