"""Reads cmd's command lines as a flat run of commands. Brackets only group, so they are dropped."""

import re
from typing import NamedTuple

from mantlet.shell.cursor import Cursor

QUOTED = r'"[^"\n]*+"?'
_TOKEN = re.compile(
    rf"(?P<operator>&&?|\|\|?|\n)|(?P<redirect>\d?(?:>&\d|>>?|<))|(?P<bracket>[()])"
    rf"|(?P<word>(?:{QUOTED}|\^\r?\n|\^.?|%\w++\(x86\)%|[^\s\"^&|<>()]++)++)"
)
_BLANKS = re.compile(r"(?:[^\S\n]++|[,;](?=[\s,;]))*+")
_COMMENT = re.compile(r"(?i)(?:@?rem(?![^\s.:/])|:)[^\n]*+")
_SET = re.compile(rf"\((?:{QUOTED}|'[^'\n]*+'(?=\s*\))|\^.|[^)])*+\)?")
_QUOTING = re.compile(r'"([^"\n]*+)"?|\^\r?\n|\^(.?)')


class Command(NamedTuple):
    words: list[str]
    """As written, with quotes and carets. The set of a `for` is one word, with its brackets."""
    redirects: list[tuple[str, str]]
    piped: bool
    """Its output is the next command's input."""


def unquote(word: str) -> str:
    return _QUOTING.sub(lambda found: found[1] or found[2] or "", word)


def parse(source: str) -> list[Command]:
    """cmd rejects almost nothing, so this only raises `LimitError`."""
    cursor = Cursor(source)
    commands: list[Command] = []
    words: list[str] = []
    redirects: list[tuple[str, str]] = []
    waiting, level, word_end = "", 0, -1
    while True:
        cursor.take(_BLANKS)
        if not words:
            cursor.take(_COMMENT)
        if words and words[-1].lower() == "in" and (members := cursor.take(_SET)):
            words.append(members)
            continue
        token = cursor.match(_TOKEN)
        kind, text = (token.lastgroup, token[0]) if token else ("operator", "")
        if kind == "bracket":
            opens = text == "(" and (not words or words[0].lstrip("@").lower() in ("if", "for", "else"))
            closes = text == ")" and level > 0
            level += opens - closes
            kind = "operator" if opens or closes else "word"
        if kind == "redirect":
            waiting = "" if "&" in text else text
        elif kind == "word" and waiting:
            redirects.append((waiting, text))
            waiting = ""
        elif kind == "word":
            if words and word_end == cursor.position and len(words[-1]) < 1000:
                text = words.pop() + text
            words.append(text)
            word_end = token.end() if token else -1
        elif words or redirects:
            commands.append(Command(words, redirects, text == "|"))
            words, redirects = [], []
        elif text == "|" and commands:
            commands[-1] = commands[-1]._replace(piped=True)
        if token is None:
            return commands
        cursor.position = token.end()
