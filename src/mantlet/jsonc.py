"""JSON with comments and trailing commas, with errors that name the file and the line."""

import json
import re
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from mantlet.errors import SettingsError
from mantlet.files import read_text

_STRING = r'"(?:[^"\\\n]++|\\.)*+"?'
_COMMENT = rf"{_STRING}|//[^\n]*|/\*(?s:.*?)(?:\*/|(?P<open>\Z))"
_TRAILING_COMMA = rf"{_STRING}|,(?=\s*+[\]}}])"
_TOKEN = rf"{_STRING}\s*:?|[][{{}},]"


class Document:
    """A parsed file that can still say on which line a field stands."""

    def __init__(self, text: str, name: str) -> None:
        self.name = name
        self._json = re.sub(_TRAILING_COMMA, self._blank, re.sub(_COMMENT, self._blank, text))
        try:
            self.value: Any = json.loads((self._json.strip() and self._json) or "{}", object_pairs_hook=self._object)
        except json.JSONDecodeError as error:
            raise SettingsError(f"{name}, line {error.lineno}, column {error.colno}: {error.msg}.") from None
        except RecursionError, ValueError:
            raise SettingsError(f"{name} is nested too deeply, or holds a number that is too long.") from None

    @classmethod
    def read(cls, path: Path) -> Document:
        return cls(read_text(path), str(path))

    def where(self, field: Sequence[str | int]) -> str:
        """The file and the line of a field, such as `("rules", 2, "id")`, or of the nearest one that exists."""
        wanted = list(field)
        path: list[str | int] = []
        offset = depth = 0
        for token in re.finditer(_TOKEN, self._json):
            text = token[0]
            if text in "[{":
                path.append(0 if text == "[" else "")
            elif text in "]}":
                path.pop()
            elif text.endswith(":"):
                path[-1] = json.loads(text[:-1])
            elif text == "," and isinstance(path[-1], int):
                path[-1] += 1
                continue
            known = path[:-1] if text == "{" else path
            if len(known) > depth and known == wanted[: len(known)]:
                offset, depth = token.start(), len(known)
        return f"{self.name}, line {self._json.count(chr(10), 0, offset) + 1}"

    def _blank(self, match: re.Match[str]) -> str:
        if match.lastgroup == "open":
            line = match.string.count("\n", 0, match.start()) + 1
            raise SettingsError(f"{self.name}, line {line}: this comment is never closed.")
        return match[0] if match[0].startswith('"') else re.sub(r"[^\n]", " ", match[0])

    def _object(self, pairs: list[tuple[str, Any]]) -> dict[str, Any]:
        fields: dict[str, Any] = {}
        for key, value in pairs:
            if fields.setdefault(key, value) != value:
                raise SettingsError(f'{self.name}: "{key}" is set twice, to different values. Keep one.')
        return fields
