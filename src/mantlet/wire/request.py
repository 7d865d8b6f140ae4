"""Masking a whole request. The result depends on the request and the vault alone, so history stays byte-identical."""

import hmac
from typing import TYPE_CHECKING, NamedTuple

from mantlet.errors import LimitError
from mantlet.wire.assembly import Pieces, assemble
from mantlet.wire.json_text import FormatError, Json, check_nesting, parse_object
from mantlet.wire.layout import Layout
from mantlet.wire.memo import Memo, fingerprint
from mantlet.wire.pieces import mask_together
from mantlet.wire.reading import Reading
from mantlet.wire.restoring import Restoring

if TYPE_CHECKING:
    from mantlet.guard import Guard
    from mantlet.session import Session

MOST_MESSAGES = 100_000


class MaskedRequest(NamedTuple):
    body: bytes
    restoring: Restoring
    """For its reply."""
    streams: bool


class RequestMasker:
    """Safe to share between threads."""

    def __init__(self, guard: Guard) -> None:
        self._guard = guard
        self._memo = Memo()
        self._naming_key = guard.secret("conversation names")

    def mask(self, layout: Layout, data: bytes, scope: str, conversation: str = "") -> MaskedRequest:
        """The reply will restore only what was sent under the same `scope`."""
        epoch = self._guard.refresh()
        settings = self._guard.settings
        body = parse_object(data)
        session = self._guard.session(conversation or self._name(layout, body, scope), scope=scope)
        restoring = Restoring(
            session,
            text=settings.enabled and settings.restore_assistant_text,
            calls=settings.enabled,
            as_json=layout.asks_for_json(body),
        )
        if settings.enabled:
            context = f"{epoch} {type(layout).__name__} {scope}".encode()
            pieces = self._pieces(layout, body, session, self._memo, context)
            if pieces.reused and self._guard.epoch != epoch:
                # A value that was just learned may stand in the pieces that were masked earlier.
                pieces = self._pieces(layout, parse_object(data), session, Memo(), context)
            data = assemble(layout, session, pieces, self._guard.note)
        return MaskedRequest(data, restoring, body.get("stream") is True)

    def _name(self, layout: Layout, body: Json, scope: str) -> str:
        """A conversation without an id is known by its first message, unless the provider keeps its history."""
        messages = [] if body.get("previous_response_id") else layout.messages(body) or [body.get("input")]
        spoken = (each for each in messages if not isinstance(each, dict) or each.get("role") == "user")
        first = next(spoken, None)
        check_nesting(first)
        return "gateway-" + hmac.digest(self._naming_key, fingerprint(first, scope.encode()), "sha256")[:8].hex()

    def _pieces(self, layout: Layout, body: Json, session: Session, memo: Memo, context: bytes) -> Pieces:
        layout.prepare(body, session)
        messages = layout.messages(body)
        if len(messages or ()) + len(body) > MOST_MESSAGES:
            raise LimitError(f"The request holds more than the limit of {MOST_MESSAGES:,} messages.")
        names = [name for name in body if messages is None or name != layout.conversation_key]
        values = [{name: body[name]} for name in names] + (messages or [])
        keys = [fingerprint(value, context + (b"\0" if at < len(names) else b"\1")) for at, value in enumerate(values)]
        known = [memo.get(key) for key in keys]

        drafts, settings = [], self._guard.settings
        calls: dict[str, str] = {}
        for at, (value, piece) in enumerate(zip(values, known, strict=True)):
            if piece:
                calls.update(piece.calls)
                continue
            if not isinstance(value, dict):
                raise FormatError(f"The request cannot be masked: `{layout.conversation_key}` holds a non-object.")
            check_nesting(value)
            reading = Reading(session, settings, calls)
            if at < len(names):
                layout.read_field(reading, value, names[at])
            else:
                layout.read_message(reading, value)
            calls.update(reading.calls)
            drafts.append((value, reading))

        new = iter(mask_together(session, drafts))
        pieces = [piece or memo.put(key, next(new)) for key, piece in zip(keys, known, strict=True)]
        fields = dict.fromkeys(body) | dict(zip(names, pieces, strict=False))
        return Pieces(fields, pieces[len(names) :], len(drafts) < len(values))
