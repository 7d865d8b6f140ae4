"""Two indexes over short anchors of known values: one that is quick to search, and one that is quick to grow."""

import marshal
from array import array
from collections.abc import Iterable, Iterator

from mantlet.detect import forms
from mantlet.detect.forms import ANCHOR_LENGTH, Form
from mantlet.detect.scanner import Scanner, compile_literals, project
from mantlet.detect.span import Kind, KnownValue, Span

_SHARERS = 2
"""An anchor that this many forms use already is avoided: every hit must try all of them."""
_WINDOWS_TRIED = 48
_WORD = array("I").itemsize

Target = tuple[int, int, int]
"""The index of a value, the index of one of its forms, and where the anchor ends in that form."""
Rows = dict[bytes, list[Target]]


def to_record(known: KnownValue) -> bytes:
    return marshal.dumps((known.spelling, tuple(known.kind), *known[2:]))


class _Values:
    """Values stay marshalled until one is hit, so that a snapshot loads in the time it takes to copy."""

    def __init__(self, records: list[bytes]) -> None:
        self.records = records
        self._opened: dict[int, tuple[KnownValue, list[Form]]] = {}

    def _open(self, index: int) -> tuple[KnownValue, list[Form]]:
        return self._opened.get(index) or self._opened.setdefault(index, _from_record(self.records[index]))

    def _confirmed(self, text: str, hits: Iterable[tuple[Target, int]]) -> list[Span]:
        spans: list[Span] = []
        for index, number, start in dict.fromkeys((index, number, end - own) for (index, number, own), end in hits):
            known, all_forms = self._open(index)
            spans += forms.occurrences(text, start, known, all_forms[number])
        return spans


class CompiledIndex(_Values):
    """Immutable, and searched by Hyperscan."""

    def __init__(self, database: bytes, records: list[bytes], firsts: bytes, targets: bytes) -> None:
        super().__init__(records)
        self.parts = (database, records, firsts, targets)
        self._scanner = Scanner(database) if database else None
        # The targets of anchor n lie from firsts[n] to firsts[n + 1].
        self._firsts = array("I", firsts)
        self._targets = array("I", targets)

    @classmethod
    def build(cls, records: list[bytes]) -> CompiledIndex:
        rows: Rows = {}
        for index, record in enumerate(records):
            _add_anchors(rows, index, *_from_record(record))
        firsts, targets = array("I", [0]), array("I")
        for row in rows.values():
            for target in row:
                targets.extend(target)
            firsts.append(len(targets))
        return cls(compile_literals(list(rows)) if rows else b"", records, firsts.tobytes(), targets.tobytes())

    def spans(self, text: str, data: bytes) -> list[Span]:
        hits = self._scanner and self._scanner.hits(data)
        return self._confirmed(text, self._with_targets(hits)) if hits else []

    def _with_targets(self, hits: list[tuple[int, int]]) -> Iterator[tuple[Target, int]]:
        targets = self._targets
        for anchor, end in hits:
            for row in range(self._firsts[anchor], self._firsts[anchor + 1], 3):
                yield (targets[row], targets[row + 1], targets[row + 2]), end


class GrowingIndex(_Values):
    """Needs no compiling. The text is read as machine words: wherever an anchor lies, it covers one of them whole."""

    def __init__(self) -> None:
        super().__init__([])
        self._rows: Rows = {}
        self._by_word: dict[int, list[bytes]] = {}
        self._too_short: list[bytes] = []

    def add(self, record: bytes) -> None:
        index = len(self.records)
        self.records.append(record)
        for anchor in _add_anchors(self._rows, index, *self._open(index)):
            if len(anchor) < 2 * _WORD - 1:
                self._too_short.append(anchor)
            else:
                for word in array("I", b"".join([anchor[start : start + _WORD] for start in range(_WORD)])):
                    self._by_word.setdefault(word, []).append(anchor)

    def spans(self, text: str, data: bytes) -> list[Span]:
        words = self._by_word.keys() & memoryview(data)[: len(data) - len(data) % _WORD].cast("I")
        anchors = {anchor for word in words for anchor in self._by_word[word]}.union(self._too_short)
        return self._confirmed(text, self._hits(data, sorted(anchors)))

    def _hits(self, data: bytes, anchors: list[bytes]) -> Iterator[tuple[Target, int]]:
        for anchor in anchors:
            start = -1
            while (start := data.find(anchor, start + 1)) >= 0:
                yield from ((target, start + len(anchor)) for target in self._rows[anchor])


def _from_record(record: bytes) -> tuple[KnownValue, list[Form]]:
    spelling, kind, *rest = marshal.loads(record)
    known = KnownValue(spelling, Kind(*kind), *rest)
    return known, forms.forms_of(known)


def _add_anchors(rows: Rows, index: int, known: KnownValue, all_forms: list[Form]) -> list[bytes]:
    """Returns the anchors that are new."""
    new = []
    for number, form in enumerate(all_forms):
        for anchor, end in _anchors(project(form.text), rows, forms.can_be_cut(known, form)):
            if anchor not in rows:
                new.append(anchor)
            rows.setdefault(anchor, []).append((index, number, end))
    return new


def _anchors(data: bytes, rows: Rows, both_ends: bool) -> list[tuple[bytes, int]]:
    """An anchor near the start and, for a form that may be cut, one near the end; each with the offset of its end."""
    if b"\0" in data:  # Hyperscan's literals end at a NUL, so anchor in the longest piece without one.
        piece = max(data.split(b"\0"), key=len)
        found = _anchors(piece, rows, both_ends) if piece else []
        return [(anchor, data.index(piece) + end) for anchor, end in found]
    ends = range(min(len(data), ANCHOR_LENGTH), len(data) + 1)
    first = _least_used(data, ends, rows)
    return [first, _least_used(data, ends[::-1], rows)] if both_ends else [first]


def _least_used(data: bytes, ends: range, rows: Rows) -> tuple[bytes, int]:
    candidates = []
    for end in ends[:_WINDOWS_TRIED]:
        anchor = data[max(0, end - ANCHOR_LENGTH) : end]
        # A run of one character, such as the `?` of text beyond Latin-1, would be hit at every offset.
        cost = len(rows.get(anchor, ())) + _SHARERS * (len(set(anchor)) < 3)
        if cost < _SHARERS:
            return anchor, end
        candidates.append((cost, anchor, end))
    return min(candidates)[1:]
