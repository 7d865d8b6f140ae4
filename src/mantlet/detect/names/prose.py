"""Which parts of a text are prose. In code, a model takes every class for a company."""

import re
from collections.abc import Iterator

LONGEST_PASSAGE = 4000

_LINE = re.compile(r"[^\n]+")
_PREFIX = re.compile(r"\s*(?:[0-9]+[:|\t]\s*)?")
"""Indentation, and the line number that a tool prints."""
_FENCE = re.compile(r"(?:```|~~~)\s*(\w*)")
_PROSE_FENCES = frozenset({"text", "txt", "md", "markdown", "email"})
_QUOTED = re.compile(r"`[^`]{1,200}`|\w{2,8}://\S+|<?[\w.+-]{1,64}@\S+|PII_\w+")
_STATEMENT = re.compile(
    r"""(?:import\ [\w.{*"'] | from\ [\w.]+\ import | (?:package|using|namespace)\ [\w.]+;?\s*\Z
      | (?:def|class|const|let|var|func|fn|function|export|public|private|struct|interface|enum)\ \w
      | (?:return|raise|throw|yield|await|except)(?:\ new)?\ \S+\s*\Z | [\w.\[\]]+(?::\ \S+)?\ ?[-+:]?=
      | [$@]\S* | \#include | (?:SELECT|INSERT|CREATE|FROM|RUN|COPY)\ )""",
    re.VERBOSE,
)
_SYMBOL = re.compile(r"""[{}\[\]<>=_\\|]|\w\(|[a-z]\.[a-z]{2}|[a-z][A-Z]|["']:|;\s*\Z""")
_WORD = re.compile(r"[^\W\d_]{2,}")
_WORDS_PER_SYMBOL = 5


def passages(text: str) -> Iterator[tuple[int, int]]:
    """Runs of prose lines, each at most `LONGEST_PASSAGE` long."""
    start = end = 0
    for first, last in _prose_lines(text):
        if first - end > 2 or last - start > LONGEST_PASSAGE:
            if end > start:
                yield start, end
            start = first
        end = last
    if end > start:
        yield start, end


def is_plain_words(text: str, start: int, end: int) -> bool:
    """False for a piece of an identifier, path, address or inline code."""
    before = text[max(start - 200, 0) : start].rpartition("\n")[2]
    if before.count("`") % 2 or re.search(r"(?:[_/\\@$]|\w\.)\Z", before[-2:]):
        return False
    return re.match(r"[_/\\@(]|\.[a-z]", text[end : end + 2]) is None


def _prose_lines(text: str) -> Iterator[tuple[int, int]]:
    in_fence = in_code = False
    for line in _LINE.finditer(text):
        content = _PREFIX.sub("", line[0], count=1)
        if fence := _FENCE.match(content):
            in_fence = not in_fence
            in_code = in_fence and fence[1].lower() not in _PROSE_FENCES
        elif not in_code:
            for start, end in _cut(text, *line.span()):
                if _is_prose(_PREFIX.sub("", text[start:end], count=1)):
                    yield start, end


def _cut(text: str, start: int, end: int) -> Iterator[tuple[int, int]]:
    """A very long line in pieces, parted after a sentence where there is one."""
    while end - start > LONGEST_PASSAGE:
        middle, limit = start + LONGEST_PASSAGE // 2, start + LONGEST_PASSAGE
        cut = text.rfind(". ", middle, limit) + 1 or text.rfind(" ", middle, limit) + 1 or limit
        yield start, cut
        start = cut
    yield start, end


def _is_prose(line: str) -> bool:
    if _STATEMENT.match(line):
        return False
    plain = _QUOTED.sub(" ", line)
    words, symbols = len(_WORD.findall(plain)), len(_SYMBOL.findall(plain))
    return words > 0 and symbols * _WORDS_PER_SYMBOL <= words + 3 * plain.count("Mc")
