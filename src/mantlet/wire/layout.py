"""What masking needs to know about a format's requests."""

from abc import ABC, abstractmethod
from collections.abc import Collection
from typing import TYPE_CHECKING, Any, ClassVar

from mantlet.wire.json_text import FormatError, Json
from mantlet.wire.reading import Reading

if TYPE_CHECKING:
    from mantlet.session import Session

# A body meant for one format may be sent to the route of another.
_TEXT_IN_SOME_FORMAT = ("system", "instructions", "prompt", "input", "messages")


class Layout(ABC):
    conversation_key: ClassVar[str] = "messages"

    def messages(self, body: Json) -> list[Any] | None:
        """The conversation; None if the request has none in the form of a list."""
        messages = body.get(self.conversation_key)
        if not isinstance(messages, list):
            raise FormatError(f"The request cannot be masked: `{self.conversation_key}` is not a list.")
        return messages

    def prepare(self, body: Json, session: Session) -> None:  # noqa: B027
        """Undo what refusals did to the shape of the conversation."""

    @abstractmethod
    def read_message(self, reading: Reading, message: Json) -> None: ...

    def read_field(self, reading: Reading, body: Json, key: str) -> None:
        """A top-level field. One that no format knows passes as it is."""
        if key == "tools":
            reading.definitions(body, key)
        elif key in _TEXT_IN_SOME_FORMAT:
            reading.data(body, key, "system")

    @abstractmethod
    def without(self, message: Json, signatures: Collection[str], follows_dropped: bool) -> Json | None:
        """A message of the model's without this reasoning; None if nothing is left of it.

        `follows_dropped` says that reasoning was dropped earlier in the same turn.
        """

    @abstractmethod
    def asks_for_json(self, body: Json) -> bool: ...


def is_json_format(body: Json, *path: str) -> bool:
    value: Any = body
    for key in (*path, "type"):
        value = value.get(key) if isinstance(value, dict) else None
    return value in ("json_schema", "json_object")
