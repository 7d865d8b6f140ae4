"""The settings model as files spell it, and the conversion of JSON values to its types."""

import json
import re
from collections.abc import Iterable, Mapping
from types import UnionType
from typing import Any, Literal, NamedTuple, Union, get_args, get_origin
lazy from difflib import get_close_matches

from mantlet.settings.about import About
from mantlet.settings.model import Settings

FieldPath = tuple[str | int, ...]

_TRUE = ("1", "true", "yes", "on", "enabled")
_FALSE = ("0", "false", "no", "off", "disabled")
_EXPECTED = {bool: "true or false", int: "a whole number", float: "a number", str: "a string"}


class Field(NamedTuple):
    name: str
    type: Any
    about: About


class InvalidFieldError(Exception):
    """The message never quotes a value, which could be a secret."""

    def __init__(self, path: FieldPath, problem: str) -> None:
        super().__init__(problem)
        self.path = path


def camel_case(name: str) -> str:
    first, *rest = name.split("_")
    return first + "".join(word.title() for word in rest)


FIELDS = {camel_case(name): Field(name, *get_args(hint)) for name, hint in Settings.__annotations__.items()}


def nearest(word: str, choices: Iterable[str], cutoff: float = 0.0) -> str | None:
    by_lower_case = {choice.lower(): choice for choice in choices}
    found = get_close_matches(word.lower(), by_lower_case, n=1, cutoff=cutoff)
    return by_lower_case[found[0]] if found else None


def unknown_key(path: FieldPath, valid: Iterable[str]) -> InvalidFieldError:
    return InvalidFieldError(path, f'is not a known key. The nearest is "{nearest(str(path[-1]), valid)}"')


def without_none(hint: Any) -> Any:
    return get_args(hint)[0] if get_origin(hint) in (Union, UnionType) else hint


def convert(value: Any, hint: Any, path: FieldPath) -> Any:
    """A JSON value as the given type, or InvalidFieldError."""
    if hint is Any or (value is None and without_none(hint) is not hint):
        return value
    hint = without_none(hint)
    origin, arguments = get_origin(hint), get_args(hint)
    if origin is Literal:
        if not isinstance(value, str) or value.lower() not in arguments:
            raise InvalidFieldError(path, f"must be one of {', '.join(arguments)}")
        return value.lower()
    if origin is tuple:
        if not isinstance(value, (list, tuple, set, frozenset)):
            raise InvalidFieldError(path, "must be a list")
        return tuple(convert(item, arguments[0], (*path, index)) for index, item in enumerate(value))
    if hint in _EXPECTED:
        if isinstance(value, bool) != (hint is bool) or not isinstance(value, (int, float) if hint is float else hint):
            raise InvalidFieldError(path, f"must be {_EXPECTED[hint]}")
        return value
    if not isinstance(value, Mapping):
        raise InvalidFieldError(path, "must be an object")
    if origin is Mapping:
        return {key: convert(item, arguments[1], (*path, key)) for key, item in value.items()}
    return _convert_record(value, hint, path)


def _convert_record(value: Mapping[str, Any], record: Any, path: FieldPath) -> Any:
    hints = record.__annotations__
    for key in value.keys() - hints.keys():
        raise unknown_key((*path, key), hints)
    for key in hints.keys() - value.keys() - record._field_defaults.keys():
        raise InvalidFieldError(path, f'needs the key "{key}"')
    return record(**{key: convert(item, hints[key], (*path, key)) for key, item in value.items()})


def from_variable(text: str, hint: Any) -> Any:
    """The JSON value that an environment variable stands for. What fits nothing is left for `convert` to name."""
    hint, word = without_none(hint), text.strip().lower()
    if hint is bool and word in _TRUE + _FALSE:
        return word in _TRUE
    if hint is int and re.fullmatch(r"-?[0-9]{1,18}", word):
        return int(word)
    if hint is not str and word.startswith(("[", "{")):
        try:
            return json.loads(text)
        except ValueError:
            return text
    if get_origin(hint) is tuple:
        return [item.strip() for item in text.split(",") if item.strip()]
    return text


def to_json(value: Any) -> Any:
    if hasattr(value, "_asdict"):
        value = value._asdict()
    if isinstance(value, Mapping):
        return {key: to_json(item) for key, item in value.items()}
    return [to_json(item) for item in value] if isinstance(value, tuple) else value
