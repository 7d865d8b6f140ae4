"""Restoring a reply as it arrives. How the text is cut into chunks makes no difference to the result."""

import json
from collections.abc import Callable

from mantlet.mask.links import LinkTracker
from mantlet.mask.restorer import Restorer


class ReplyStream:
    def __init__(self, restorer: Restorer, on_restored: Callable[[str, str], None], *, as_json: bool = False) -> None:
        """`on_restored` gets the whole reply, restored and as the model wrote it, if the two differ.

        With `as_json` the reply is JSON text, so values are escaped for its strings.
        """
        self._as_json = as_json
        self._restorer = restorer
        self._on_restored = on_restored
        self._links = LinkTracker()
        self._held = ""
        self._written: list[str] = []
        self._shown: list[str] = []

    def feed(self, chunk: str) -> str:
        """The text that is safe to show now. Only a possible start of a placeholder is held back."""
        self._written.append(chunk)
        text = self._held + chunk
        shown_before = len(self._shown)
        position = settled = 0
        for mention in self._restorer.placeholders.mentions(text):
            settled = mention.end
            if entry := self._restorer.entry_of(mention):
                self._show(text[position : mention.start])
                value = json.dumps(entry.value, ensure_ascii=False)[1:-1] if self._as_json else entry.spelling
                self._show(text[mention.start : mention.end] if self._links.in_foreign_link() else value)
                position = mention.end
        unfinished = self._restorer.placeholders.unfinished_from(text, settled)
        self._show(text[position:unfinished])
        self._held = text[unfinished:]
        return "".join(self._shown[shown_before:])

    def finish(self) -> str:
        """The text that was still held back."""
        rest, self._held = self._held, ""
        shown, written = "".join(self._shown) + rest, "".join(self._written)
        self._shown, self._written = [], []
        if shown != written:
            self._on_restored(shown, written)
            if shown != shown.strip():  # Clients trim replies before they store them.
                self._on_restored(shown.strip(), written.strip())
        return rest

    def _show(self, text: str) -> None:
        self._shown.append(text)
        self._links.advance(text)
