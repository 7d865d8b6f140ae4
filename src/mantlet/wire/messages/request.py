"""Where the text stands in a Messages request."""

from collections.abc import Collection

from mantlet.mask.masker import Origin
from mantlet.wire.json_text import Json
from mantlet.wire.layout import Layout, is_json_format
from mantlet.wire.reading import Reading, objects, origin_of_role, signature_of
from mantlet.wire.restoring import REFUSAL_START

_SIGNED = {"thinking": "signature", "redacted_thinking": "data"}
_CITED = ("cited_text", "document_title", "title", "source")


class MessagesLayout(Layout):
    def read_field(self, reading: Reading, body: Json, key: str) -> None:
        if key == "system":
            _content(reading, body, key, "system")
        elif key in ("stop_sequences", "output_config", "output_format", "compaction", "context_management"):
            reading.data(body, key, "system")
        else:
            super().read_field(reading, body, key)

    def read_message(self, reading: Reading, message: Json) -> None:
        origin = origin_of_role(message.get("role"))
        reading.from_model = origin == "model"
        _content(reading, message, "content", origin)
        if reading.calls and isinstance(message["content"], list):
            _put_refusals_before_calls(message["content"])

    def without(self, message: Json, signatures: Collection[str], follows_dropped: bool) -> Json | None:
        if not signatures:
            return message
        blocks = [block for block in objects(message, "content") if signature_of(_signature(block)) not in signatures]
        return message | {"content": blocks} if blocks else None

    def asks_for_json(self, body: Json) -> bool:
        return is_json_format(body, "output_config", "format") or is_json_format(body, "output_format")


def _content(reading: Reading, parent: Json, key: str, origin: Origin, tool: str = "") -> None:
    if isinstance(parent.get(key), str):
        reading.text(parent, key, origin, tool)
        return
    for block in objects(parent, key):
        _block(reading, block, origin, tool)


def _block(reading: Reading, block: Json, origin: Origin, tool: str) -> None:
    kind = block.get("type")
    if kind == "text":
        reading.text(block, "text", origin, tool)
        for citation in objects(block, "citations"):
            for key in () if "encrypted_index" in citation else _CITED:
                reading.data(citation, key, origin)
    elif kind in ("tool_use", "server_tool_use", "mcp_tool_use"):
        reading.call(block.get("id"), block.get("name"))
        reading.arguments(block, "input")
    elif kind == "tool_result":
        _content(reading, block, "content", *reading.result_of(block.get("tool_use_id")))
    elif signature := _signature(block):
        reading.signed(signature)
    elif kind in ("image", "document"):
        reading.data(block, "title", origin)
        reading.data(block, "context", origin)
        for source in objects(block, "source"):
            _source(reading, source, origin)
    elif not (block.get("signature") or block.get("encrypted_content") or kind == "web_search_tool_result"):
        reading.unknown(block, origin)


def _source(reading: Reading, source: Json, origin: Origin) -> None:
    if source.get("type") == "text":
        reading.document(source, "data", origin)
    else:
        reading.unknown(source, "tool" if origin == "user" else origin)


def _signature(block: Json) -> object:
    key = _SIGNED.get(str(block.get("type")))
    return key and block.get(key)


def _put_refusals_before_calls(blocks: list[Json]) -> None:
    """The API takes text after a call for the end of the turn, and then misses the call's result."""
    first_call = next((index for index, block in enumerate(blocks) if block.get("type") == "tool_use"), len(blocks))
    blocks[first_call:] = sorted(blocks[first_call:], key=lambda block: not REFUSAL_START.match(str(block.get("text"))))
