"""Where the text stands in a Responses request."""

from collections.abc import Collection
from typing import TYPE_CHECKING, Any

from mantlet.mask.masker import Origin
from mantlet.wire.json_text import Json
from mantlet.wire.layout import Layout, is_json_format
from mantlet.wire.reading import Reading, objects, origin_of_role
from mantlet.wire.responses import refusals
from mantlet.wire.responses.calls import tool_name

if TYPE_CHECKING:
    from mantlet.session import Session

_TEXT_PARTS = {"input_text": "text", "output_text": "text", "text": "text", "refusal": "refusal"}
_MEDIA_PARTS = ("input_audio", "audio", "input_video")
_OTHERS_OF_THE_MODEL = ("reasoning", "program", "mcp_approval_request")


class ResponsesLayout(Layout):
    conversation_key = "input"

    def messages(self, body: Json) -> list[Any] | None:
        return None if isinstance(body.get("input"), str | None) else super().messages(body)

    def prepare(self, body: Json, session: Session) -> None:
        items = self.messages(body)
        if items and any(isinstance(item, dict) and refusals.is_stand_in(item) for item in items):
            items = body["input"] = _without_stand_ins(list(objects(body, "input")), session)
        previous = body.get("previous_response_id")
        if previous and (answers := refusals.answers_owed(session, str(previous))):
            typed = [{"role": "user", "content": body["input"]}] if body.get("input") else []
            body["input"] = answers + (typed if items is None else items)

    def read_field(self, reading: Reading, body: Json, key: str) -> None:
        if key == "instructions" and isinstance(body[key], str):
            reading.text(body, key, "system")
        elif key == "input":
            reading.text(body, key, "user")
        elif key == "prompt" and isinstance(body[key], dict):
            for variables in objects(body[key], "variables"):
                for name in variables:
                    _content(reading, variables, name, "user")
        elif key in ("metadata", "text"):
            reading.data(body, key, "system")
        else:
            super().read_field(reading, body, key)

    def read_message(self, reading: Reading, message: Json) -> None:
        kind = str(message.get("type") or ("message" if "content" in message else ""))
        is_call = kind.endswith("_call")
        reading.from_model = is_call or kind in _OTHERS_OF_THE_MODEL or message.get("role") == "assistant"
        if is_call:
            reading.call(message.get("call_id"), tool_name(message))
        if kind == "message":
            _content(reading, message, "content", origin_of_role(message.get("role")))
        elif kind == "function_call":
            reading.arguments(message, "arguments")
        elif kind.endswith("_call_output"):
            _content(reading, message, "output", *reading.result_of(message.get("call_id") or message.get("id")))
        elif signature := message.get("encrypted_content"):
            if kind == "reasoning":
                reading.signed(signature)
        elif "tools" in message:
            reading.definitions(message, "tools")
        elif kind == "image_generation_call":
            reading.data(message, "revised_prompt", "model")
        elif kind == "local_shell_call":
            reading.arguments(message, "action")
        else:
            reading.unknown(message, "model" if reading.from_model else "tool")

    def without(self, message: Json, signatures: Collection[str], follows_dropped: bool) -> Json | None:
        return None if signatures else _unlinked(message) if follows_dropped else message

    def asks_for_json(self, body: Json) -> bool:
        return is_json_format(body, "text", "format")


def _content(reading: Reading, parent: Json, key: str, origin: Origin, tool: str = "") -> None:
    if isinstance(parent.get(key), str):
        reading.text(parent, key, origin, tool)
        return
    for part in objects(parent, key):
        kind = str(part.get("type"))
        if kind in _TEXT_PARTS:
            reading.text(part, _TEXT_PARTS[kind], origin, tool)
            reading.unknown(part.get("annotations"), origin)
        elif kind == "input_file":
            reading.data(part, "filename", origin)
            reading.url(part, "file_url", origin)
            reading.base64(part, "file_data", origin)
        elif "stdout" in part:
            reading.text(part, "stdout", origin, tool)
            reading.text(part, "stderr", origin, tool)
        elif kind not in _MEDIA_PARTS:
            reading.unknown(part, origin)


def _unlinked(item: Json) -> Json:
    """The API wants the reasoning that preceded an item, if it knows the item by its id."""
    optional = item.get("type") in ("message", "function_call", "custom_tool_call", "shell_call", "apply_patch_call")
    return {key: value for key, value in item.items() if key != "id"} if optional else item


def _without_stand_ins(items: list[Json], session: Session) -> list[Json]:
    """The API wants reasoning to be followed by the item that it led to, so that goes with the refused call."""
    kept: list[Json] = []
    after_dropped = False
    for item in items:
        if refusals.is_stand_in(item):
            while kept and (kept[-1].get("type") == "reasoning" or str(kept[-1].get("id")).startswith("rs_")):
                kept.pop()
                after_dropped = True
            kept.append(refusals.as_plain_message(session, item))
        else:
            after_dropped = after_dropped and str(item.get("type")).endswith("_call")
            kept.append(_unlinked(item) if after_dropped else item)
    return kept
