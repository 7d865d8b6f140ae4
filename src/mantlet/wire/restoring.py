"""What becomes of the text and the tool calls of one reply, whatever its format."""

import re
from collections.abc import Mapping
from typing import TYPE_CHECKING, Any, Protocol

from mantlet.policy.effects.shapes import shape_of
from mantlet.wire.json_text import Json, parse_arguments, to_text

if TYPE_CHECKING:
    from mantlet.session import Session

REFUSAL_START = re.compile(r"(?:\A|\n\n)Mantlet (?:refused|held) this call")
MALFORMED = "Mantlet refused this call, and it did not run.\n- Its arguments were cut short, or are not a JSON object."


class RefusedCallError(Exception):
    """The call must not reach the client. The message takes its place."""


class TextStream(Protocol):
    def feed(self, chunk: str) -> str: ...

    def finish(self) -> str: ...


class _Unrestored:
    def feed(self, chunk: str) -> str:
        return chunk

    def finish(self) -> str:
        return ""


class Restoring:
    def __init__(self, session: Session, *, text: bool = True, calls: bool = True, as_json: bool = False) -> None:
        """Without `calls`, tool calls pass as they are, unjudged. `as_json` says that the reply's text is JSON."""
        self.session = session
        self.judges_calls = calls
        self._restores_text = text
        self._as_json = as_json

    def text_stream(self) -> TextStream:
        return self.session.reply_stream(as_json=self._as_json) if self._restores_text else _Unrestored()

    def text_in(self, parent: Json, key: str) -> bool:
        """Restore a whole text where it stands, and say whether that changed it."""
        text = parent.get(key)
        if not text or not isinstance(text, str):
            return False
        stream = self.text_stream()
        parent[key] = stream.feed(text) + stream.finish()
        return bool(parent[key] != text)

    def call(self, tool: object, args: object, call_id: object, cwd: str | None = None) -> Json:
        """The arguments to run with. This and the methods below raise RefusedCallError on ask and deny."""
        if not isinstance(args, Mapping):
            raise RefusedCallError(MALFORMED)
        verdict = self.session.check(str(tool), args, cwd=cwd, call_id=str(call_id or ""))
        if verdict.args is None:
            raise RefusedCallError(verdict.message)
        return verdict.args

    def json_call(self, tool: object, arguments: Any, call_id: object) -> Any:
        """The same for arguments in JSON text. Broken JSON is refused: a client that repairs it would run it."""
        if isinstance(arguments, dict):  # As some compatible servers send them.
            return self.call(tool, arguments, call_id)
        written = parse_arguments(str(arguments or ""))
        restored = self.call(tool, written, call_id)
        if restored == written:
            return arguments
        text = to_text(restored)
        self.session.remember(text, arguments)
        return text

    def text_call(self, tool: object, text: object, call_id: object) -> str:
        """The same for a tool that takes free text, as Codex's `apply_patch` does."""
        key = (*shape_of(str(tool)).subject, "input")[0]
        restored: str = self.call(tool, {key: text}, call_id)[key]
        return restored
