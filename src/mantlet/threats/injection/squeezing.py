"""Text without what separates its words. There a phrase is one long literal, which Hyperscan finds twice as fast.

A squeezed pattern matches wherever its original does, and a little more, so each hit is confirmed in the real text.
"""

import re
from collections.abc import Iterable, Iterator

_SEPARATORS = b" \t\r\n,*\"'`#"
_SEPARATOR_RUN = re.compile(b"[%b]*" % re.escape(_SEPARATORS))
_ATOM = rb"(?s)(\(\?[a-z-]*[:)]|\\x..|\\.|\[(?:\\.|[^\]\\])+\]|.)([*+?]|\{\d+(?:,\d*)?\})?"
_LONGEST_WORD = b"18"


def squeeze(data: bytes) -> bytes:
    return data.translate(None, _SEPARATORS)


def original_offsets(data: bytes, squeezed_offsets: Iterable[int]) -> Iterator[int]:
    """For offsets in rising order."""
    position = kept = 0
    for wanted in squeezed_offsets:
        while kept < wanted:
            start = _SEPARATOR_RUN.match(data, position).end()  # type: ignore[union-attr]
            position = start + wanted - kept
            kept += len(squeeze(data[start:position]))
        yield position


def squeeze_pattern(pattern: bytes) -> bytes:
    return re.sub(_ATOM, _squeeze_atom, pattern)


def _squeeze_atom(match: re.Match[bytes]) -> bytes:
    atom, count = match[1], match[2] or b""
    if atom in (b"^", b"$", rb"\b", rb"\s") or not squeeze(atom.removeprefix(b"\\")):
        return b""
    if atom == rb"\w" and count in (b"*", b"+"):
        return rb"\w{%d,%b}" % (count == b"+", _LONGEST_WORD)
    if atom[:1] in b"[\\." and re.search(atom, _SEPARATORS):
        return atom + {b"": b"?", b"+": b"*"}.get(count, re.sub(rb"\{(?:\d+,)?", b"{0,", count))
    return match[0]
