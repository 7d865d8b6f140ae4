"""Text to masked text. The one place that replaces spans, and that decides what is remembered about them."""

import zlib
from bisect import bisect_right
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from operator import attrgetter
from typing import Literal, NamedTuple

from mantlet.detect import Detector
from mantlet.detect.span import Kind, Span
from mantlet.limits import within_limit
from mantlet.mask.entry import Entry
from mantlet.mask.placeholders import Mention, clean_label
from mantlet.mask.restorer import Restorer
from mantlet.mask.vault import Vault

Origin = Literal["user", "system", "tool", "web", "mcp", "model"]

SettleKind = Callable[[str, Kind, Origin], Kind]
"""Decides, for a value seen for the first time, which of the hosts around it it belongs to."""

# What is left of a span beside a placeholder is masked if it is long enough to be key material.
_SHORTEST_REMNANT = 16
_MOST_PASSES = 8


class Masked(NamedTuple):
    text: str
    entries: Sequence[Entry] = ()
    """One for each value that was replaced."""
    mark: str = ""
    """A short digest of all placeholders in the text; empty if it holds none."""

    @property
    def counts(self) -> Mapping[str, int]:
        return dict(Counter(entry.kind.type for entry in self.entries))


class Masker:
    def __init__(self, vault: Vault, detector: Detector, settle_kind: SettleKind) -> None:
        self._vault = vault
        self._detector = detector
        self._settle_kind = settle_kind

    def mask(self, items: Sequence[tuple[str, Origin]], restorer: Restorer, *, plain: bool = False) -> list[Masked]:
        """Mask texts together: a value that one of them gives away is masked in all. `plain` overrides tags."""
        while True:
            new: dict[str, Entry] = {}
            results = []
            for text, origin in items:
                results.append(self._mask_one(text, origin, restorer, new, plain))
            if not new:
                break
            # Masking again also picks up the label of a process that stored the same value a moment earlier.
            learned = self._vault.keep(new.values())
            if not learned and all(self._vault.get(entry.id) == entry for entry in new.values()):
                break
        for result in results:
            if result.entries:
                restorer.grant(result.entries)
        return results

    def _mask_one(self, text: str, origin: Origin, restorer: Restorer, new: dict[str, Entry], plain: bool) -> Masked:
        spans, has_keyword = self._detector.survey(within_limit(text))
        mentions = []
        if has_keyword or restorer.placeholders.uses_tags:
            mentions = restorer.placeholders.mentions(text)
            if origin != "model":
                restorer.note_look_alikes(text, mentions)
        if not spans and not mentions:
            return Masked(text)

        entries: list[Entry] = []
        ids = [mention.id for mention in mentions if restorer.entry_of(mention)]
        write = attrgetter("token") if plain else restorer.placeholders.write
        for _ in range(_MOST_PASSES):
            if mentions:
                spans = list(self._beside(mentions, spans, text))
            # A placeholder in the middle of a word gives the rest new edges, at which a pattern may now match.
            splits_word = any(
                text[span.start - 1 : span.start].isalnum() or text[span.end : span.end + 1].isalnum() for span in spans
            )
            found = self._entries(text, spans, origin, new)
            text = _replaced(text, spans, map(write, found))
            entries += found
            if not splits_word:
                break
            spans, mentions = self._detector.scan(text), restorer.placeholders.mentions(text)
        ids += [entry.id for entry in entries]
        return Masked(text, entries, f"{zlib.crc32(''.join(sorted(ids)).encode()):08x}" if ids else "")

    def _entries(self, text: str, spans: list[Span], origin: Origin, new: dict[str, Entry]) -> list[Entry]:
        entries = []
        by_spelling: dict[str, Entry] = {}
        for span in spans:
            spelling = text[span.start : span.end]
            entry = by_spelling.get(spelling)
            if entry is None or entry.widened_by(span.reach):
                entry = by_spelling[spelling] = self._entry(spelling, span, origin, new)
            entries.append(entry)
        return entries

    def _entry(self, spelling: str, span: Span, origin: Origin, new: dict[str, Entry]) -> Entry:
        entry_id = self._vault.id_of(spelling)
        entry = new.get(entry_id) or self._vault.get(entry_id)
        if entry is None:
            kind = self._settle_kind(spelling, span.kind, origin)
            kind = kind._replace(label=clean_label(kind.label), nearby_hosts=())
            entry = Entry(entry_id, spelling, kind, span.reach, span.decoded, span.truncated, origin == "model")
            new[entry_id] = entry
        elif entry.widened_by(span.reach):
            entry = new[entry_id] = entry._replace(reach=span.reach)
        return entry

    def _beside(self, mentions: list[Mention], spans: list[Span], text: str) -> Iterator[Span]:
        """The spans with placeholders cut out of them, so that masking masked text changes nothing."""
        ends = [mention.end for mention in mentions]
        for span in spans:
            index, position = bisect_right(ends, span.start), span.start
            while index < len(mentions) and mentions[index].start < span.end:
                yield from self._remnant(span, position, mentions[index].start, text)
                position = ends[index]
                index += 1
            if position == span.start:
                yield span
            else:
                yield from self._remnant(span, position, span.end, text)

    def _remnant(self, span: Span, start: int, end: int, text: str) -> Iterator[Span]:
        piece = text[start:end]
        if sum(map(str.isalnum, piece)) >= _SHORTEST_REMNANT:
            yield Span(start, end, span.kind)
        elif piece:
            for inner in self._detector.scan(piece):
                yield inner._replace(start=start + inner.start, end=start + inner.end)


def _replaced(text: str, spans: list[Span], placeholders: Iterable[str]) -> str:
    pieces, position = [], 0
    for span, placeholder in zip(spans, placeholders, strict=True):
        pieces += [text[position : span.start], placeholder]
        position = span.end
    return "".join([*pieces, text[position:]])
