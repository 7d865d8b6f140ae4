"""How placeholders are written, and how they are found again."""

import re
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from mantlet.mask.entry import Entry
from mantlet.settings.model import TagFormat

ID_LENGTH = 10
_LABEL_LENGTH = 40
_LONGEST = 256

# No boundaries: a value may be masked in the middle of a word.
_PLAIN = re.compile(rf"PII_([A-Z0-9_]{{1,{_LABEL_LENGTH}}}?)_([a-z0-9]{{{ID_LENGTH}}})")
_PLAIN_START = rf"P(?:I(?:I(?:_(?:[A-Z0-9_]{{1,{_LABEL_LENGTH}}}(?:_[a-z0-9]{{0,{ID_LENGTH - 1}}})?)?)?)?)?\Z"
# What models make of a placeholder: an id of another length, or other letter case and separators.
_WRONG_ID = rf"PII_[A-Z0-9_]{{1,{_LABEL_LENGTH}}}_(?=[0-9]{{0,20}}[a-z])[a-z0-9]{{3,20}}"
_RESPELLED = rf"(?i)PII\\?[-_ ](?:[\w\\ -]{{1,{2 * _LABEL_LENGTH}}}?[-_ ])??([a-z0-9]{{{ID_LENGTH}}})(?![a-z0-9])"

_ENTITIES = {"<": "lt", ">": "gt", "[": "lsqb", "]": "rsqb", "&": "amp"}
_SPACE = r"\s{0,4}"
_QUOTE = r"(?:\\{0,3}[\"'`“”„‘’«»]|&(?:amp;)?(?:quot|apos|#0?3[49]|#x2[27]);)?"
_ATTRIBUTE = rf"([a-z]{{1,12}}){_SPACE}={_SPACE}{_QUOTE}{_SPACE}(\w{{1,{_LABEL_LENGTH}}}+){_SPACE}{_QUOTE}"


class Mention(NamedTuple):
    """Something in a text that is shaped like a placeholder."""

    start: int
    end: int
    label: str
    id: str


@lru_cache(maxsize=1024)
def clean_label(label: str) -> str:
    """Capitals, digits and underscores, with no run of digits that could pass for an id."""
    label = re.sub(r"[^A-Z0-9]+", "_", label.upper())
    label = re.sub(r"(?<=[0-9]{6})[0-9]+|PII(?:_|$)", "", label[:_LABEL_LENGTH])
    return label.strip("_") or "VALUE"


class Placeholders:
    """Writes plain placeholders or tags. Plain ones are always recognised, so that a change of format loses nothing."""

    def __init__(self, tag_format: TagFormat | None) -> None:
        self._tags = tag_format and _Tags(tag_format)
        self.uses_tags = bool(tag_format)

    def write(self, entry: Entry) -> str:
        return self._tags.write(entry.kind.label, entry.id) if self._tags else entry.token

    def mentions(self, text: str) -> list[Mention]:
        found = list(_plain_mentions(text)) if "PII_" in text else []
        if self._tags and (tags := list(self._tags.mentions(text))):
            covered = {offset for tag in tags for offset in range(tag.start, tag.end)} if found else ()
            found = sorted(tags + [mention for mention in found if mention.start not in covered])
        return found

    def unfinished_from(self, text: str, start: int) -> int:
        """Where a placeholder may have begun that more text would complete; the text's length if nowhere."""
        start = max(start, len(text) - _LONGEST)
        plain = re.compile(_PLAIN_START).search(text, start)
        tag = self._tags and self._tags.unfinished.search(text, start)
        return min((found.start() for found in (plain, tag) if found), default=len(text))


def misspelt(text: str) -> list[str]:
    """Words that only a damaged placeholder, or text about placeholders, would hold."""
    return re.findall(_WRONG_ID, text) if "PII_" in text else []


def respelled_ids(text: str) -> list[str]:
    """What could be ids, in placeholders whose letter case or separators were changed."""
    return [found.lower() for found in re.findall(_RESPELLED, text)] if "pii" in text.lower() else []


def _plain_mentions(text: str) -> Iterator[Mention]:
    for found in _PLAIN.finditer(text):
        # Labels never hold the keyword, so an earlier one is ordinary text that happens to stand before this one.
        start = text.rindex("PII_", found.start(), found.end(1))
        yield Mention(start, found.end(), text[start + len("PII_") : found.end(1)], found[2])


class _Tags:
    def __init__(self, tag_format: TagFormat) -> None:
        self._format = tag_format
        keyword = tag_format.keyword
        opening = [_escapable(char) for char in tag_format.open]
        closing = _SPACE.join(_escapable(char) for char in tag_format.close.lstrip("/") or "/")
        head = f"{''.join(opening)}{_SPACE}{keyword}"
        self._whole = re.compile(rf"(?i){head}\s((?:{_SPACE}{_ATTRIBUTE}){{1,4}}){_SPACE}/?{_SPACE}{closing}")
        begun = rf"\s(?:(?!{closing}).){{0,{_LONGEST}}}"
        for step in reversed([*opening, _SPACE, *keyword]):
            begun = f"{step}(?:{begun})?"
        self.unfinished = re.compile(rf"(?is)(?=.)(?:{begun})?(?:&[\w#;]{{0,10}})?\Z")

    def write(self, label: str, entry_id: str) -> str:
        return f'{self._format.open}{self._format.keyword} type="{label}" id="{entry_id}"{self._format.close}'

    def mentions(self, text: str) -> Iterator[Mention]:
        for found in self._whole.finditer(text):
            attributes = {name.lower(): value for name, value in re.findall(f"(?i){_ATTRIBUTE}", found[1])}
            if "id" in attributes:
                yield Mention(*found.span(), attributes.get("type", "").upper(), attributes["id"].lower())


def _escapable(char: str) -> str:
    """A bracket, also as HTML would escape it."""
    names = [f"#0?{ord(char)}", f"#x{ord(char):x}", *([_ENTITIES[char]] if char in _ENTITIES else [])]
    return rf"(?:{re.escape(char)}|&(?:amp;)?(?:{'|'.join(names)});)"
