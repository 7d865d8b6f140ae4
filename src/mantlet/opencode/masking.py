"""Masking a request, of which only the new and changed items come to the engine.

The plugin keeps each item's edits. The engine keeps a short memo of each, under a ticket that the plugin shows with
the next request of that kind. So the engine holds no conversation, and a turn costs only its new text.
"""

import os
import re
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any, Literal, NamedTuple

from mantlet.json_walk import strings
from mantlet.opencode import fields
from mantlet.opencode.body_fields import read_body
from mantlet.opencode.draft import Draft
from mantlet.opencode.exchange import Exchange, RefusedError
from mantlet.opencode.fields import Item
from mantlet.opencode.scanning import PluginScans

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
_OPEN_TICKETS = 512
_STALE = {"stale": True}
_BLOCKED_PROMPT = "[Mantlet blocked this prompt.]"
_SECRET_IN_SIGNED_BODY = (
    "Mantlet stopped this request: it holds sensitive data ({types}) in a place that cannot be masked before the "
    "request is signed, such as the description of an MCP tool. Remove it there, or switch that server off."
)

NoteState = Literal["", "owed", "told"]


class Memo(NamedTuple):
    """What later items depend on."""

    marks: str
    signatures: Sequence[str]
    dropped: Sequence[str]
    note_before: NoteState
    note_after: NoteState


class Masking:
    def __init__(self, scans: PluginScans) -> None:
        self._scans = scans
        self._tickets: dict[str, tuple[int, list[Memo]]] = {}

    def mask(self, exchange: Exchange) -> dict[str, Any]:
        """The edits of the changed items, or "stale" if the plugin must send all items again."""
        request, guard = exchange.request, exchange.guard
        shape, count = request["shape"], request["count"]
        epoch, memos = self._tickets.pop(request.get("ticket", ""), (None, []))
        relies_on_memos = len(request["changed"]) < count
        if relies_on_memos and epoch != guard.epoch:
            return _STALE
        drafts = {index: Draft(_read(exchange, value)) for index, value in request["changed"]}
        counts = _mask_fields(exchange, drafts.values())
        if counts or guard.settings.debug:
            exchange.report(shape, counts, items=count, new=len(drafts))
        if relies_on_memos and epoch != guard.epoch:
            return _STALE
        if shape == "signed-body" and counts:
            raise RefusedError(_SECRET_IN_SIGNED_BODY.format(types=", ".join(sorted(counts))))
        _screen(exchange, drafts.values())
        self._add_own_words(exchange, drafts)
        if shape in _CONVERSATIONS:
            if not _follow_conversation(exchange, memos, drafts):
                return _STALE
            edits = [draft.edits(memos[index].dropped) for index, draft in drafts.items()]
        else:
            edits = [[] if shape == "signed-body" else draft.edits() for draft in drafts.values()]
        return {"ticket": self._issue_ticket(guard.epoch, memos[:count]), "epoch": exchange.epoch, "edits": edits}

    def _issue_ticket(self, epoch: int, memos: list[Memo]) -> str:
        """Random, so that the ticket of an earlier engine never passes for current."""
        ticket = os.urandom(8).hex()
        self._tickets[ticket] = epoch, memos
        if len(self._tickets) > _OPEN_TICKETS:
            del self._tickets[next(iter(self._tickets))]
        return ticket

    def _add_own_words(self, exchange: Exchange, drafts: Mapping[int, Draft]) -> None:
        system = next((draft for draft in drafts.values() if draft.item.role == "system"), None)
        if system:
            system.add(exchange.guard.guidance)
        if exchange.request["shape"] not in _CONVERSATIONS or not exchange.top_session:
            return
        last = drafts.get(exchange.request["count"] - 1)
        open_id = last.item.id if last and any(field.takes_notes for field in last.item.fields) else ""
        told = self._scans.notes(exchange, open_id)
        for draft in drafts.values():
            if draft.item.id in told:
                draft.add(told[draft.item.id])


def _read(exchange: Exchange, value: Any) -> Item:
    if not exchange.guard.settings.enabled:
        return Item("", ())
    item = _READERS[exchange.request["shape"]](value)
    if item.role != "user" or not exchange.request.get("parent"):
        return item
    # A subagent's prompt was written by a model, and must not count as the user's word.
    written = [field._replace(origin="model", sources=()) if field.origin == "user" else field for field in item.fields]
    return item._replace(fields=written)


def _mask_fields(exchange: Exchange, drafts: Iterable[Draft]) -> Counter[str]:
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
            if field.cuts_lines:
                draft.values[index] = fields.without_cut_words(draft.values[index])
            places.append((draft, index, field.origin, skipped if field.skips_keys else set()))
    texts = [(text, origin) for draft, index, origin, skip in places for text in strings(draft.values[index], skip)]
    results = session.mask_texts(texts) if texts else []
    remaining = iter(results)
    for draft, index, _, skip in places:
        draft.take(index, remaining, skip)
    return Counter(entry.kind.type for masked in results for entry in masked.entries)


def _screen(exchange: Exchange, drafts: Iterable[Draft]) -> None:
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


def _follow_conversation(exchange: Exchange, memos: list[Memo], drafts: Mapping[int, Draft]) -> bool:
    """Place the note on placeholders, find outdated reasoning, and bring the memos up to date.

    False if that would change an item which the plugin did not send.
    """
    count = exchange.request["count"]
    first = min(drafts, default=count)
    later = [_first_memo(drafts[index]) if index in drafts else memos[index] for index in range(first, count)]
    only_adds_plain_text = first == len(memos) and not any(memo.marks or memo.signatures for memo in later)
    del memos[first:]
    outdated = () if only_adds_plain_text else _outdated_reasoning(exchange, memos, later)
    for index, memo in enumerate(later, first):
        dropped = [signature for signature in memo.signatures if signature in outdated]
        note = before = memos[-1].note_after if memos else ""
        if index not in drafts:
            if memo.note_before != before or memo.dropped != dropped:
                return False
            note = memo.note_after
        elif note == "owed" or (memo.marks and not note):
            note = "told" if drafts[index].add(exchange.guard.note) else "owed"
        memos.append(Memo(memo.marks, memo.signatures, dropped, before, note))
    return True


def _outdated_reasoning(exchange: Exchange, earlier: list[Memo], later: list[Memo]) -> set[str]:
    # Reasoning before the first change was settled by an earlier request.
    settled = [(memo.marks, ()) for memo in earlier if memo.marks]
    return exchange.session.outdated_reasoning([*settled, *((memo.marks, memo.signatures) for memo in later)])


def _first_memo(draft: Draft) -> Memo:
    return Memo(draft.marks, [signature for signature, _ in draft.item.signed], [], "", "")
