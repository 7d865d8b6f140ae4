"""Server-sent events: bytes to events and back. An event that nobody changes keeps its bytes."""

import json
import re
from codecs import BOM_UTF8

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.wire.json_text import Json, to_bytes

KEEP_ALIVE = b": waiting for a tool call to finish\n\n"

# The end of a line, then an empty line. A last CR waits, because an LF may still follow it.
_EVENT_END = re.compile(rb"\n\n|[\n\r]\r(?:\n|(?=[^\n]))")
_DATA = b"data:"


class Splitter:
    def __init__(self) -> None:
        self._buffer = bytearray()

    def feed(self, data: bytes) -> list[bytes]:
        """The events that these bytes complete, each with its empty line."""
        buffer = self._buffer
        searched = max(0, len(buffer) - 2)
        buffer += data
        frames, start = [], 0
        for end in [found.end() for found in _EVENT_END.finditer(buffer, searched)]:
            frames.append(bytes(buffer[start:end]))
            start = end
        del buffer[:start]
        if len(buffer) > limits.REQUEST_BYTES:
            raise LimitError(f"An event of the reply is larger than the limit of {limits.REQUEST_BYTES:,} bytes.")
        return frames

    def finish(self) -> list[bytes]:
        """A last event without its empty line. Some clients read it all the same."""
        rest = bytes(self._buffer)
        self._buffer.clear()
        return [rest] if rest else []


class Event:
    __slots__ = ("_frame", "_other_lines", "data", "payload")

    def __init__(self, data: Json, other_lines: list[bytes], frame: bytes = b"", payload: bytes = b"") -> None:
        self.data = data
        """Empty unless the payload is a JSON object. Call `changed` after changing it."""
        self.payload = payload
        self._other_lines = other_lines
        self._frame = frame

    @classmethod
    def parse(cls, frame: bytes) -> Event:
        payload_lines, other_lines = [], []
        for line in frame.removeprefix(BOM_UTF8).splitlines():
            if line.startswith(_DATA):
                payload_lines.append(line[len(_DATA) :])
            elif line:
                other_lines.append(line)
        payload = b"\n".join(payload_lines).strip()
        try:
            data = json.loads(payload.decode(errors="replace"))
        except ValueError:
            data = None
        return cls(data if isinstance(data, dict) else {}, other_lines, frame, payload)

    @classmethod
    def typed(cls, kind: str, **fields: object) -> Event:
        """An event that is named after its type, as those of Messages and Responses are."""
        return cls({"type": kind, **fields}, [b"event: " + kind.encode()])

    def changed(self) -> None:
        self._frame = b""

    def __bytes__(self) -> bytes:
        return self._frame or b"\n".join([*self._other_lines, b"data: " + to_bytes(self.data), b"\n"])
