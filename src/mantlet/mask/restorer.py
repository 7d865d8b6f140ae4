"""Placeholders back to values, for everyone in a project or for one caller."""

from collections import Counter
from collections.abc import Iterable

from mantlet.errors import RestoreError
from mantlet.mask.entry import Entry
from mantlet.mask.placeholders import Mention, Placeholders, misspelt, respelled_ids
from mantlet.mask.vault import Vault

# A hint never repeats the bad placeholder: coming back as input, it would count as a look-alike that may pass.
_NOT_ISSUED = (
    "The call holds a placeholder that Mantlet did not issue. Copy a placeholder exactly as it was shown, in full. "
    "Never invent one: read the file again, or ask the user for the value."
)
_TRUNCATED = (
    "The call holds a placeholder for a value that was cut short in a tool's output, and writing it would destroy "
    "the real value. Edit around that value, or read it again in full."
)


class Restorer:
    def __init__(self, vault: Vault, placeholders: Placeholders, scope: str | None) -> None:
        """With a scope, only what was masked under that scope is restored."""
        self.placeholders = placeholders
        self._vault = vault
        self._granted = None if scope is None else vault.shelf(f"scope {vault.digest(scope)}")
        self._granted_ids: set[str] = set()
        self._look_alikes = vault.shelf("look-alike")

    def entry_of(self, mention: Mention) -> Entry | None:
        entry = self._vault.get(mention.id)
        return entry if entry and entry.kind.label == mention.label and self._may_see(entry) else None

    def restore(self, text: str) -> tuple[str, list[Entry]]:
        """The text with each value spelled as it was found, and the distinct values in it."""
        pieces, position, entries = [], 0, {}
        for mention in self.placeholders.mentions(text):
            if entry := self.entry_of(mention):
                pieces += [text[position : mention.start], entry.spelling]
                position = mention.end
                entries[entry.id] = entry
        return "".join([*pieces, text[position:]]), list(entries.values())

    def plain_tokens(self, text: str, entries: dict[str, Entry]) -> str:
        """A string of a tool call with its placeholders written plainly, adding their values to `entries`.

        Raises RestoreError for a placeholder that would put anything but the real value in the real value's place.
        """
        pieces, others, position = [], [], 0
        for mention in self.placeholders.mentions(text):
            entry = self.entry_of(mention)
            written = text[mention.start : mention.end]
            if entry is None and not self._look_alikes.get(written):
                raise RestoreError(_NOT_ISSUED)
            if entry and entry.truncated:
                raise RestoreError(_TRUNCATED)
            if entry:
                entries[entry.token] = entry
            others.append(text[position : mention.start])
            pieces += [others[-1], entry.token if entry else written]
            position = mention.end
        rest = text[position:]
        if any(not self._look_alikes.get(word) for word in self._damaged("\n".join([*others, rest]))):
            raise RestoreError(_NOT_ISSUED)
        return "".join([*pieces, rest])

    def note_look_alikes(self, text: str, mentions: list[Mention]) -> None:
        """Remember what in the input only looks like a placeholder, so that the model may write it back."""
        words = {text[mention.start : mention.end] for mention in mentions if not self.entry_of(mention)}
        live = {text[mention.start : mention.end] for mention in mentions} - words
        words.update(word for word in misspelt(text) if word not in live)
        for word in words:
            self._look_alikes.add(word)

    def grant(self, entries: Iterable[Entry]) -> None:
        """The caller sent these values itself, so it may have them back."""
        if self._granted:
            for entry in entries:
                if entry.id not in self._granted_ids:
                    self._granted.add(entry.id, entry.kind.type)
                    self._granted_ids.add(entry.id)

    def counts(self) -> dict[str, int]:
        types = self._granted.values() if self._granted else [entry.kind.type for entry in self._vault.entries()]
        return dict(Counter(types))

    def _damaged(self, text: str) -> list[str]:
        return misspelt(text) + [entry_id for entry_id in respelled_ids(text) if self._vault.get(entry_id)]

    def _may_see(self, entry: Entry) -> bool:
        if self._granted and entry.id not in self._granted_ids:
            if not self._granted.get(entry.id):
                return False
            self._granted_ids.add(entry.id)
        return True
