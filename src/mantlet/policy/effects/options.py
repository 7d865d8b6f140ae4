"""A program's words as options and operands, the way getopt reads them."""

from collections.abc import Sequence
from functools import cache
from operator import itemgetter

from mantlet.policy.effects.data import piece

_NAME = itemgetter(0)


@cache
def names(listed: str) -> frozenset[str]:
    """Tables list names in one string, and pay for the set only when a call needs it."""
    return frozenset(listed.split())


class Options:
    __slots__ = ("given", "operands")

    def __init__(self, args: Sequence[str], valued: str = "", *, in_front: bool = False, last: str = "") -> None:
        """`valued` lists the options that take a value. With `in_front`, the first operand ends the options.

        So does any option in `last`, as `-m` does for Python.
        """
        self.given: list[tuple[str, str]] = []
        self.operands: list[str] = []
        takes_value = names(valued)
        words = iter(args)
        for word in words:
            if word[:1] != "-" or word == "-":
                self.operands.append(word)
                if in_front:
                    break
            elif word == "--":
                break
            elif word in takes_value:
                self.given.append((word, next(words, "")))
            elif word[1] == "-" or (word[2:] != "=" and word.partition("=")[0] in takes_value):
                name, _, value = word.partition("=")
                self.given.append((name, piece(word, value)))
            else:
                for index, letter in enumerate(word[1:64], start=2):
                    name = "-" + letter
                    if name in takes_value:
                        self.given.append((name, piece(word, word[index:]) or next(words, "")))
                        break
                    self.given.append((name, ""))
            if last and self.given and self.given[-1][0] in names(last):
                break
        self.operands.extend(words)

    def has(self, listed: str) -> bool:
        return bool(self.given) and not names(listed).isdisjoint(map(_NAME, self.given))

    def values(self, listed: str) -> list[str]:
        if not self.given:
            return []
        wanted = names(listed)
        return [value for name, value in self.given if name in wanted]

    def value(self, listed: str) -> str | None:
        values = self.values(listed)
        return values[-1] if values else None
