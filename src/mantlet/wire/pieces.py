"""Masking the pieces of a request: its messages and its other top-level fields."""

import os
from collections.abc import Iterator, Mapping, Sequence
from typing import TYPE_CHECKING, NamedTuple

from mantlet.json_walk import map_strings, strings
from mantlet.mask.masker import Masked
from mantlet.wire.json_text import Json, to_bytes
from mantlet.wire.reading import Field, Reading

if TYPE_CHECKING:
    from mantlet.session import Session

_BLOCKED_PROMPT = "[Mantlet blocked this prompt.]"
# Stands where the note could go while a piece is turned into bytes.
_NOTE_PLACE = os.urandom(16).hex()


class Piece(NamedTuple):
    """Masked and serialised. Nothing in it depends on the pieces around it."""

    json: bytes
    marks: str
    note_at: int
    """The offset at which the note on placeholders could go; -1 if nowhere."""
    signatures: Sequence[str]
    calls: Mapping[str, str]
    from_model: bool
    typed: bool
    """A person wrote in it."""
    flagged: bool
    """It holds injected instructions, which each conversation must be told of."""
    blocked: str

    def with_note(self, note: str) -> bytes:
        words = to_bytes("\n\n" + note)[1:-1]
        # A compacted conversation comes back from the provider with the note in it.
        return self.json if words in self.json else self.json[: self.note_at] + words + self.json[self.note_at :]


def mask_together(session: Session, drafts: Sequence[tuple[Json, Reading]]) -> list[Piece]:
    """Mask each object in place, where its reading says."""
    fields = [field for _, reading in drafts for field in reading.fields]
    texts = [(text, field.origin) for field in fields for text in strings(field.value, field.skip)]
    results = iter(session.mask_texts(texts) if texts else ())
    return [_finish(session, value, reading, results) for value, reading in drafts]


def _finish(session: Session, value: Json, reading: Reading, results: Iterator[Masked]) -> Piece:
    marks, blocked, flagged = "", "", False
    note_field: Field | None = None
    note_follows_placeholder = False
    for field in reading.fields:
        masked, field_marks = _masked(field, results)
        if field.screened and isinstance(field.value, str):
            screening = session.screen(field.value, field.origin, field.tool)
            flagged |= bool(screening.findings)
            if screening.blocked:
                blocked, masked, field_marks = screening.blocked, _BLOCKED_PROMPT, ""
            elif screening.warning and not field.pack and screening.warning not in field.value:
                masked = f"{masked}\n\n{screening.warning}"
        if masked != field.value:
            field.parent[field.key] = field.pack(masked) if field.pack else masked
        marks += field_marks
        if field.takes_notes and not note_follows_placeholder:
            note_field, note_follows_placeholder = field, bool(field_marks)

    if note_field:
        note_field.parent[note_field.key] += _NOTE_PLACE
    before, found, after = to_bytes(value).partition(_NOTE_PLACE.encode())
    typed = any(field.origin == "user" for field in reading.fields)
    note_at = len(before) if found else -1
    return Piece(
        before + after, marks, note_at, reading.signatures, reading.calls, reading.from_model, typed, flagged, blocked
    )


def _masked(field: Field, results: Iterator[Masked]) -> tuple[object, str]:
    marks = []

    def replace(_: str) -> str:
        result = next(results)
        marks.append(result.mark)
        return result.text

    return map_strings(field.value, replace, field.skip), "".join(marks)
