"""Restoring a Messages reply. Thinking is signed, and server tools run at the provider: both keep placeholders."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mantlet.wire.json_text import Json, to_text
from mantlet.wire.reply import Reply, Slot
from mantlet.wire.restoring import RefusedCallError, Restoring, TextStream
from mantlet.wire.sse import Event

_CITED = ("cited_text", "document_title")


class _OpenCall(NamedTuple):
    start: Event
    fragments: list[str]
    slot: Slot


class MessagesReply(Reply):
    sign_of_call = re.compile(rb'"tool_use"')

    def __init__(self, restoring: Restoring) -> None:
        super().__init__(restoring)
        self._texts: dict[int, TextStream] = {}
        self._calls: dict[int, _OpenCall] = {}
        self._allowed = self._refused = False

    def _restore_whole(self, reply: Json) -> bool:
        changed = False
        blocks = reply.get("content") or []
        for index, block in enumerate(blocks):
            if block.get("type") == "text":
                changed |= self._restoring.text_in(block, "text")
                for citation in block.get("citations") or ():
                    changed |= self._restore_citation(citation)
            elif self._is_call(block):
                try:
                    args = self._restoring.call(block.get("name"), block.get("input") or {}, block.get("id"))
                    blocks[index], self._allowed = block | {"input": args}, True
                except RefusedCallError as refusal:
                    blocks[index], self._refused = {"type": "text", "text": str(refusal)}, True
                changed |= blocks[index] != block
        return self._correct_stop_reason(reply) or changed

    def _on_event(self, event: Event) -> Iterator[Event | Slot]:
        data = event.data
        kind, index = data.get("type"), data.get("index", 0)
        if kind == "content_block_start" and self._is_call(data["content_block"]):
            self._settle_call(index)
            self._calls[index] = _OpenCall(event, [], Slot())
            yield self._calls[index].slot
            return
        if index in self._calls and kind in ("content_block_delta", "content_block_stop"):
            if kind == "content_block_stop":
                self._settle_call(index)
            else:
                self._calls[index].fragments.append(data["delta"].get("partial_json") or "")
            return

        if kind == "content_block_delta":
            self._restore_piece(event, index, data["delta"])
        elif kind == "content_block_start":
            self._restore_piece(event, index, data["content_block"])
        elif kind == "content_block_stop":
            yield from self._finish_text(index)
        elif kind == "message_start" and self._restore_whole(data.get("message") or {}):
            event.changed()
        elif kind in ("message_delta", "message_stop", "error"):
            yield from self._flush()
            if self._correct_stop_reason(data.get("delta") or {}):
                event.changed()
        yield event

    def _flush(self) -> Iterator[Event]:
        for index in list(self._calls):
            self._settle_call(index, complete=False)
        for index in list(self._texts):
            yield from self._finish_text(index)

    def _holds_call(self) -> bool:
        return bool(self._calls)

    def _is_call(self, block: Json) -> bool:
        return self._restoring.judges_calls and block.get("type") == "tool_use"

    def _restore_piece(self, event: Event, index: int, piece: Json) -> None:
        if piece.get("type") in ("text", "text_delta") and (text := piece.get("text")):
            if index not in self._texts:
                self._texts[index] = self._restoring.text_stream()
            piece["text"] = self._texts[index].feed(text)
            if piece["text"] != text:
                event.changed()
        elif piece.get("type") == "citations_delta" and self._restore_citation(piece["citation"]):
            event.changed()

    def _restore_citation(self, citation: Json) -> bool:
        return "encrypted_index" not in citation and sum(self._restoring.text_in(citation, key) for key in _CITED) > 0

    def _finish_text(self, index: int) -> Iterator[Event]:
        if index in self._texts and (rest := self._texts.pop(index).finish()):
            yield _delta(index, type="text_delta", text=rest)

    def _settle_call(self, index: int, *, complete: bool = True) -> None:
        if index not in self._calls:
            return
        start, fragments, slot = self._calls.pop(index)
        block = start.data["content_block"]
        # An unfinished call without fragments is not one that takes no arguments.
        arguments = "".join(fragments) or (to_text(block.get("input") or {}) if complete else "{")
        try:
            restored = self._restoring.json_call(block.get("name"), arguments, block.get("id"))
            start.data["content_block"], self._allowed = block | {"input": {}}, True
            delta = _delta(index, type="input_json_delta", partial_json=restored)
        except RefusedCallError as refusal:
            start.data["content_block"], self._refused = {"type": "text", "text": ""}, True
            delta = _delta(index, type="text_delta", text=str(refusal))
        start.changed()
        slot.events = [start, delta, Event.typed("content_block_stop", index=index)]

    def _correct_stop_reason(self, ending: Json) -> bool:
        if ending.get("stop_reason") != "tool_use" or self._allowed or not self._refused:
            return False
        ending["stop_reason"] = "end_turn"
        return True


def _delta(index: int, **delta: str) -> Event:
    return Event.typed("content_block_delta", index=index, delta=delta)
