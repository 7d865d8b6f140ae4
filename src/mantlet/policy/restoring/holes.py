"""The places in a call where values go.

Each placeholder is swapped for a marker of its own, which no quoting changes. Every language that the text passes
through then escapes the holes that it finds, the innermost language first. `fill` puts the results in.
"""

import os
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Protocol

from mantlet.errors import RestoreError
from mantlet.policy.effects.paths import absolute

_MARK = f"HOLE{os.urandom(6).hex()}N"
_MARKER = re.compile(rf"{_MARK}([0-9]+)X")
_TOKEN = re.compile(r"PII_(?:(?!PII_)[A-Z0-9_]){1,40}?_[a-z0-9]{10}")
_INERT = re.compile(r"(?![0-9]+\Z)[A-Za-z0-9_][A-Za-z0-9_-]*")
_OPEN_ESCAPE = re.compile(r"(?:\$\{?|\\[0-9A-Fa-fxuU]{0,8})\Z")
_PLAIN = re.compile(r"[\w@+:./-]*")

PASS_AS_VARIABLE = 'Pass it in an environment variable instead, as in NAME="<placeholder>" program, and read it there.'


class Value(Protocol):
    @property
    def value(self) -> str: ...

    @property
    def spelling(self) -> str:
        """With the escapes that it had where it was found."""


class Hole:
    __slots__ = ("spelling", "text", "token", "value")

    def __init__(self, token: str, entry: Value) -> None:
        self.token = token
        self.value = entry.value
        self.spelling = entry.spelling
        self.text = entry.value
        """The value, escaped for the languages that have had their turn."""

    @property
    def is_plain(self) -> bool:
        return _PLAIN.fullmatch(self.text) is not None

    def refusal(self, place: str, hint: str = PASS_AS_VARIABLE) -> RestoreError:
        """Says nothing of which characters the value holds."""
        return RestoreError(f"The value of {self.token} cannot be put exactly {place}. {hint}")

    def escape(self, characters: str, escape: str = "\\") -> None:
        self.text = re.sub(f"[{re.escape(characters)}]", lambda found: escape + found[0], self.text)


class Holes:
    def __init__(self, entries: Mapping[str, Value], cwd: str) -> None:
        self.cwd = cwd
        """Where the files that the call names lie."""
        self._entries = entries
        self._holes: list[Hole] = []

    def enter(self, folder: str) -> None:
        self.cwd = absolute(self.fill(folder), self.cwd)

    def mark(self, text: str) -> str:
        """The text with markers. A value that means the same in every language goes in at once."""
        return _TOKEN.sub(self._marker, text)

    def _marker(self, token: re.Match[str]) -> str:
        entry = self._entries.get(token[0])
        if entry is None:
            return token[0]
        is_inert = entry.value == entry.spelling and _INERT.fullmatch(entry.value)
        if is_inert and not _OPEN_ESCAPE.search(token.string, max(0, token.start() - 10), token.start()):
            return entry.value
        return self.add(Hole(token[0], entry))

    def add(self, hole: Hole) -> str:
        """Returns its marker."""
        self._holes.append(hole)
        return f"{_MARK}{len(self._holes) - 1}X"

    def find(self, text: str, start: int = 0, end: int | None = None) -> Iterator[tuple[Hole, int, int]]:
        for marker in _MARKER.finditer(text, start, len(text) if end is None else end):
            yield self._holes[int(marker[1])], marker.start(), marker.end()

    def within(self, text: str) -> list[Hole]:
        return [self._holes[int(index)] for index in _MARKER.findall(text)]

    def replace(self, text: str, replacement: Callable[[Hole, int, int], str]) -> str:
        return _MARKER.sub(lambda marker: replacement(self._holes[int(marker[1])], *marker.span()), text)

    def fill(self, text: str) -> str:
        return self.replace(text, lambda hole, *_: hole.text)

    def spelled(self, text: str) -> str:
        """For text that has to match a file: settles each hole on its spelling."""
        for hole in self.within(text):
            hole.text = hole.spelling
        return self.fill(text)

    def require_plain(self, text: str, place: str, hint: str = PASS_AS_VARIABLE) -> None:
        for hole in self.within(text):
            if not hole.is_plain:
                raise hole.refusal(place, hint)


Reader = Callable[[str, Holes], None]
"""Escapes the holes in a text of one language."""


def has_holes(text: str) -> bool:
    return _MARK in text


def after_backslash(text: str, position: int) -> bool:
    """Whether a backslash that is not itself escaped stands before this position."""
    start = position
    while start and text[start - 1] == "\\":
        start -= 1
    return (position - start) % 2 == 1
