"""Reads PowerShell's strings, variables and bare words. The grammar around them is in `powershell`."""

import re
from abc import ABC, abstractmethod

from mantlet.shell.cursor import Cursor
from mantlet.shell.powershell_tree import Group, Joined, Node, Quote, Text, Variable

# PowerShell takes typographic quotes and dashes for the plain ones.
SINGLE = "'‘’‚‛"
DOUBLE = '"“”„'
DASH = r"\-–—―"
VARIABLE = re.compile(r"\$(?:\{([^}]*+)\}|(\w++(?::\w++)?|[$?^]))")

_SINGLE_BODY = re.compile(rf"(?:[^{SINGLE}]++|[{SINGLE}]{{2}})*+")
_HERE_OPENER = re.compile(rf"@([{SINGLE}{DOUBLE}])[ \t]*+(?=\r?\n)")
_LONE_DOLLAR = r"\$(?![\w{($?^])"
_RUNS: dict[Quote, re.Pattern[str]] = {
    '"': re.compile(rf"(?s)(?:[^{DOUBLE}`$]++|`.|[{DOUBLE}]{{2}}|{_LONE_DOLLAR})*+"),
    '@"': re.compile(rf"(?s)(?:[^`$\r\n]++|`.|(?!\r?\n[{DOUBLE}]@)[\r\n]|{_LONE_DOLLAR})*+"),
    "": re.compile(rf"(?:[^\s{SINGLE}{DOUBLE}`$|&;,(){{}}]++|`[^\r\n]|{_LONE_DOLLAR})*+"),
}
_ESCAPE = re.compile(rf"(?s)`u\{{([0-9A-Fa-f]{{1,5}})\}}|`(.)|[{DOUBLE}]([{DOUBLE}])")
_NAMED = dict(zip("0abefnrtv", "\0\a\b\x1b\f\n\r\t\v", strict=True))


class WordReader(Cursor, ABC):
    @abstractmethod
    def statements(self, closer: str) -> list[Node]: ...

    def string(self) -> Node | None:
        char = self.peek()
        if here := self.match(_HERE_OPENER):
            self.position = self.source.index("\n", here.end())
            return self._here_string(SINGLE if here[1] in SINGLE else DOUBLE)
        if not char or char not in SINGLE + DOUBLE:
            return None
        self.position += 1
        start = self.position
        if char in SINGLE:
            text = re.sub(f"[{SINGLE}]([{SINGLE}])", r"\1", self.take(_SINGLE_BODY))
            parts: list[Node] = [Text(start, self.position, text, "'")]
        else:
            parts = self._expanding('"') or [Text(start, start, "", '"')]
        if not self.peek() or self.peek() not in SINGLE + DOUBLE:
            raise self.error("a quote is never closed")
        self.position += 1
        return parts[0] if len(parts) == 1 and isinstance(parts[0], Text) else Joined(parts)

    def _here_string(self, quotes: str) -> Node:
        closer = re.compile(rf"\r?\n[{quotes}]@")
        start = self.position + 1
        found = closer.search(self.source, self.position)
        if found is None:
            raise self.error("a here-string is never closed")
        if quotes == SINGLE or found.start() < start:
            self.position = found.end()
            return Text(start, found.start(), self.source[start : found.start()], "@'")
        self.position = start
        parts = self._expanding('@"')
        if not self.take(closer):
            raise self.error("a here-string is never closed")
        return Joined(parts)

    def variable(self) -> Variable | None:
        found = self.match(VARIABLE)
        if not found:
            return None
        self.position = found.end()
        return Variable((found[1] or found[2] or "").replace("`", ""))

    def bare_word(self) -> list[Node]:
        """Up to the next blank or operator. Quotes and variables may stand in the middle."""
        parts = self._expanding("")
        while string := self.string():
            parts += [string, *self._expanding("")]
        return parts

    def _expanding(self, quote: Quote) -> list[Node]:
        parts: list[Node] = []
        while True:
            start = self.position
            if spelling := self.take(_RUNS[quote]):
                text = _ESCAPE.sub(lambda escape: _decode(escape, quote), spelling)
                parts.append(Text(start, self.position, text, quote))
            if self.accept("$("):
                parts.append(Group(self.statements(")")))
            elif variable := self.variable():
                parts.append(variable)
            else:
                return parts


def _decode(escape: re.Match[str], quote: Quote) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    if escape[3]:
        return escape[3] if quote == '"' else escape[0]
    # In a bare word the letter is kept: `e is an escape only since PowerShell 6, and is used to disguise names.
    return _NAMED.get(escape[2], escape[2]) if quote else escape[2]
