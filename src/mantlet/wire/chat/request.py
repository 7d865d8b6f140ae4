"""Where the text stands in a Chat Completions request."""

from collections.abc import Collection

from mantlet.mask.masker import Origin
from mantlet.wire.json_text import Json
from mantlet.wire.layout import Layout, is_json_format
from mantlet.wire.reading import Reading, objects, origin_of_role, signature_of

# As compatible servers name it.
_REASONING_TEXT = ("reasoning_content", "reasoning", "reasoning_text")
_REASONING_BLOCKS = ("reasoning_details", "thinking_blocks")


class ChatLayout(Layout):
    def read_field(self, reading: Reading, body: Json, key: str) -> None:
        if key == "functions":
            reading.definitions(body, key)
        elif key in ("stop", "metadata", "response_format", "prediction"):
            reading.data(body, key, "system")
        else:
            super().read_field(reading, body, key)

    def read_message(self, reading: Reading, message: Json) -> None:
        origin, tool = origin_of_role(message.get("role")), ""
        reading.from_model = origin == "model"
        if origin == "tool":
            origin, tool = reading.result_of(message.get("tool_call_id"))
        reading.data(message, "name", origin)
        if isinstance(message.get("content"), str):
            reading.text(message, "content", origin, tool)
        else:
            for part in objects(message, "content"):
                _part(reading, part, origin, tool)
        reading.data(message, "refusal", "model")
        _calls(reading, message)
        _reasoning(reading, message)

    def without(self, message: Json, signatures: Collection[str], follows_dropped: bool) -> Json | None:
        if not any(signature_of(signature) in signatures for signature in _signatures(message)):
            return message
        dropped = (*_REASONING_TEXT, *_REASONING_BLOCKS, "reasoning_opaque")
        return {key: value for key, value in message.items() if key not in dropped}

    def asks_for_json(self, body: Json) -> bool:
        return is_json_format(body, "response_format")


def _part(reading: Reading, part: Json, origin: Origin, tool: str) -> None:
    kind = part.get("type")
    if kind in ("text", "refusal"):
        reading.text(part, kind, origin, tool)
    elif kind == "file":
        for file in objects(part, "file"):
            reading.data(file, "filename", origin)
            reading.base64(file, "file_data", origin)
    elif kind != "input_audio":
        reading.unknown(part, origin)


def _calls(reading: Reading, message: Json) -> None:
    for call in objects(message, "tool_calls"):
        for function in objects(call, "function"):
            reading.call(call.get("id"), function.get("name"))
            reading.arguments(function, "arguments")
        for custom in objects(call, "custom"):
            reading.call(call.get("id"), custom.get("name"))
            reading.data(custom, "input", "model")
    for function in objects(message, "function_call"):
        reading.arguments(function, "arguments")


def _reasoning(reading: Reading, message: Json) -> None:
    signatures = _signatures(message)
    for signature in signatures:
        reading.signed(signature)
    for key in () if signatures else (*_REASONING_TEXT, *_REASONING_BLOCKS):
        reading.data(message, key, "model")


def _signatures(message: Json) -> list[object]:
    blocks = [block for key in _REASONING_BLOCKS for block in objects(message, key)]
    found = [message.get("reasoning_opaque"), *(block.get("signature") or block.get("data") for block in blocks)]
    return [signature for signature in found if signature]
