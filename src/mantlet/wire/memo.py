"""The pieces that were masked lately. Clients send the whole history each turn, and only its end is new."""

import hashlib
import marshal
import threading
from typing import Any

from mantlet import limits
from mantlet.wire.pieces import Piece

_GENERATION_BYTES = 16 * limits.MIB
_PIECE_OVERHEAD_BYTES = 600
# Later versions write shared objects as references, so equal values could differ.
_MARSHAL_VERSION = 2


def fingerprint(value: Any, context: bytes) -> bytes:
    digest = hashlib.sha256(context)
    digest.update(marshal.dumps(value, _MARSHAL_VERSION))
    return digest.digest()


class Memo:
    """Holds only masked text, in two generations: what goes unused for a whole one is forgotten."""

    def __init__(self) -> None:
        self._young: dict[bytes, Piece] = {}
        self._old: dict[bytes, Piece] = {}
        self._young_bytes = 0
        self._lock = threading.Lock()

    def get(self, key: bytes) -> Piece | None:
        piece = self._young.get(key)
        if piece is None and (piece := self._old.get(key)):
            self.put(key, piece)
        return piece

    def put(self, key: bytes, piece: Piece) -> Piece:
        size = len(piece.json) + _PIECE_OVERHEAD_BYTES
        if piece.flagged or size > _GENERATION_BYTES // 2:
            return piece
        with self._lock:
            if self._young_bytes + size > _GENERATION_BYTES:
                self._old, self._young, self._young_bytes = self._young, {}, 0
            self._young[key] = piece
            self._young_bytes += size
        return piece
