"""Restoring one reply, whole or as a stream of bytes. Each format fills in what its events mean.

Text goes out at once, less a possible start of a placeholder. A tool call gets a slot in the output, which is filled
when the call is complete and judged. What follows an open slot waits behind it, so that the order holds.
"""

import re
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterable
from typing import ClassVar

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.wire.json_text import FormatError, Json, parse_object, to_bytes
from mantlet.wire.restoring import Restoring
from mantlet.wire.sse import Event, Splitter

_QUICK_BYTES = 64 * 1024
_WRONG_SHAPE = (TypeError, AttributeError, LookupError, RecursionError)
_NOT_UNDERSTOOD = "The provider's reply is not in the format that was asked for, so its tool calls cannot be judged."


class Slot:
    def __init__(self) -> None:
        self.events: list[Event] | None = None


class Reply(ABC):
    """Give it a whole body with `restore`, or a stream with `feed` and `finish`."""

    sign_of_call: ClassVar[re.Pattern[bytes]]

    def __init__(self, restoring: Restoring) -> None:
        self._restoring = restoring
        self._splitter = Splitter()
        self._received: list[bytes] = []
        self._outgoing: deque[Event | Slot] = deque()
        self._held_bytes = 0

    def restore(self, body: bytes) -> bytes:
        """A reply that was not streamed. What is not a JSON object comes back as it is."""
        try:
            reply = parse_object(body)
        except FormatError:
            return body
        try:
            return to_bytes(reply) if self._restore_whole(reply) else body
        except _WRONG_SHAPE:
            self._not_understood()
            return body

    def feed(self, data: bytes) -> bytes:
        """The bytes to pass on now: always whole events."""
        self.receive(data)
        return self.process()

    def receive(self, data: bytes) -> None:
        """The first half of `feed`, after which `may_block` tells where to run the second."""
        self._received += self._splitter.feed(data)

    @property
    def may_block(self) -> bool:
        """Whether `process` may take long: judging a call can ask a package registry."""
        return self._holds_call() or any(
            len(frame) > _QUICK_BYTES or self.sign_of_call.search(frame) for frame in self._received
        )

    def process(self) -> bytes:
        frames, self._received = self._received, []
        ready: list[bytes] = []
        for frame in frames:
            self._count_held(len(frame))
            try:
                event = Event.parse(frame)
                if self._is_keep_alive(event):
                    ready.append(frame)
                    continue
                self._outgoing += list(self._on_event(event))
            except _WRONG_SHAPE:
                self._not_understood()
                ready.append(frame)
            ready += self._take_ready()
        return b"".join(ready)

    def finish(self) -> bytes:
        """What was still held when the stream ended."""
        self._received += self._splitter.finish()
        last = self.process()
        try:
            self._outgoing += list(self._flush())
        except _WRONG_SHAPE:
            self._not_understood()
        rest = b"".join(self._take_ready())
        unterminated = last and rest and not last.endswith((b"\n\n", b"\r\n\r\n"))
        return last + (b"\n\n" if unterminated else b"") + rest

    @abstractmethod
    def _restore_whole(self, reply: Json) -> bool:
        """Restore in place, and say whether anything changed."""

    @abstractmethod
    def _on_event(self, event: Event) -> Iterable[Event | Slot]:
        """What goes out in the event's place."""

    @abstractmethod
    def _flush(self) -> Iterable[Event]:
        """Give up all held text and settle all open calls."""

    @abstractmethod
    def _holds_call(self) -> bool: ...

    def _serialise(self, event: Event) -> bytes:
        return bytes(event)

    def _is_keep_alive(self, event: Event) -> bool:
        return not event.payload or event.data.get("type") == "ping"

    def _take_ready(self) -> list[bytes]:
        ready: list[bytes] = []
        while self._outgoing:
            first = self._outgoing[0]
            events = first.events if isinstance(first, Slot) else [first]
            if events is None:
                break
            self._outgoing.popleft()
            ready += map(self._serialise, events)
        return ready

    def _count_held(self, size: int) -> None:
        self._held_bytes = self._held_bytes + size if self._holds_call() else 0
        if self._held_bytes > limits.REQUEST_BYTES:
            raise LimitError(f"A tool call in the reply is larger than the limit of {limits.REQUEST_BYTES:,} bytes.")

    def _not_understood(self) -> None:
        """Text may keep its placeholders, but a call may not pass unjudged."""
        if self._restoring.judges_calls:
            raise FormatError(_NOT_UNDERSTOOD) from None
