"""From masked pieces to a request's bytes: all that depends on the order of the conversation."""

import json
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import TYPE_CHECKING, NamedTuple

from mantlet.errors import MantletError
from mantlet.wire.json_text import to_bytes
from mantlet.wire.layout import Layout
from mantlet.wire.pieces import Piece

if TYPE_CHECKING:
    from mantlet.session import Session

# A signature covers these too, and they come before the messages.
_PREAMBLE = ("tools", "functions", "system", "instructions")


class Pieces(NamedTuple):
    fields: dict[str, Piece | None]
    """In the request's order, each as an object of one key. None stands for the list of messages."""
    messages: list[Piece]
    reused: bool
    """Whether some come from an earlier request."""


def assemble(layout: Layout, session: Session, pieces: Pieces, note: str) -> bytes:
    preamble = "".join(piece.marks for name in _PREAMBLE if (piece := pieces.fields.get(name)))
    lone_prompt = pieces.fields.get(layout.conversation_key)
    conversation = [lone_prompt] if lone_prompt else pieces.messages
    _refuse_blocked_prompt(conversation)
    conversation = _with_note(conversation, note, is_owed=bool(preamble))
    fields = pieces.fields | {layout.conversation_key: conversation[0]} if lone_prompt else pieces.fields
    messages = b",".join(() if lone_prompt else _with_valid_reasoning(layout, session, preamble, conversation))
    members = [piece.json[1:-1] if piece else b"%b:[%b]" % (to_bytes(name), messages) for name, piece in fields.items()]
    return b"{%b}" % b",".join(members)


def _refuse_blocked_prompt(conversation: Sequence[Piece]) -> None:
    """A blocked prompt stops its own turn. In later turns a line stands in its place."""
    newest = next((piece for piece in reversed(conversation) if piece.typed or piece.from_model), None)
    if newest and newest.blocked:
        raise MantletError(newest.blocked)


def _with_note(conversation: list[Piece], note: str, is_owed: bool) -> list[Piece]:
    for at, piece in enumerate(conversation):
        is_owed = is_owed or bool(piece.marks)
        if is_owed and piece.note_at >= 0:
            return [*conversation[:at], piece._replace(json=piece.with_note(note)), *conversation[at + 1 :]]
    return conversation


def _with_valid_reasoning(layout: Layout, session: Session, preamble: str, messages: list[Piece]) -> Iterable[bytes]:
    # The items of one reply were signed together, after the same request.
    runs = [list(run) for _, run in groupby(messages, attrgetter("from_model"))]
    history: list[tuple[str, Sequence[str]]] = [(preamble, ())]
    for run in runs:
        first = len(history)
        for piece in run:
            if piece.marks or piece.signatures:
                marks, signatures = history.pop() if piece.from_model and len(history) > first else ("", ())
                history.append((marks + piece.marks, [*signatures, *piece.signatures]))
    if outdated := session.outdated_reasoning(history):
        return [message for run in runs for message in _without(layout, run, outdated)]
    return map(attrgetter("json"), messages)


def _without(layout: Layout, run: list[Piece], outdated: set[str]) -> Iterator[bytes]:
    follows_dropped = False
    for piece in run:
        dropped = outdated.intersection(piece.signatures)
        if not dropped and not follows_dropped:
            yield piece.json
        elif rest := layout.without(json.loads(piece.json), dropped, follows_dropped):
            yield to_bytes(rest)
        follows_dropped = piece.from_model and (follows_dropped or bool(dropped))
