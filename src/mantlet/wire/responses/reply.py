"""Restoring a Responses reply. A stream repeats each value in several events, and every copy is restored alike."""

import re
from collections.abc import Iterator

from mantlet.wire.json_text import Json
from mantlet.wire.reply import Reply, Slot
from mantlet.wire.responses import refusals
from mantlet.wire.responses.calls import restore_call, runs_on_client
from mantlet.wire.restoring import MALFORMED, RefusedCallError, Restoring, TextStream
from mantlet.wire.sse import Event

_TEXT_KEYS = {"output_text": "text", "refusal": "refusal"}
_TEXT_DELTAS = {f"response.{kind}.delta" for kind in _TEXT_KEYS}
_TEXT_ENDS = {f"response.{kind}.done": key for kind, key in _TEXT_KEYS.items()}
_STREAMED_ARGUMENTS = {
    "function_call": ("response.function_call_arguments", "arguments"),
    "custom_tool_call": ("response.custom_tool_call_input", "input"),
}
_ENDINGS = ("response.completed", "response.incomplete", "response.failed")


class ResponsesReply(Reply):
    sign_of_call = re.compile(rb'_call"')

    def __init__(self, restoring: Restoring) -> None:
        super().__init__(restoring)
        self._texts: dict[tuple[int, int], tuple[TextStream, Json]] = {}
        """Each open text, with its last delta."""
        self._open_calls: dict[int, tuple[Json, Slot]] = {}
        self._judged: dict[str, Json] = {}
        """What goes out for each call. Judging twice would use up two approvals."""
        self._refused: list[tuple[Json, str]] = []
        self._sequence: int | None = None

    def _restore_whole(self, reply: Json) -> bool:
        changed = False
        items = reply.get("output") or []
        for index, item in enumerate(items):
            if self._is_call(item):
                items[index] = self._judge(item)
                changed |= items[index] != item
            else:
                changed |= self._restore_message(item)
        if self._refused and reply.get("id"):
            refusals.keep_answers(self._restoring.session, reply["id"], self._refused)
        return changed | self._restoring.text_in(reply, "output_text")

    def _on_event(self, event: Event) -> Iterator[Event | Slot]:
        data = event.data
        kind, index = data.get("type"), data.get("output_index", 0)
        if self._sequence is None:
            self._sequence = data.get("sequence_number")
        if kind in _TEXT_DELTAS:
            self._restore_delta(event)
        elif self._is_call(item := data.get("item") or {}):
            if index not in self._open_calls:
                self._open_calls[index] = item, Slot()
                yield self._open_calls[index][1]
            if kind == "response.output_item.done":
                self._settle(index, self._judge(item))
            return
        elif index in self._open_calls and "output_index" in data:
            return
        else:
            yield from self._before_copy(data)
            if self._restore_copy(data):
                event.changed()
        yield event

    def _flush(self) -> Iterator[Event]:
        for index, (call, _) in list(self._open_calls.items()):
            self._settle(index, self._judged.get(_identity(call)) or self._refuse(call, MALFORMED))
        yield from self._finish_texts(list(self._texts))

    def _holds_call(self) -> bool:
        return bool(self._open_calls)

    def _serialise(self, event: Event) -> bytes:
        """Events were added and left out, so they are numbered anew."""
        if isinstance(self._sequence, int) and ("sequence_number" in event.data or not event.payload):
            if event.data.get("sequence_number") != self._sequence:
                event.data["sequence_number"] = self._sequence
                event.changed()
            self._sequence += 1
        return bytes(event)

    def _is_call(self, item: Json) -> bool:
        return self._restoring.judges_calls and runs_on_client(item)

    def _restore_delta(self, event: Event) -> None:
        data, place = event.data, _place(event.data)
        stream = self._texts[place][0] if place in self._texts else self._restoring.text_stream()
        self._texts[place] = stream, data
        text = data["delta"]
        data["delta"] = stream.feed(text)
        if data["delta"] != text:
            event.changed()

    def _before_copy(self, data: Json) -> Iterator[Event]:
        """What is held of the things that this event ends."""
        kind = data.get("type")
        if kind in _TEXT_ENDS or kind == "response.content_part.done":
            yield from self._finish_texts([_place(data)])
        elif kind == "response.output_item.done":
            yield from self._finish_texts([place for place in self._texts if place[0] == _place(data)[0]])
        elif kind in _ENDINGS or kind == "error":
            for item in filter(self._is_call, (data.get("response") or {}).get("output") or ()):
                self._judge(item)
            yield from self._flush()

    def _restore_copy(self, data: Json) -> bool:
        kind = data.get("type")
        if kind in _TEXT_ENDS:
            return self._restoring.text_in(data, _TEXT_ENDS[kind])
        if kind in _ENDINGS:
            return self._restore_whole(data.get("response") or {})
        return self._restore_part(data.get("part") or {}) | self._restore_message(data.get("item") or {})

    def _restore_message(self, item: Json) -> bool:
        return item.get("type") == "message" and sum(map(self._restore_part, item.get("content") or ())) > 0

    def _restore_part(self, part: Json) -> bool:
        return part.get("type") in _TEXT_KEYS and self._restoring.text_in(part, _TEXT_KEYS[part["type"]])

    def _finish_texts(self, places: list[tuple[int, int]]) -> Iterator[Event]:
        for stream, last in [self._texts.pop(place) for place in places if place in self._texts]:
            if rest := stream.finish():
                fields = {key: last[key] for key in ("item_id", "output_index", "content_index") if key in last}
                yield Event.typed(last["type"], **fields, delta=rest, logprobs=[])

    def _judge(self, call: Json) -> Json:
        if _identity(call) not in self._judged:
            try:
                self._judged[_identity(call)] = call | restore_call(self._restoring, call)
            except RefusedCallError as refusal:
                self._refuse(call, str(refusal))
        return self._judged[_identity(call)]

    def _refuse(self, call: Json, text: str) -> Json:
        self._refused.append((call, text))
        self._judged[_identity(call)] = refusals.stand_in(self._restoring.session, call, text)
        return self._judged[_identity(call)]

    def _settle(self, index: int, item: Json) -> None:
        self._open_calls.pop(index)[1].events = _events_of(index, item)


def _place(data: Json) -> tuple[int, int]:
    return data.get("output_index", 0), data.get("content_index", 0)


def _identity(call: Json) -> str:
    return str(call.get("call_id") or call.get("id") or call)


def _events_of(index: int, item: Json) -> list[Event]:
    """The events that would have streamed a finished call, or the message in its place."""
    where = {"item_id": item.get("id"), "output_index": index}
    empty: Json = {}
    middle = []
    if item["type"] == "message":
        part, empty = item["content"][0], {"content": []}
        where["content_index"] = 0
        middle = [
            Event.typed("response.content_part.added", **where, part=part | {"text": ""}),
            Event.typed("response.output_text.delta", **where, delta=part["text"], logprobs=[]),
            Event.typed("response.output_text.done", **where, text=part["text"], logprobs=[]),
            Event.typed("response.content_part.done", **where, part=part),
        ]
    elif item["type"] in _STREAMED_ARGUMENTS:
        name, key = _STREAMED_ARGUMENTS[item["type"]]
        empty = {key: ""}
        middle = [
            Event.typed(f"{name}.delta", **where, delta=item[key]),
            Event.typed(f"{name}.done", **where, **{key: item[key]}),
        ]
    added = item | empty | ({"status": "in_progress"} if "status" in item else {})
    return [
        Event.typed("response.output_item.added", output_index=index, item=added),
        *middle,
        Event.typed("response.output_item.done", output_index=index, item=item),
    ]
