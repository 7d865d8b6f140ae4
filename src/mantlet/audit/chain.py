"""How an entry is stored: one line of ASCII JSON that ends with its own keyed hash and that of the entry before.

Each line can be checked alone, so damage is located exactly and the entries after it stay trustworthy.
"""

import json
import math
import re
from collections.abc import Mapping
from hashlib import blake2b
from typing import Any, NamedTuple

VERSION = 1
OPENING = b'{"v":%d,"seq":' % VERSION
MAC_CHARS = 32
NO_MAC = b"0" * MAC_CHARS
FIELDS_BYTES = 32 * 1024
"""Longer fields are shortened, so that writing a large file does not copy it into the record."""

_OWN_FIELDS = frozenset({"v", "seq", "time", "event", "prev", "mac"})
_MAC_FIELD_BYTES = len(b',"mac":""}\n') + MAC_CHARS
_START = rb'\{"v":\d+,"seq":(\d+),"time":"([^"]+)","event":"(\w*)'
_encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False, check_circular=False).encode


class Link(NamedTuple):
    """An authentic entry's place in the chain."""

    seq: int
    time: str
    event: str
    prev: bytes
    mac: bytes


class Chain:
    def __init__(self, key: bytes) -> None:
        self._keyed = blake2b(key=blake2b(key).digest(), digest_size=MAC_CHARS // 2)

    def mac(self, data: bytes) -> bytes:
        digest = self._keyed.copy()
        digest.update(data)
        return digest.hexdigest().encode()

    def seal(self, seq: int, time: bytes, content: bytes, prev: bytes) -> tuple[bytes, bytes]:
        """The line to store, and its hash."""
        body = b'%b%d,"time":"%b",%b,"prev":"%b"' % (OPENING, seq, time, content, prev)
        mac = self.mac(body)
        return b'%b,"mac":"%b"}\n' % (body, mac), mac

    def check(self, line: bytes) -> Link | None:
        """None unless the line is, byte for byte, one that `seal` made with this key."""
        body = line[:-_MAC_FIELD_BYTES]
        mac = self.mac(body)
        if not line.endswith(b',"mac":"%b"}\n' % mac) or not (start := re.match(_START, body)):
            return None
        return Link(int(start[1]), start[2].decode(), start[3].decode(), body[-MAC_CHARS - 1 : -1], mac)


def encode_content(event: str, fields: Mapping[str, Any]) -> bytes:
    """An entry's event and fields as JSON members. No value is refused: a call is recorded whatever it holds."""
    if not _OWN_FIELDS.isdisjoint(fields):
        fields = {f"{name}_" if name in _OWN_FIELDS else name: value for name, value in fields.items()}
    try:
        text = _encode({"event": event, **fields})
    except TypeError, ValueError, RecursionError:
        text = ""
    if not text or len(text) > FIELDS_BYTES:
        members = {name: _fitted(value) for name, value in fields.items()}
        text = _encode({"event": event, **members, "shortened": True})
    return text[1:-1].encode()


def _fitted(value: object) -> object:
    room = FIELDS_BYTES // 2
    while True:
        shortened = _shortened(value, room, depth=0)
        if len(_encode(shortened)) <= FIELDS_BYTES:
            return shortened
        room //= 4


def _shortened(value: object, room: int, depth: int) -> object:
    """Plain JSON of about `room` characters for each string. Text keeps both ends: padding must not hide either."""
    if value is None or isinstance(value, int) or (isinstance(value, float) and math.isfinite(value)):
        return value
    if isinstance(value, (Mapping, list, tuple, set, frozenset)):
        most = room // 64
        if depth > 16 or not most:
            return "[left out]"
        rest = f"[{len(value) - most} more left out]" if len(value) > most else ""
        if isinstance(value, Mapping):
            pairs = list(value.items())[:most] + ([("[more]", rest)] if rest else [])
            return {_shortened(str(key), room, depth): _shortened(item, room, depth + 1) for key, item in pairs}
        return [_shortened(item, room, depth + 1) for item in list(value)[:most]] + ([rest] if rest else [])
    text = str(value)
    if len(text) <= room:
        return text
    return f"{text[: room // 2]}[{len(text) - room} characters left out]{text[-room // 2 :]}"
