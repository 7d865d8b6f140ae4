"""Collecting the places in a request where text stands. Each format says, by position, what stands where."""

from collections.abc import Callable, Container, Iterator
from typing import TYPE_CHECKING, Any, NamedTuple

from mantlet.mask.masker import Origin
from mantlet.policy.effects.shapes import shape_of
from mantlet.wire.attachments import DATA_URL, text_file
from mantlet.wire.json_text import FormatError, Json, parse_arguments, to_text
from mantlet.wire.restoring import REFUSAL_START

if TYPE_CHECKING:
    from mantlet.session import Session
    from mantlet.settings import Settings

_OPAQUE = ("type", "role", "status", "id", "signature", "fingerprint")
_SCHEMAS = ("parameters", "input_schema", "output_schema", "input_examples", "schema", "annotations")
_FREE_FORM = ("input", "arguments", "env", *_SCHEMAS)
# Claude Code and Codex put files, command output and the like into the user's turn.
_NOT_TYPED = ("<system-reminder>", "<bash-std", "<local-command-", "<task-notification>", "<user_shell_command>")
_SIGNATURE_CHARS = 256


class Field(NamedTuple):
    parent: Any
    key: str | int
    value: Any
    """A text, or a JSON value with texts in it."""
    origin: Origin
    screened: bool = False
    takes_notes: bool = False
    """Whether Mantlet may add its own words here."""
    tool: str = ""
    skip: Container[str] = ()
    pack: Callable[[Any], Any] | None = None
    """From a changed value to what stands in the request, if that is not the value itself."""


class Reading:
    """What one message, or one top-level field, holds."""

    def __init__(self, session: Session, settings: Settings, earlier_calls: dict[str, str]) -> None:
        self.fields: list[Field] = []
        self.signatures: list[str] = []
        self.calls: dict[str, str] = {}
        """The tools that it calls, by call id."""
        self.from_model = False
        self._session = session
        self._settings = settings
        self._earlier_calls = earlier_calls
        self._skip_keys = settings.skip_keys + settings.extra_skip_keys

    def text(self, parent: Json, key: str, origin: Origin, tool: str = "") -> None:
        """What a person, a tool or the model said."""
        value = parent.get(key)
        if not isinstance(value, str):
            self.data(parent, key, origin)
        elif origin == "model":
            self._reply(parent, key, value)
        elif origin != "system" or self._settings.transform_system:
            origin = "tool" if origin == "user" and value.lstrip().startswith(_NOT_TYPED) else origin
            self.fields.append(Field(parent, key, value, origin, True, origin != "system", tool))

    def data(self, parent: Json, key: str, origin: Origin) -> None:
        """A label, or free-form JSON: every string in it is masked, and nothing is added."""
        if parent.get(key):
            self.fields.append(Field(parent, key, parent[key], origin))

    def document(self, parent: Json, key: str, origin: Origin) -> None:
        if parent.get(key):
            self.fields.append(Field(parent, key, parent[key], _of_file(origin), screened=True))

    def base64(self, parent: Json, key: str, origin: Origin, media_type: object = "") -> None:
        """A file's bytes, bare or as a data URL."""
        value = parent.get(key)
        if not isinstance(value, str):
            return self.data(parent, key, origin)
        head = DATA_URL.match(value)
        start = head[0] if head else ""
        if file := text_file(value[len(start) :], head[1] if head else str(media_type)):
            field = Field(parent, key, file.text, _of_file(origin), screened=True)
            self.fields.append(field._replace(pack=lambda text: start + file.encoded(text)))
        return None

    def url(self, parent: Json, key: str, origin: Origin) -> None:
        is_file = isinstance(parent.get(key), str) and DATA_URL.match(parent[key])
        (self.base64 if is_file else self.data)(parent, key, origin)

    def call(self, call_id: object, tool: object) -> None:
        self.calls[str(call_id)] = str(tool)

    def arguments(self, parent: Json, key: str) -> None:
        """A call's arguments, as an object or in JSON text."""
        value = parent.get(key)
        if isinstance(value, str):
            parent[key] = value = self._session.original(value)
            if (parsed := parse_arguments(value)) is not None:
                return self.fields.append(Field(parent, key, parsed, "model", skip=self._skip_keys, pack=to_text))
        return self.fields.append(Field(parent, key, value, "model", skip=self._skip_keys))

    def result_of(self, call_id: object) -> tuple[Origin, str]:
        """Where a call's result comes from, and the tool's name."""
        tool = self._earlier_calls.get(str(call_id), "")
        kind = shape_of(tool).kind if tool else ""
        if kind in ("webfetch", "websearch"):
            return "web", tool
        return "mcp" if kind in ("mcp", "unknown", "execute") else "tool", tool

    def definition(self, tool: Json) -> None:
        """A tool's description and schemas. Credentials that are meant for the provider stand in other fields."""
        if not self._settings.transform_tool_definitions:
            return
        name = str(tool.get("name"))
        origin: Origin = "mcp" if shape_of(name).kind == "mcp" else "system"
        if tool.get("description"):
            self.fields.append(Field(tool, "description", tool["description"], origin, origin == "mcp", tool=name))
        for key in ("server_description", *_SCHEMAS):
            self.data(tool, key, origin)
        for inner in (*objects(tool, "function"), *objects(tool, "custom"), *objects(tool, "tools")):
            self.definition(inner)

    def definitions(self, parent: Json, key: str) -> None:
        for tool in objects(parent, key):
            self.definition(tool)

    def signed(self, signature: object) -> None:
        """Reasoning that stays untouched, or is dropped whole."""
        self.signatures.append(signature_of(signature))

    def unknown(self, value: Any, origin: Origin) -> None:
        """A kind of block that has no layout here: all of its strings are masked but ids, signatures and media."""
        named = value if isinstance(value, dict) else {}
        for key, child in enumerate(value) if isinstance(value, list) else named.items():
            if key in _FREE_FORM:
                self.data(named, str(key), origin)
            elif not isinstance(child, str):
                self.unknown(child, origin)
            elif isinstance(key, str) and (key in _OPAQUE or key.endswith("_id") or key.startswith("encrypted_")):
                continue
            elif isinstance(key, str) and (DATA_URL.match(child) or (key, named.get("type")) == ("data", "base64")):
                self.base64(named, key, origin, named.get("media_type", ""))
            else:
                self.fields.append(Field(value, key, child, origin, screened=origin in ("web", "mcp", "tool")))

    def _reply(self, parent: Json, key: str, text: str) -> None:
        # In Chat Completions a refusal joins the text that was restored.
        if refusal := REFUSAL_START.search(text):
            parent[key] = text = self._session.original(text[: refusal.start()]) + text[refusal.start() :]
        self.fields.append(Field(parent, key, text, "model"))


def objects(parent: Json, key: str) -> Iterator[Json]:
    """The object or objects under a key. Anything else could hide text, so it is refused."""
    value = parent.get(key)
    for item in () if value is None else value if isinstance(value, list) else [value]:
        if not isinstance(item, dict):
            raise FormatError(f"The request cannot be masked: `{key}` holds something other than objects.")
        yield item


def signature_of(signature: object) -> str:
    """Enough of a signature to tell it from any other."""
    text = str(signature)
    return text if len(text) <= _SIGNATURE_CHARS else text[: _SIGNATURE_CHARS // 2] + text[-_SIGNATURE_CHARS // 2 :]


def origin_of_role(role: object) -> Origin:
    if role in ("system", "developer"):
        return "system"
    return "model" if role == "assistant" else "user" if role == "user" else "tool"


def _of_file(origin: Origin) -> Origin:
    """A person attached the file, but did not write it."""
    return "tool" if origin == "user" else origin
