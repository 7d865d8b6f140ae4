"""Where the text stands in what OpenCode sends to a provider. Fields are chosen by their place, never by key name."""

import re
from binascii import a2b_base64
from collections.abc import Callable, Iterator, Mapping, Sequence
from string import ascii_letters, digits
from typing import Any, NamedTuple

from mantlet.json_walk import strings
from mantlet.mask.masker import Origin
from mantlet.policy.effects.shapes import shape_of

Json = Mapping[str, Any]
Path = tuple[str | int, ...]

OWN_TOOLS = ("mantlet_status", "mantlet_check_text", "mantlet_approve")

_NOTICE_STAND_IN = "[Mantlet told the user something.]"
"""OpenCode 2 shows a plugin's notice only as part of a message. The plugin writes this one."""
_WHOLE = r"(?s).+"
_BACKGROUND_COMMAND = r'(?s)(?<=" command=").*?(?=">\n)'
_TEXT_FILE = r"data:(?:text/|[^,;]*(?:json|xml|yaml|toml|script|x-sh\b|sql))[^,]*;base64,"
_FROM_MCP = (
    r"(?s)(<mcp_instructions>.*?</mcp_instructions>"
    r"|\A(?:# |The )Code Mode.*?(?=\n\n(?:<mcp_instructions>|Skills provide|Instructions from: )|\Z))"
)
_LINE_CHARS = 2000
_LONGEST_KEY = 256
_KEY_CHARACTERS = f"{ascii_letters}{digits}_+/=.-"
_SIGNATURES = ("signature", "redactedData", "reasoningEncryptedContent", "thoughtSignature", "reasoningOpaque")


class Source(NamedTuple):
    """Text to inspect for injected instructions."""

    text: str
    origin: Origin
    tool: str = ""


class Field(NamedTuple):
    """A text, or a JSON value with texts in it."""

    path: Path
    value: Any
    origin: Origin
    sources: Sequence[Source] = ()
    takes_notes: bool = False
    """Whether Mantlet may add its own words here."""
    skips_keys: bool = False
    restored: str = ""
    """A pattern for the parts that Mantlet may have restored, and that the host stored in that form."""
    cuts_lines: bool = False
    data_url: str = ""
    """What stands in front of the text, if it is held in base64."""


class Item(NamedTuple):
    """A message, or another part of a request that changes as one."""

    role: str
    fields: Sequence[Field]
    id: str = ""
    signed: Sequence[tuple[str, Path]] = ()
    """Signed reasoning: it stays untouched, or is dropped whole."""
    decoded: Any = None
    """The value that the paths lead into, if the plugin holds the item as JSON text."""


Reader = Callable[[Any], Item]


def origin_of(tool: str) -> Origin:
    """OpenCode's names do not tell an MCP tool from a plugin's, and code mode returns what MCP tools said."""
    kind = "own" if tool in OWN_TOOLS else shape_of(tool).kind
    if kind in ("webfetch", "websearch"):
        return "web"
    return "mcp" if kind in ("mcp", "unknown", "execute") else "tool"


def without_cut_words(output: str) -> str:
    """`read` and `grep` cut long lines before any plugin sees them, and most of a key would no longer look like one."""

    def shortened(line: str) -> str:
        kept, dots, remark = line.rpartition("...")
        if len(kept) < _LINE_CHARS or not re.fullmatch(r"( \(line truncated[^)]*\))?", remark):
            return line
        whole_words = kept.rstrip(_KEY_CHARACTERS)
        return whole_words + dots + remark if len(kept) - len(whole_words) <= _LONGEST_KEY else line

    return "\n".join(map(shortened, output.split("\n"))) if "..." in output else output


def read_definition(definition: Any) -> Item:
    return Item("tools", [Field((), definition, "system")])


def read_tool(path: Path, name: str, tool: Json, schema_keys: Sequence[str]) -> Iterator[Field]:
    """A tool's description and schema. A warning about either goes with the description."""
    origin: Origin = "mcp" if origin_of(name) == "mcp" else "system"
    schemas = [Field((*path, key), tool[key], origin) for key in schema_keys if key in tool]
    description = tool.get("description") or ""
    text = "\n".join([description, *(text for schema in schemas for text in strings(schema.value))])
    yield Field((*path, "description"), description, origin, [Source(text, origin, name)] if origin == "mcp" else ())
    yield from schemas


def read_system_1(text: str) -> Item:
    return Item("system", [_system_text((), text)])


def read_message_1(message: Json) -> Item:
    fields: list[Field] = []
    signed = []
    for index, part in enumerate(message["parts"]):
        path: Path = ("parts", index)
        if part["type"] == "reasoning" and (signature := _signature(part.get("metadata"))):
            signed.append((signature, path))
        elif part["type"] in ("text", "reasoning") and message["role"] == "assistant":
            fields.append(Field((*path, "text"), part["text"], "model"))
        elif part["type"] == "text" and not part.get("ignored"):
            fields.append(_content((*path, "text"), part["text"], "tool" if part.get("synthetic") else "user"))
        elif part["type"] == "tool":
            fields += _tool_state_1((*path, "state"), part["tool"], part["state"])
        elif part["type"] == "file":
            fields += _file(path, part, "url", "filename")
        elif part["type"] == "subtask":
            fields += [Field((*path, key), part.get(key), "user") for key in ("prompt", "description")]
    return Item(message["role"], fields, message.get("id") or "", signed)


def _tool_state_1(path: Path, tool: str, state: Json) -> Iterator[Field]:
    yield Field((*path, "input"), state.get("input"), "model", skips_keys=True)
    metadata = state.get("metadata") or {}
    if "output" in state:
        output = _content((*path, "output"), state["output"], origin_of(tool), tool)
        # A pruned output is not sent, and a note would vanish with it.
        yield output._replace(restored=_WHOLE, takes_notes=output.takes_notes and not state.get("pruned"))
    elif metadata.get("interrupted") and "output" in metadata:
        yield _content((*path, "metadata", "output"), metadata["output"], origin_of(tool), tool)
    if "error" in state:
        yield _content((*path, "error"), state["error"], origin_of(tool), tool)
    for index, attachment in enumerate(state.get("attachments") or ()):
        yield from _file((*path, "attachments", index), attachment, "url", "filename")


def read_request_2(item: Json) -> Item:
    """The plugin sends the tools, then the system text, then each message."""
    if "role" in item:
        return _message_2(item)
    if "system" in item:
        parts = enumerate(item["system"])
        return Item("system", [_system_text(("system", index, "text"), part["text"]) for index, part in parts])
    tools = (item.get("tools") or {}).items()
    return Item("tools", [field for name, tool in tools for field in read_tool(("tools", name), name, tool, ["input"])])


def read_title_2(item: Json) -> Item:
    """The first prompt, quoted. It is inspected as it was typed, so that a blocked prompt is not sent here either."""
    read = read_request_2(item)
    if read.role != "user":
        return read._replace(role="title")
    fields = []
    for field in read.fields:
        quoted = re.search(r"(?s)<message>\n(.*)\n</message>", str(field.value))
        fields.append(field._replace(sources=[Source(quoted[1], "user")] if quoted else ()))
    return read._replace(fields=fields)


def _message_2(message: Json) -> Item:
    role, content = message["role"], message["content"]
    if [part.get("text") for part in content] == [_NOTICE_STAND_IN]:
        return Item("notice", ())
    fields: list[Field] = []
    signed = []
    for index, part in enumerate(content):
        path: Path = ("content", index)
        native = part.get("providerMetadata") or part.get("native")
        if part["type"] == "reasoning" and (signature := part.get("encrypted") or _signature(native)):
            signed.append((signature, path))
        elif part["type"] == "tool-call":
            fields.append(Field((*path, "input"), part.get("input"), "model", skips_keys=True))
        elif part["type"] == "tool-result":
            fields += _tool_result_2((*path, "result", "value"), part["name"], part["result"])
        elif part["type"] == "media":
            fields.append(Field((*path, "filename"), part.get("filename"), "tool"))
        elif part.get("text"):
            fields.append(_text_2((*path, "text"), part, message))
    # A tool's result has no id but that of its call.
    item_id = message.get("id") or next((part["id"] for part in content if "id" in part), "")
    return Item("update" if role == "system" else role, fields, item_id, signed)


def _text_2(path: Path, part: Json, message: Json) -> Field:
    text = part["text"]
    if message["role"] == "assistant":
        return Field(path, text, "model")
    if message["role"] == "system":
        return _system_text(path, text)
    typed = (message.get("metadata") or {}).get("mantlet") == "prompt"
    if typed and not text.startswith(("\n\nAttached ", "<skill_content")):
        return _content(path, text, "user")
    return _content(path, text, "tool")._replace(restored=_BACKGROUND_COMMAND if text.startswith("<shell ") else "")


def _tool_result_2(path: Path, tool: str, result: Json) -> Iterator[Field]:
    value, origin = result.get("value"), origin_of(tool)
    if result["type"] == "content":
        yield from _tool_content_2(path, tool, value or ())
    elif result["type"] == "error" and isinstance(value, dict) and "message" in value.get("error", ()):
        details = (key for key in value["error"] if key != "message")
        yield from (Field((*path, "error", key), value["error"][key], origin) for key in details)
        yield _content((*path, "error", "message"), value["error"]["message"], origin, tool)
        yield from _tool_content_2((*path, "content"), tool, value.get("content") or ())
    else:
        yield _content(path, value, origin, tool)


def _tool_content_2(path: Path, tool: str, parts: Sequence[Json]) -> Iterator[Field]:
    for index, part in enumerate(parts):
        if part["type"] == "text":
            yield _content((*path, index, "text"), part["text"], origin_of(tool), tool)
        else:
            yield from _file((*path, index), part, "uri", "name")


def _content(path: Path, value: Any, origin: Origin, tool: str = "") -> Field:
    """What a person, a file or a tool said."""
    sources = () if tool in OWN_TOOLS else [Source("\n".join(strings(value)), origin, tool)]
    is_text = isinstance(value, str)
    cuts_lines = is_text and tool in ("read", "grep")
    return Field(path, value, origin, sources, takes_notes=is_text, skips_keys=True, cuts_lines=cuts_lines)


def _system_text(path: Path, text: str) -> Field:
    """Instruction files, with what MCP servers say about themselves and, in code mode, about their tools."""
    pieces = re.split(_FROM_MCP, text)
    sources = [Source("".join(pieces[::2]), "system"), *(Source(piece, "mcp") for piece in pieces[1::2])]
    return Field(path, text, "system", sources, takes_notes=True)


def _file(path: Path, part: Json, url_key: str, name_key: str) -> Iterator[Field]:
    """An attachment. Images and PDFs are out of reach."""
    yield Field((*path, name_key), part.get(name_key), "tool")
    url = part.get(url_key) or ""
    if head := re.match(_TEXT_FILE, url):
        text = a2b_base64(url[head.end() :] + "==").decode(errors="surrogateescape")
        yield Field((*path, url_key), text, "tool", [Source(text, "tool")], data_url=head[0])
    elif not re.match(r"file:|data:[^,]*;base64,", url):
        yield Field((*path, url_key), url, "tool")


def _signature(metadata: Json | None) -> str:
    """Each provider keeps its signature under its own name."""
    for values in (metadata or {}).values():
        if isinstance(values, dict):
            for key in _SIGNATURES:
                if values.get(key):
                    return str(values[key])[:256]
            for detail in values.get("reasoning_details") or ():
                if signature := detail.get("signature") or detail.get("data"):
                    return str(signature)[:256]
    return ""
