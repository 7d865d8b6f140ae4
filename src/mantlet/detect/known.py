"""Values that are known to be sensitive, found again in any of their forms.

Hyperscan looks for one short anchor of each form, and Python confirms the rest. A database cannot grow, so the values
lie in a few segments: new ones go into a small segment, and segments of like size are merged.
"""

import marshal
import threading
from array import array
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from mantlet.detect import forms
from mantlet.detect.forms import ANCHOR_LENGTH, Form
from mantlet.detect.scanner import Scanner, UnusableDatabaseError, compile_literals, project
from mantlet.detect.span import Kind, KnownValue, Span
from mantlet.errors import StateError

_SNAPSHOT_VERSION = 1
_MERGED_FREELY = 64
"""Up to this many values, compiling again costs less than a further pass over each text."""
_GROWTH = 4
_SHARERS = 2
"""An anchor that this many forms use already is avoided: every hit must try all of them."""
_WINDOWS_TRIED = 48


class _Segment:
    """Immutable. Values stay marshalled until one is hit, so that a snapshot loads in the time it takes to copy."""

    def __init__(self, database: bytes, records: list[bytes], firsts: bytes, targets: bytes) -> None:
        self.parts = (database, records, firsts, targets)
        self.records = records
        self._scanner = Scanner(database) if database else None
        # The targets of anchor n are rows firsts[n] to firsts[n + 1]. A row is value, form and the anchor's end in it.
        self._firsts = array("I", firsts)
        self._targets = array("I", targets)
        self._opened: dict[int, tuple[KnownValue, list[Form]]] = {}

    @classmethod
    def build(cls, records: list[bytes]) -> "_Segment":
        rows: dict[bytes, list[int]] = {}
        uses: Counter[bytes] = Counter()
        for index, record in enumerate(records):
            known = _from_record(record)
            for number, form in enumerate(forms.forms_of(known)):
                for anchor, end in _anchors(project(form.text), uses, forms.can_be_cut(known, form)):
                    rows.setdefault(anchor, []).extend((index, number, end))
                    uses[anchor] += 1
        firsts, targets = array("I", [0]), array("I")
        for row in rows.values():
            targets.extend(row)
            firsts.append(len(targets))
        return cls(compile_literals(list(rows)) if rows else b"", records, firsts.tobytes(), targets.tobytes())

    def spans(self, text: str, data: bytes) -> Iterator[Span]:
        confirmed: set[tuple[int, int, int]] = set()
        for anchor, end in self._scanner.hits(data) if self._scanner else ():
            for row in range(self._firsts[anchor], self._firsts[anchor + 1], 3):
                index, number, anchor_end = self._targets[row : row + 3]
                if (place := (index, number, end - anchor_end)) not in confirmed:
                    confirmed.add(place)
                    known, all_forms = self._opened.get(index) or self._open(index)
                    yield from forms.occurrences(text, end - anchor_end, known, all_forms[number])

    def _open(self, index: int) -> tuple[KnownValue, list[Form]]:
        known = _from_record(self.records[index])
        return self._opened.setdefault(index, (known, forms.forms_of(known)))


class KnownValues:
    def __init__(self) -> None:
        self._segments: list[_Segment] = []
        self._pending: list[bytes] = []
        self._keys: set[str] | None = set()
        self._stored_keys = b""
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._pending) + sum(len(segment.records) for segment in self._segments)

    def add(self, values: Iterable[KnownValue]) -> bool:
        """Whether any of them was new. The first kind that a value is given stays."""
        added = False
        with self._lock:
            for known in values:
                keys = self._all_keys()
                key = known.spelling if known.strong else f"{known.name}\0{known.spelling}"
                if known.spelling and key not in keys:
                    keys.add(key)
                    self._pending.append(marshal.dumps((known.spelling, tuple(known.kind), *known[2:])))
                    added = True
        return added

    def spans(self, text: str, data: bytes) -> list[Span]:
        """Unsorted, and they may overlap. `data` is the projected text."""
        if self._pending:
            self._compile_pending()
        return [span for segment in self._segments for span in segment.spans(text, data)]

    def snapshot(self) -> bytes:
        """Holds the values in the clear: encrypt it."""
        self._compile_pending()
        with self._lock:
            keys = self._stored_keys if self._keys is None else marshal.dumps(list(self._keys))
            parts = [segment.parts for segment in self._segments]
            return marshal.dumps((_SNAPSHOT_VERSION, keys, parts, self._pending))

    @classmethod
    def from_snapshot(cls, data: bytes) -> "KnownValues":
        known = cls()
        version, *content = marshal.loads(data)
        if version != _SNAPSHOT_VERSION:
            raise StateError("The vault's index of known values was written by another version of Mantlet.")
        known._stored_keys, parts, known._pending = content
        known._keys = None
        known._segments = [_loaded(each) for each in parts]
        return known

    def _all_keys(self) -> set[str]:
        if self._keys is None:
            self._keys = set(marshal.loads(self._stored_keys))
        return self._keys

    def _compile_pending(self) -> None:
        with self._lock:
            segments, records = list(self._segments), self._pending
            if not records:
                return
            while segments and len(segments[-1].records) <= max(_MERGED_FREELY, len(records) * _GROWTH):
                records = segments.pop().records + records
            self._segments = [*segments, _Segment.build(records)]
            self._pending = []


def _loaded(parts: Sequence[Any]) -> _Segment:
    try:
        return _Segment(*parts)
    except UnusableDatabaseError:
        return _Segment.build(parts[1])


def _from_record(record: bytes) -> KnownValue:
    spelling, kind, *rest = marshal.loads(record)
    return KnownValue(spelling, Kind(*kind), *rest)


def _anchors(data: bytes, uses: Counter[bytes], both_ends: bool) -> set[tuple[bytes, int]]:
    """An anchor near the start and, for a form that may be cut, one near the end; each with the offset of its end."""
    if b"\0" in data:  # Hyperscan's literals end at a NUL, so anchor in the longest piece without one.
        piece = max(data.split(b"\0"), key=len)
        found = _anchors(piece, uses, both_ends) if piece else set()
        return {(anchor, data.index(piece) + end) for anchor, end in found}
    ends = range(min(len(data), ANCHOR_LENGTH), len(data) + 1)
    searches = [ends, ends[::-1]] if both_ends else [ends]
    return {_least_used(data, search[:_WINDOWS_TRIED], uses) for search in searches}


def _least_used(data: bytes, ends: range, uses: Counter[bytes]) -> tuple[bytes, int]:
    candidates = []
    for end in ends:
        anchor = data[max(0, end - ANCHOR_LENGTH) : end]
        # A run of one character, such as the `?` of text beyond Latin-1, would be hit at every offset.
        cost = uses[anchor] + _SHARERS * (len(set(anchor)) < 3)
        if cost < _SHARERS:
            return anchor, end
        candidates.append((cost, anchor, end))
    return min(candidates)[1:]
