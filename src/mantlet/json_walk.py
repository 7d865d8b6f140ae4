"""Visiting the strings of a JSON value, keys included."""

from collections.abc import Callable, Container, Mapping
from typing import Any

from mantlet import limits
from mantlet.errors import LimitError


def strings(value: object, skip: Container[str] = ()) -> list[str]:
    """Every string, in the order in which `map_strings` visits them. What stands under a key in `skip` is left out."""
    found: list[str] = []

    def collect(text: str) -> str:
        found.append(text)
        return text

    map_strings(value, collect, skip)
    return found


def map_strings(value: Any, change: Callable[[str], str], skip: Container[str] = (), depth: int = 0) -> Any:
    """A copy with every string changed."""
    if isinstance(value, str):
        return change(value)
    if depth > limits.JSON_NESTING:
        raise LimitError(f"The data is nested deeper than the limit of {limits.JSON_NESTING} levels.")
    if isinstance(value, (list, tuple)):
        return [map_strings(item, change, skip, depth + 1) for item in value]
    if isinstance(value, (dict, Mapping)):
        copy = {}
        for key, item in value.items():
            if key in skip:
                copy[key] = item
            else:
                new_key = map_strings(key, change)
                copy[new_key] = map_strings(item, change, skip, depth + 1)
        return copy
    return value
