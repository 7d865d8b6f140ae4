"""Secrets in text that must be unwrapped first: base64, and terminal output with colour codes."""

import binascii
from bisect import bisect_right
from collections.abc import Callable, Iterator
from itertools import accumulate

from mantlet.detect.lazy import LazyPattern
from mantlet.detect.span import SECRET_TYPES, Span

Scan = Callable[[str], list[Span]]

_TRIGGER_LENGTH = 20
_MASKED_WHOLE = 400
"""In a longer blob only the part that holds the secret is masked."""

_BASE64 = LazyPattern(r"[\w+/-]+={0,2}")
_NEXT_LINE = LazyPattern(r"(?:\r?\n|\\n)[ \t]*(?:\d+: +)?([\w+/-]+={0,2})(?=[\r\n\\\"']|\Z)")
_WRAP_WIDTHS = (60, 64, 76)
_STANDARD_ALPHABET = str.maketrans("-_", "+/")
_COLOUR = LazyPattern(r"(?:\x1b|\\u001[bB])\[[0-9;]{0,40}[mK]")


def base64_spans(text: str, trigger_ends: list[int], scan: Scan) -> Iterator[Span]:
    position = 0
    for end in trigger_ends:
        if end - _TRIGGER_LENGTH >= position:
            lines = _blob_lines(text, end - _TRIGGER_LENGTH)
            position = lines[-1][1]
            yield from _secrets_in_blob(text, lines, scan)


def _blob_lines(text: str, start: int) -> list[tuple[int, int]]:
    lines = [_BASE64.match(text, start).span()]  # type: ignore[union-attr]
    while lines[-1][1] - lines[-1][0] in _WRAP_WIDTHS and text[lines[-1][1] - 1] != "=":
        following = _NEXT_LINE.match(text, lines[-1][1])
        if following is None:
            break
        lines.append(following.span(1))
    return lines


def _secrets_in_blob(text: str, lines: list[tuple[int, int]], scan: Scan) -> Iterator[Span]:
    encoded = "".join(text[start:end] for start, end in lines)
    digits = encoded.rstrip("=").translate(_STANDARD_ALPHABET)
    whole_bytes = digits[:-1] if len(digits) % 4 == 1 else digits
    decoded = binascii.a2b_base64(whole_bytes + "==").decode("latin-1")
    offsets = [0, *accumulate(end - start for start, end in lines)]
    for inner in scan(decoded):
        if inner.type not in SECRET_TYPES:
            continue
        first, last = inner.start // 3 * 4, min(len(encoded), (inner.end + 2) // 3 * 4)
        if len(encoded) <= _MASKED_WHOLE:
            first, last = 0, len(encoded)
        for index in range(bisect_right(offsets, first) - 1, bisect_right(offsets, last - 1)):
            start, end = lines[index]
            shift = start - offsets[index]
            yield Span(max(start, first + shift), min(end, last + shift), inner.kind)


def coloured_spans(text: str, scan: Scan) -> Iterator[Span] | None:
    """What the text shows once its colour codes are gone; None if it has none."""
    pieces = _COLOUR.split(text)
    if len(pieces) == 1:
        return None
    plain = "".join(pieces)
    borders = list(accumulate(map(len, pieces)))
    shifts = [0, *accumulate(map(len, _COLOUR.findall(text)))]

    def placed(span: Span) -> Span:
        start = span.start + shifts[bisect_right(borders, span.start)]
        end = span.end + shifts[bisect_right(borders, span.end - 1)]
        if end - start == span.end - span.start:
            return span._replace(start=start, end=end)
        return span._replace(start=start, end=end, decoded=span.decoded or plain[span.start : span.end])

    return map(placed, scan(plain))
