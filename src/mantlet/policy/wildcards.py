"""Lists of words with wildcards. The usual shapes need no regular expression, which is slow to compile."""

import re
from collections.abc import Iterable
from fnmatch import translate
from functools import cached_property, lru_cache


def is_wild(text: str) -> bool:
    return "*" in text or "?" in text or "[" in text


class Wildcards:
    """`word in Wildcards(["rm", "delete-*"])`. `*`, `?` and `[a-z]` mean what they mean in a shell."""

    def __init__(self, choices: Iterable[str]) -> None:
        literals, prefixes, suffixes, infixes, others = [], [], [], [], []
        for choice in choices:
            if not is_wild(choice):
                literals.append(choice)
            elif choice[-1] == "*" and not is_wild(choice[:-1]):
                prefixes.append(choice[:-1])
            elif choice[0] == "*" and not is_wild(choice[1:]):
                suffixes.append(choice[1:])
            elif choice[0] == choice[-1] == "*" and not is_wild(choice[1:-1]):
                infixes.append(choice[1:-1])
            else:
                others.append(choice)
        self.literals = frozenset(literals)
        self.only_literals = not (prefixes or suffixes or infixes or others)
        self._prefixes = tuple(prefixes)
        self._suffixes = tuple(suffixes)
        self._infixes = infixes
        self._others = others

    def __contains__(self, word: str) -> bool:
        if word in self.literals or word.startswith(self._prefixes) or word.endswith(self._suffixes):
            return True
        if self._infixes and any(infix in word for infix in self._infixes):
            return True
        return bool(self._others) and self._regex.match(word) is not None

    def any_of(self, words: Iterable[str]) -> bool:
        if self.only_literals:
            return not self.literals.isdisjoint(words)
        return any(map(self.__contains__, words))

    @cached_property
    def _regex(self) -> re.Pattern[str]:
        return re.compile("|".join(map(translate, self._others)))


@lru_cache(maxsize=1024)
def any_case(choices: tuple[str, ...]) -> Wildcards:
    """For words that are in lower case already."""
    return Wildcards(choice.lower() for choice in choices)
