"""The one place where overlapping spans are settled. No part of a secret is ever left uncovered."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.span import MODEL_TYPES, SECRET_TYPES, Span

_CUT_MARK = "... (line truncated"
_VALUE_OPENING = LazyPattern(r"""(?:(?:^|\s)[\w.-]++=| )(["']?)\Z""")
"""A space, or the only `=` of a word. After a second one, the value may have begun earlier."""
_LONGEST_OPENING = 48


def settle(text: str, spans: list[Span]) -> list[Span]:
    """Sorted and disjoint. Of two equal spans the earlier in the list wins, so pass the surest first."""
    if len(spans) == 1:
        return [_noting_cut(text, spans[0])] if spans[0].type in SECRET_TYPES else spans
    secrets = [_noting_cut(text, span) for span in _merged([span for span in spans if span.type in SECRET_TYPES])]
    others = [span for span in spans if span.type not in SECRET_TYPES]
    if not others:
        return secrets
    personal = _merged([span for span in others if span.type not in MODEL_TYPES])
    names = _merged([span for span in others if span.type in MODEL_TYPES])
    return _beside(text, _beside(text, secrets, personal), names)


def _merged(spans: list[Span]) -> list[Span]:
    result: list[Span] = []
    for span in sorted(spans, key=lambda span: (span.start, -span.end)):
        if not result or span.start >= result[-1].end:
            result.append(span)
        else:
            result[-1] = _joined(result[-1], span)
    return result


def _joined(first: Span, second: Span) -> Span:
    """`first` starts no later than `second`."""
    if second.end > first.end:
        longer = max(first, second, key=lambda span: span.end - span.start)
        return Span(first.start, second.end, longer.kind, truncated=first.truncated or second.truncated)
    if (second.start, second.end) == (first.start, first.end):
        return first
    is_mostly_second = 2 * (second.end - second.start) > first.end - first.start
    if is_mostly_second and second.kind.hosts and not first.kind.hosts:
        return first._replace(kind=second.kind)
    return first


def _beside(text: str, winners: list[Span], others: list[Span]) -> list[Span]:
    """The winners, and what they leave of the others."""
    if not winners or not others:
        return winners or others
    holes = [(span.start, span.end) for span in winners]
    result = list(winners)
    for span in others:
        for piece in _without(span, holes):
            # In `user:password@host` the end only looks like an email address.
            is_host = span.type == "EMAIL" and text[piece.start] == "@" and text[span.start - 1 : span.start] != " "
            if piece is span or (not is_host and any(map(str.isalnum, text[piece.start : piece.end]))):
                result.append(piece)
    return sorted(result, key=lambda span: span.start)


def outside_whole_values(text: str, offsets: list[int], spans: list[Span]) -> list[int]:
    """Less the offsets in a secret that is a whole value by itself. A guess could add nothing to that."""
    whole = sorted(span[:2] for span in spans if span.type in SECRET_TYPES and _is_whole_value(text, span))
    return [
        offset
        for offset in offsets
        if not (index := bisect_left(whole, (offset, 0))) or offset > whole[index - 1][1] + 1
    ]


def _is_whole_value(text: str, span: Span) -> bool:
    opening = _VALUE_OPENING.search(text, max(0, span.start - _LONGEST_OPENING), span.start)
    if opening is None or span.reach == "here":
        return False
    return text[span.end : span.end + 1] in ((opening[1],) if opening[1] else ("", "\r", "\n"))


def around_placeholders(text: str, spans: list[Span]) -> list[Span]:
    """What touches a placeholder was misread, unless a random piece is left: a key written right beside it."""
    holes = [found.span() for found in shapes.PLACEHOLDER.finditer(text)]
    return [
        piece
        for span in spans
        for piece in _without(span, holes)
        if piece is span or (piece.end - piece.start >= 16 and shapes.looks_random(text[piece.start : piece.end]))
    ]


def _without(span: Span, holes: list[tuple[int, int]]) -> Iterator[Span]:
    """The pieces of the span outside the sorted, disjoint holes: the span itself if none touches it."""
    first = bisect_right(holes, span.start, key=lambda hole: hole[1])
    last = bisect_left(holes, span.end, key=lambda hole: hole[0])
    if first >= last:
        yield span
        return
    position = span.start
    for start, end in [*holes[first:last], (span.end, span.end)]:
        if start > position:
            yield Span(position, start, span.kind)
        position = end


def _noting_cut(text: str, span: Span) -> Span:
    return span._replace(reach="here", truncated=True) if text.startswith(_CUT_MARK, span.end) else span
