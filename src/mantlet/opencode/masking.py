"""Masking a request, of which only the new items come to the engine.

For each item the plugin gets edits and a memo. It keeps both, and next time sends the memo in place of an unchanged
item. So the engine holds no conversation, and a turn costs only its new text.
"""

import os
import re
from binascii import b2a_base64
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any, Literal, NamedTuple

from mantlet.json_walk import map_strings, strings
from mantlet.mask.masker import Masked
from mantlet.opencode import fields
from mantlet.opencode.body_fields import read_body
from mantlet.opencode.exchange import Exchange, RefusedError
from mantlet.opencode.fields import Field, Item, Path
from mantlet.opencode.scanning import PluginScans
from mantlet.settings import Settings

_READERS: dict[str, fields.Reader] = {
    "definitions": fields.read_definition,
    "system-1": fields.read_system_1,
    "messages-1": fields.read_message_1,
    "request-2": fields.read_request_2,
    "title-2": fields.read_title_2,
    "body": read_body,
    "signed-body": read_body,
}
_CONVERSATIONS = ("messages-1", "request-2")
_STALE = {"stale": True}
_BLOCKED_PROMPT = "[Mantlet blocked this prompt.]"
_SECRET_IN_SIGNED_BODY = (
    "Mantlet stopped this request: it holds sensitive data ({types}) in a place that cannot be masked before the "
    "request is signed, such as the description of an MCP tool. Remove it there, or switch that server off."
)

NoteState = Literal["", "owed", "told"]


class Memo(NamedTuple):
    """What later items depend on. The plugin hands it back unread."""

    marks: str
    signatures: Sequence[str]
    dropped: Sequence[str]
    note_before: NoteState
    note_after: NoteState


class _Draft:
    """A new item on its way to being masked."""

    __slots__ = ("additions", "blocked", "item", "marks", "values")

    def __init__(self, item: Item) -> None:
        self.item = item
        self.values = [field.value for field in item.fields]
        self.additions: dict[int, list[str]] = {}
        self.marks = ""
        self.blocked = ""

    def take(self, index: int, results: Iterator[Masked], skip: set[str]) -> None:
        """Replace each string of a field by the next result."""

        def replace(_: str) -> str:
            masked = next(results)
            self.marks += masked.mark
            return masked.text

        self.values[index] = map_strings(self.values[index], replace, skip)

    def add(self, text: str, index: int | None = None) -> bool:
        """Put Mantlet's own words after a field, by default the last that takes them. Says whether there is one."""
        if index is None:
            index = max((at for at, field in enumerate(self.item.fields) if field.takes_notes), default=None)
        if index is None or not isinstance(self.values[index], str):
            return False
        if text and text not in self.additions.setdefault(index, []):
            self.additions[index].append(text)
        return True

    def edits(self, dropped: Sequence[str]) -> Iterator[tuple[Path, Any]]:
        if self.item.role == "notice":
            yield (), None
        for index, (field, value) in enumerate(zip(self.item.fields, self.values, strict=True)):
            if index in self.additions:
                value = "\n\n".join([value, *self.additions[index]])
            if value != field.value:
                yield field.path, _as_data_url(field, value) if field.data_url else value
        # Last, and from the end, because a removal moves the parts after it.
        yield from ((path, None) for signature, path in reversed(self.item.signed) if signature in dropped)


class Masking:
    def __init__(self, scans: PluginScans) -> None:
        self._scans = scans
        self._state: tuple[int, Settings] | None = None
        self._epoch = ""

    def mask(self, exchange: Exchange) -> dict[str, Any]:
        """The edits and memos of the new items, or "stale" if the plugin must send all items again."""
        request, guard = exchange.request, exchange.guard
        shape = request["shape"]
        memos = [memo and Memo(*memo) for memo in request["memos"]]
        if any(memos) and self._current_epoch(exchange) != request.get("epoch"):
            return _STALE
        read = _READERS[shape] if guard.settings.enabled else lambda _: Item("", ())
        drafts = [_Draft(read(value)) for value in request["values"]]
        counts = _mask_fields(exchange, drafts)
        if counts or guard.settings.debug:
            exchange.report(shape, counts, items=len(memos), new=len(drafts))
        if any(memos) and self._current_epoch(exchange) != request.get("epoch"):
            return _STALE
        if shape == "signed-body" and counts:
            raise RefusedError(_SECRET_IN_SIGNED_BODY.format(types=", ".join(sorted(counts))))
        _screen(exchange, drafts)
        self._add_own_words(exchange, drafts)
        new = iter(drafts)
        items = _finish(exchange, [memo or next(new) for memo in memos])
        if items is None:
            return _STALE
        if shape == "signed-body":
            items = [item | {"edits": []} for item in items]
        return {"epoch": self._current_epoch(exchange), "items": items}

    def _current_epoch(self, exchange: Exchange) -> str:
        """Random, so that the memos of an earlier engine never pass for current."""
        state = exchange.guard.epoch, exchange.guard.settings
        if state != self._state:
            self._state, self._epoch = state, os.urandom(8).hex()
        return self._epoch

    def _add_own_words(self, exchange: Exchange, drafts: list[_Draft]) -> None:
        system = next((draft for draft in drafts if draft.item.role == "system"), None)
        if system:
            system.add(exchange.guard.guidance)
        if exchange.request["shape"] not in _CONVERSATIONS or not exchange.top_session:
            return
        newest = next((draft.item for draft in reversed(drafts) if draft.item.role != "notice"), None)
        is_last = exchange.request["memos"][-1:] == [None]
        open_id = newest.id if newest and is_last and any(field.takes_notes for field in newest.fields) else ""
        told = self._scans.notes(exchange, open_id)
        for draft in drafts:
            if draft.item.id in told:
                draft.add(told[draft.item.id])


def _mask_fields(exchange: Exchange, drafts: list[_Draft]) -> Counter[str]:
    session, settings = exchange.session, exchange.guard.settings
    left_alone = set() if settings.transform_tool_definitions else {"tools"}
    if not settings.transform_system:
        left_alone |= {"system", "body system", "update"}
    skipped = {*settings.skip_keys, *settings.extra_skip_keys}
    places = []
    for draft in (draft for draft in drafts if draft.item.role not in left_alone):
        for index, field in enumerate(draft.item.fields):
            if field.restored and isinstance(field.value, str):
                draft.values[index] = re.sub(field.restored, lambda part: session.original(part[0]), field.value)
            places.append((draft, index, field.origin, skipped if field.skips_keys else set()))
    texts = [(text, origin) for draft, index, origin, skip in places for text in strings(draft.values[index], skip)]
    results = session.mask_texts(texts) if texts else []
    remaining = iter(results)
    for draft, index, _, skip in places:
        draft.take(index, remaining, skip)
    return Counter(entry.kind.type for masked in results for entry in masked.entries)


def _screen(exchange: Exchange, drafts: list[_Draft]) -> None:
    """Warn the model of injected instructions. A blocked prompt stops its own turn, and is left out of later ones."""
    blocked = ""
    for draft in drafts:
        for index, field in enumerate(draft.item.fields):
            for source in field.sources:
                screening = exchange.session.screen(*source)
                if screening.blocked:
                    draft.blocked, draft.values[index] = screening.blocked, _BLOCKED_PROMPT
                    continue
                if screening.warning:
                    draft.add(screening.warning, index)
                if screening.notice:
                    exchange.notices.append(screening.notice)
        typed = any(source.origin == "user" for field in draft.item.fields for source in field.sources)
        if typed or draft.item.role == "assistant":
            blocked = draft.blocked
    if blocked:
        raise RefusedError(blocked)


def _finish(exchange: Exchange, entries: list[Memo | _Draft]) -> list[dict[str, Any]] | None:
    """Place the note on placeholders and drop outdated reasoning. None if that would change an item of the plugin's."""
    outdated: set[str] = set()
    if exchange.request["shape"] in _CONVERSATIONS:
        outdated = exchange.session.outdated_reasoning([(entry.marks, _signatures(entry)) for entry in entries])
    items = []
    note: NoteState = ""
    for entry in entries:
        dropped = [signature for signature in _signatures(entry) if signature in outdated]
        if isinstance(entry, Memo):
            if entry.note_before != note or entry.dropped != dropped:
                return None
            note = entry.note_after
            continue
        before = note
        if note == "owed" or (entry.marks and not note):
            note = "told" if entry.add(exchange.guard.note) else "owed"
        memo = Memo(entry.marks, _signatures(entry), dropped, before, note)
        items.append({"memo": memo, "edits": list(entry.edits(dropped))})
    return items


def _signatures(entry: Memo | _Draft) -> Sequence[str]:
    return entry.signatures if isinstance(entry, Memo) else [signature for signature, _ in entry.item.signed]


def _as_data_url(field: Field, text: str) -> str:
    return field.data_url + b2a_base64(text.encode(errors="surrogateescape"), newline=False).decode()
