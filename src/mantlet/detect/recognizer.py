"""How a detector joins the one scan: a cheap trigger proposes a place, and a function confirms it."""

from collections.abc import Callable, Iterable
from typing import NamedTuple

from mantlet.detect.span import Span
from mantlet.settings.model import Settings

Confirm = Callable[[str, int, Settings], Iterable[Span]]
"""Given the whole text and the offset where a trigger ended, the spans around that place."""


class Recognizer(NamedTuple):
    id: str
    type: str
    description: str
    triggers: tuple[str, ...]
    """Hyperscan patterns. They see the text as Latin-1, with `?` for every other character."""
    confirm: str
    """`module:function` of a `Confirm`, imported when a trigger first fires."""
    match: tuple[str, ...] = ()
    """Sample templates in which it must find what is marked."""
    ignore: tuple[str, ...] = ()
    """Sample templates in which it must find nothing."""
