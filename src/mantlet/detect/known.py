"""Values that are known to be sensitive, found again in any of their forms.

A Hyperscan database cannot grow, and compiling one takes far longer than masking a message. So new values lie in an
index that needs no compiling, until searching it has cost as much as compiling would. Compiled indexes of like size are
merged.
"""

import marshal
import threading
from collections.abc import Iterable, Sequence
from typing import Any

from mantlet.detect.anchors import CompiledIndex, GrowingIndex, to_record
from mantlet.detect.scanner import UnusableDatabaseError
from mantlet.detect.span import KnownValue, Span
from mantlet.errors import StateError

_SNAPSHOT_VERSION = 1
_MERGED_FREELY = 16
"""Up to this many values, compiling again costs less than a further pass over each text."""
_GROWTH = 4
_CHARS_PER_VALUE = 30_000
"""Searching so much text without a compiled index takes as long as compiling one value."""
_MOST_UNCOMPILED = 500


class KnownValues:
    def __init__(self) -> None:
        self._compiled: list[CompiledIndex] = []
        self._recent: list[bytes] = []
        self._growing = GrowingIndex()
        self._searched = 0
        self._keys: set[str] | None = set()
        self._stored_keys = b""
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._recent) + sum(len(index.records) for index in self._compiled)

    def add(self, values: Iterable[KnownValue]) -> bool:
        """Whether any of them was new. The first kind that a value is given stays."""
        added = False
        with self._lock:
            for known in values:
                keys = self._all_keys()
                key = known.spelling if known.strong else f"{known.name}\0{known.spelling}"
                if known.spelling and key not in keys:
                    keys.add(key)
                    self._recent.append(to_record(known))
                    added = True
        return added

    def spans(self, text: str, data: bytes) -> list[Span]:
        """Unsorted, and they may overlap. `data` is the projected text."""
        recent = self._recent_spans(text, data) if self._recent else ()
        spans: list[Span] = []
        for index in self._compiled:
            spans += index.spans(text, data)
        spans += recent
        return spans

    def snapshot(self) -> bytes:
        """Holds the values in the clear: encrypt it."""
        with self._lock:
            self._compile()
            keys = self._stored_keys if self._keys is None else marshal.dumps(list(self._keys))
            return marshal.dumps((_SNAPSHOT_VERSION, keys, [index.parts for index in self._compiled]))

    @classmethod
    def from_snapshot(cls, data: bytes) -> KnownValues:
        known = cls()
        version, *content = marshal.loads(data)
        if version != _SNAPSHOT_VERSION:
            raise StateError("The vault's index of known values was written by another version of Mantlet.")
        known._stored_keys, parts = content
        known._keys = None
        known._compiled = [_loaded(each) for each in parts]
        return known

    def _all_keys(self) -> set[str]:
        if self._keys is None:
            self._keys = set(marshal.loads(self._stored_keys))
        return self._keys

    def _recent_spans(self, text: str, data: bytes) -> list[Span]:
        with self._lock:
            self._searched += len(data)
            if self._searched > _CHARS_PER_VALUE * self._merge_plan()[1] or len(self._recent) > _MOST_UNCOMPILED:
                self._compile()
                return []
            for record in self._recent[len(self._growing.records) :]:
                self._growing.add(record)
            return self._growing.spans(text, data)

    def _merge_plan(self) -> tuple[int, int]:
        """How many compiled indexes would stay as they are, and how many values would be compiled."""
        kept, count = len(self._compiled), len(self._recent)
        while kept and len(self._compiled[kept - 1].records) <= max(_MERGED_FREELY, count * _GROWTH):
            kept -= 1
            count += len(self._compiled[kept].records)
        return kept, count

    def _compile(self) -> None:
        if self._recent:
            kept = self._merge_plan()[0]
            records = [record for index in self._compiled[kept:] for record in index.records] + self._recent
            # In this order, a thread that finds no recent values finds them compiled.
            self._compiled = [*self._compiled[:kept], CompiledIndex.build(records)]
            self._recent, self._growing, self._searched = [], GrowingIndex(), 0


def _loaded(parts: Sequence[Any]) -> CompiledIndex:
    try:
        return CompiledIndex(*parts)
    except UnusableDatabaseError:
        return CompiledIndex.build(parts[1])
