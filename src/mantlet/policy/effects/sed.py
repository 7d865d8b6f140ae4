"""The commands of a sed script."""

import re
from collections.abc import Iterator
from typing import NamedTuple

LONGEST_SCRIPT = 20_000

_COMMAND = (
    r"(?s)(?P<opening>[\s;{}]*+)(?P<address>(?:[\d$,~+! ]|/(?:\\.|[^/\\\n])*+/I?)*+)"
    r"(?:s(?P<mark>[^\w\s\\])(?P<pattern>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)(?P<new>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)"
    r"(?P<flags>\w*+)|(?P<letter>[aicrRwWey])(?P<text>(?:\\\n|[^\n])*+)|(?P<other>[^\n])|\Z)"
)


class Command(NamedTuple):
    opening: str
    """The separators and braces before it."""
    address: str
    letter: str
    pattern: str
    text: str
    """The replacement, or what follows the letter."""
    flags: str


def commands_of(script: str) -> Iterator[Command]:
    for found in re.finditer(_COMMAND, script[:LONGEST_SCRIPT]):
        opening, address, mark, pattern, new, flags, letter, text, other = found.groups("")
        if mark or letter or other:
            yield Command(opening, address, "s" if mark else letter or other, pattern, new or text, flags)
