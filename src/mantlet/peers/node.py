"""A place in another guard's JSON file, which can say where it is when its value is wrong."""

from collections.abc import Collection
from pathlib import Path
from typing import Any, NamedTuple

from mantlet.errors import SettingsError
from mantlet.jsonc import Document
from mantlet.user_regex import UserRegex

_TYPE_NAMES = {dict: "an object", list: "a list", str: "a text", bool: "true or false", int: "a whole number"}


class Node(NamedTuple):
    document: Document
    field: tuple[str | int, ...]
    value: Any

    @classmethod
    def read(cls, path: Path) -> Node:
        document = Document.read(path)
        return cls(document, (), document.value)

    def at(self, key: str) -> Node:
        return Node(self.document, (*self.field, key), self.get(dict[str, Any]()).get(key))

    def each(self) -> list[Node]:
        return [Node(self.document, (*self.field, at), item) for at, item in enumerate(self.get(list[Any]()))]

    def get[T](self, default: T) -> T:
        """The value, which must be of the default's type."""
        if self.value is None:
            return default
        if type(self.value) is not type(default):
            raise self.error(f"expected {_TYPE_NAMES[type(default)]}")
        value: T = self.value
        return value

    def text(self) -> str:
        if not self.get("").strip():
            raise self.error("expected a text that is not empty")
        return self.get("")

    def choice(self, choices: Collection[str], default: str = "") -> str:
        chosen = self.get(default).lower()
        if chosen not in choices:
            raise self.error(f"expected one of {', '.join(choices)}")
        return chosen

    def regex(self, flags: str = "") -> UserRegex:
        return UserRegex(self.text(), flags, where=self._name())

    def error(self, problem: str) -> SettingsError:
        return SettingsError(f"{self._name(self.document.where(self.field))}: {problem}.")

    def _name(self, file: str = "") -> str:
        field = "".join(f"[{part}]" if isinstance(part, int) else f".{part}" for part in self.field).lstrip(".")
        return (file or self.document.name) + (f', field "{field}"' if field else "")
