"""Lists of words with wildcards. The usual shapes need no regular expression, which is slow to compile."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property

_WILD = frozenset("*?[")


def is_wild(text: str) -> bool:
    return not _WILD.isdisjoint(text)


class Wildcards:
    """`word in Wildcards(["rm", "delete-*"])`. `*`, `?` and `[a-z]` mean what they mean in a shell."""

    def __init__(self, choices: Iterable[str]) -> None:
        literals, prefixes, suffixes, others = [], [], [], []
        for choice in choices:
            if not is_wild(choice):
                literals.append(choice)
            elif choice[-1] == "*" and not is_wild(choice[:-1]):
                prefixes.append(choice[:-1])
            elif choice[0] == "*" and not is_wild(choice[1:]):
                suffixes.append(choice[1:])
            else:
                others.append(choice)
        self.literals = frozenset(literals)
        self.only_literals = not (prefixes or suffixes or others)
        self._prefixes = tuple(prefixes)
        self._suffixes = tuple(suffixes)
        self._others = others

    def __contains__(self, word: str) -> bool:
        if word in self.literals or word.startswith(self._prefixes) or word.endswith(self._suffixes):
            return True
        return bool(self._others) and self._regex.match(word) is not None

    def any_of(self, words: Iterable[str]) -> bool:
        if self.only_literals:
            return not self.literals.isdisjoint(words)
        return any(word in self for word in words)

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self._others)))
