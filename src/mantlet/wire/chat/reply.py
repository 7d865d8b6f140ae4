"""Restoring a Chat Completions reply. Nothing marks the end of one call, so calls wait for their choice to finish."""

import re
from collections.abc import Iterator

from mantlet.wire.json_text import Json
from mantlet.wire.reply import Reply
from mantlet.wire.restoring import RefusedCallError, Restoring, TextStream
from mantlet.wire.sse import Event

_TEXTS = ("content", "refusal")
_CALL_REASONS = ("tool_calls", "function_call")
_PAYLOADS = {"function": "arguments", "custom": "input"}


class _Call:
    """A tool call, put together from its fragments."""

    def __init__(self) -> None:
        self.fields: Json = {}
        self._pieces: dict[str, list[str]] = {}

    def add(self, fragment: Json) -> None:
        for key, value in fragment.items():
            if key in _PAYLOADS and value:
                self._add_to_body(key, value)
            elif value:
                self.fields[key] = value

    def whole(self) -> Json:
        for kind, pieces in self._pieces.items():
            self.fields[kind][_PAYLOADS[kind]] = pieces[0] if len(pieces) == 1 else "".join(pieces)
        return self.fields

    def _add_to_body(self, kind: str, fragment: Json) -> None:
        body, pieces = self.fields.setdefault(kind, {}), self._pieces.setdefault(kind, [])
        for key, value in fragment.items():
            if key == _PAYLOADS[kind] and value:
                pieces.append(value)
            elif key == "name" and value and value != body.get(key):  # Some servers repeat the name, some split it.
                body[key] = body.get(key, "") + value
            elif value:
                body[key] = value


class _Choice:
    def __init__(self) -> None:
        self.texts: dict[str, TextStream] = {}
        self.calls: list[_Call] = []
        self.by_index: dict[object, _Call] = {}
        self.legacy_call: _Call | None = None
        self.has_content = self.has_refusal = False
        self.calls_passed = 0

    def take_calls(self, delta: Json) -> None:
        for fragment in delta.pop("tool_calls", None) or ():
            call = self.by_index.get(fragment.get("index"))
            # Gemini gives all calls one index, or none.
            if call is None or (fragment.get("id") and call.fields.get("id") not in (None, fragment["id"])):
                call = self.by_index[fragment.get("index")] = _Call()
                self.calls.append(call)
            call.add(fragment)
        if fragment := delta.pop("function_call", None):
            self.legacy_call = self.legacy_call or _Call()
            self.legacy_call.add({"function": fragment})

    def give_calls(self) -> Json:
        message: Json = {"tool_calls": [call.whole() for call in self.calls]} if self.calls else {}
        if self.legacy_call:
            message["function_call"] = self.legacy_call.whole()["function"]
        self.calls, self.by_index, self.legacy_call = [], {}, None
        return message

    def correct_finish_reason(self, choice: Json) -> None:
        if self.has_refusal and not self.calls_passed and choice.get("finish_reason") in _CALL_REASONS:
            choice["finish_reason"] = "stop"


class ChatReply(Reply):
    sign_of_call = re.compile(rb'"(?:tool_calls|function_call)"\s*:\s*[\[{]')

    def __init__(self, restoring: Restoring) -> None:
        super().__init__(restoring)
        self._choices: dict[int, _Choice] = {}
        self._last_chunk: Json = {}

    def _restore_whole(self, reply: Json) -> bool:
        changed = False
        for choice in reply.get("choices") or ():
            message, state = choice.get("message") or {}, _Choice()
            for key in _TEXTS:
                changed |= self._restoring.text_in(message, key)
            if self._has_calls(message):
                state.has_content = bool(message.get("content"))
                self._judge(message, state)
                state.correct_finish_reason(choice)
                changed = True
        return changed

    def _on_event(self, event: Event) -> Iterator[Event]:
        if event.payload == b"[DONE]" or event.data.get("error"):
            yield from self._flush()
        for choice in event.data.get("choices") or ():
            self._last_chunk = event.data
            index, delta = choice.get("index") or 0, choice.get("delta") or {}
            state = self._choices.get(index) or self._choices.setdefault(index, _Choice())
            if self._restore_delta(delta, state):
                event.changed()
            if choice.get("finish_reason") and (closing := self._close(state, delta)):
                yield self._chunk(index, closing)
                choice["delta"] = {}
                state.correct_finish_reason(choice)
                event.changed()
        yield event

    def _flush(self) -> Iterator[Event]:
        for index, state in self._choices.items():
            if closing := self._close(state, {}):
                yield self._chunk(index, closing)

    def _holds_call(self) -> bool:
        return any(state.calls or state.legacy_call for state in self._choices.values())

    def _has_calls(self, message: Json) -> bool:
        return self._restoring.judges_calls and bool(message.get("tool_calls") or message.get("function_call"))

    def _restore_delta(self, delta: Json, state: _Choice) -> bool:
        changed = False
        for key in _TEXTS:
            if (text := delta.get(key)) and isinstance(text, str):
                if key not in state.texts:
                    state.texts[key] = self._restoring.text_stream()
                delta[key] = state.texts[key].feed(text)
                state.has_content |= key == "content"
                changed |= delta[key] != text
        if self._has_calls(delta):
            state.take_calls(delta)
            changed = True
        return changed

    def _close(self, state: _Choice, last_delta: Json) -> Json | None:
        """The last delta together with all that was held; None if nothing was."""
        held = {key: (last_delta.get(key) or "") + rest for key, text in state.texts.items() if (rest := text.finish())}
        state.texts = {}
        if not (held := held | state.give_calls()):
            return None
        delta: Json = last_delta | held
        first_index = state.calls_passed
        if self._has_calls(delta):
            self._judge(delta, state)
        # Clients use the index as a position, so a refused call may leave no gap.
        for index, call in enumerate(delta.get("tool_calls") or (), first_index):
            call["index"] = index
        return delta

    def _judge(self, message: Json, state: _Choice) -> None:
        """Restore the calls of a message or delta, and move those that are refused into its text."""
        calls = message.pop("tool_calls", None) or ()
        if allowed := [call for call in calls if self._allows(call, message, state)]:
            message["tool_calls"] = allowed
        if (legacy := message.get("function_call")) and not self._allows({"function": legacy}, message, state):
            del message["function_call"]

    def _allows(self, call: Json, message: Json, state: _Choice) -> bool:
        try:
            if body := call.get("custom"):
                body["input"] = self._restoring.text_call(body.get("name"), body.get("input"), call.get("id"))
            else:
                body = call["function"]
                body["arguments"] = self._restoring.json_call(body.get("name"), body.get("arguments"), call.get("id"))
        except RefusedCallError as refusal:
            message["content"] = (message.get("content") or "") + ("\n\n" if state.has_content else "") + str(refusal)
            state.has_content = state.has_refusal = True
            return False
        state.calls_passed += 1
        return True

    def _chunk(self, index: int, delta: Json) -> Event:
        envelope = {key: value for key, value in self._last_chunk.items() if key != "usage"}
        return Event(envelope | {"choices": [{"index": index, "delta": delta, "finish_reason": None}]}, [])
