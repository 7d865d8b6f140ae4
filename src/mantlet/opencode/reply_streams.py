"""OpenCode 2 has no hook for finished text, so replies are restored as the provider streams them."""

import os
from binascii import a2b_base64, b2a_base64
from typing import TYPE_CHECKING

from mantlet.errors import MantletError
from mantlet.opencode.exchange import Exchange
from mantlet.opencode.replies import is_shown_restored
lazy from mantlet.wire import Restoring, reply_for

if TYPE_CHECKING:
    from mantlet.wire import Reply

_OPEN_STREAMS = 64
_LOST = "The engine restarted in the middle of this reply. Send your message again."


class ReplyStreams:
    def __init__(self) -> None:
        self._open: dict[str, Reply] = {}

    def open(self, exchange: Exchange) -> str | None:
        """The id of a new stream; nothing if this reply keeps its placeholders."""
        reply = reply_for(exchange.request["path"], Restoring(exchange.session, calls=False))
        if reply is None or not is_shown_restored(exchange):
            return None
        stream = os.urandom(8).hex()
        self._open[stream] = reply
        if len(self._open) > _OPEN_STREAMS:
            del self._open[next(iter(self._open))]
        return stream

    def feed(self, exchange: Exchange) -> str:
        """Bytes of an HTTP reply in and out, in base64. A request without `data` ends the stream."""
        reply = self._take(exchange)
        if "data" not in exchange.request:
            return b2a_base64(reply.finish(), newline=False).decode()
        self._open[exchange.request["stream"]] = reply
        return b2a_base64(reply.feed(a2b_base64(exchange.request["data"])), newline=False).decode()

    def feed_frame(self, exchange: Exchange) -> str:
        """A WebSocket message in, and exactly one out."""
        reply = self._open[exchange.request["stream"]] = self._take(exchange)
        frame: str = exchange.request["frame"]
        events = reply.feed(b"data: " + frame.replace("\n", " ").encode() + b"\n\n").decode()
        frames = [line.removeprefix("data:") for line in events.split("\n") if line.startswith("data:")] or [frame]
        # Text that was held back comes out before the event that ends it, which OpenCode can do without.
        return frames[0 if '"response.output_text.done"' in frame else -1]

    def _take(self, exchange: Exchange) -> Reply:
        reply = self._open.pop(exchange.request["stream"], None)
        if reply is None:
            raise MantletError(_LOST)
        return reply
