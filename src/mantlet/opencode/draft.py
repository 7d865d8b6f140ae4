"""A new item of a request on its way to being masked, and the edits that the plugin gets for it."""

import json
from binascii import b2a_base64
from collections.abc import Container, Iterator
from typing import Any

from mantlet.json_walk import map_strings
from mantlet.mask.masker import Masked
from mantlet.opencode.fields import Field, Item, Path

Edit = tuple[Path, Any]
"""A place and its new value. None removes what stands there."""


class Draft:
    __slots__ = ("additions", "blocked", "item", "marks", "values")

    def __init__(self, item: Item) -> None:
        self.item = item
        self.values = [field.value for field in item.fields]
        self.additions: dict[int, list[str]] = {}
        self.marks = ""
        self.blocked = ""

    def take(self, index: int, results: Iterator[Masked], skip: Container[str]) -> None:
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

    def edits(self, dropped: Container[str] = ()) -> list[Edit]:
        edits = list(self._changes(dropped))
        if not edits or self.item.decoded is None:
            return edits
        holder = [self.item.decoded]
        for path, value in edits:
            *parents, key = (0, *path)
            node: Any = holder
            for parent in parents:
                node = node[parent]
            node[key] = value
        return [((), json.dumps(holder[0], separators=(",", ":")))]

    def _changes(self, dropped: Container[str]) -> Iterator[Edit]:
        if self.item.role == "notice":
            yield (), None
        for index, (field, value) in enumerate(zip(self.item.fields, self.values, strict=True)):
            if index in self.additions:
                value = "\n\n".join([value, *self.additions[index]])
            if value != field.value:
                yield field.path, _as_data_url(field, value) if field.data_url else value
        # Last, and from the end, because a removal moves the parts after it.
        yield from ((path, None) for signature, path in reversed(self.item.signed) if signature in dropped)


def _as_data_url(field: Field, text: str) -> str:
    return field.data_url + b2a_base64(text.encode(errors="surrogateescape"), newline=False).decode()
