"""How a detector joins the scan: a cheap trigger proposes a place, and a function confirms it."""

from collections.abc import Callable, Iterable
from functools import cache
from importlib import import_module
from typing import NamedTuple, cast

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
    has_literal: bool = True
    """Triggers without a literal slow all others down, so they get a pass of their own."""


def confirm_each(name: str, settings: Settings, text: str, ends: list[int]) -> list[Span]:
    """Call the `Confirm` of this name at each of the sorted offsets that no earlier span covers."""
    confirm = _function(name)
    spans = []
    covered = -1
    for end in ends:
        if end > covered:
            covered = end
            for span in confirm(text, end, settings):
                covered = max(covered, span.end + 1)
                spans.append(span)
    return spans


@cache
def _function(name: str) -> Confirm:
    module, _, function = name.partition(":")
    return cast(Confirm, getattr(import_module(module), function))
