"""The backstop's view of a request body, in any provider's format.

The hooks have masked the conversation by then. This finds what passes them: descriptions of MCP tools, text that
other plugins add, and a value that was learned while the request was being put together.
"""

import json
from collections.abc import Iterator
from typing import Any

from mantlet.opencode.fields import Field, Item, Path, read_tool

_SYSTEM = ("system", "instructions", "systemInstruction", "system_instruction")
_TOOLS = ("tools", "toolConfig")
_WRAPPERS = ("request", "prompt", "input", "messages", "contents")
_SCHEMAS = ("parameters", "input_schema", "inputSchema", "parametersJsonSchema")
# The model's own turns hold signatures, and the provider has seen them anyway.
_FROM_MODEL = ("assistant", "model", "function_call", "custom_tool_call", "reasoning", "compaction", "item_reference")
_IDS = ("id", "call_id", "tool_call_id", "tool_use_id", "toolUseId")
_MEDIA = ("image_url", "file_data", "input_audio", "inlineData", "inline_data", "bytes", "encrypted_content")


def read_body(item: Any) -> Item:
    """The plugin sends each top-level field as a name and its value, and then each message as JSON text."""
    if isinstance(item, str):
        message = json.loads(item)
        system = isinstance(message, dict) and message.get("role") in ("system", "developer")
        return Item("body system" if system else "body", list(_texts((), message)), decoded=message)
    name, value = item
    if name in _TOOLS:
        return Item("tools", list(_tools((1,), value)))
    if name in _SYSTEM:
        return Item("body system", list(_texts((1,), value)))
    return Item("body", list(_texts((1,), value)) if name in _WRAPPERS else ())


def _texts(path: Path, value: Any) -> Iterator[Field]:
    if isinstance(value, str):
        yield Field(path, value, "tool")
    elif isinstance(value, list):
        for index, child in enumerate(value):
            yield from _texts((*path, index), child)
    elif isinstance(value, dict) and value.get("role", value.get("type")) not in (*_FROM_MODEL, "base64"):
        for key, child in value.items():
            if key not in ("role", "type", *_IDS, *_MEDIA):
                yield from _texts((*path, key), child)


def _tools(path: Path, value: Any) -> Iterator[Field]:
    if isinstance(value, dict) and isinstance(value.get("name"), str):
        yield from read_tool(path, value["name"], value, _SCHEMAS)
    elif isinstance(value, (dict, list)):
        for key, child in value.items() if isinstance(value, dict) else enumerate(value):
            yield from _tools((*path, key), child)
