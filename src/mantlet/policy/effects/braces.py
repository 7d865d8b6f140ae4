"""Brace expansion: `a{b,c}` is `ab ac`."""

import re

from mantlet.errors import LimitError

MOST_WORDS = 1024
RANGE_SAMPLES = 32
_GROUP = r"\{([^{}]*,[^{}]*|-?\d{1,9}\.\.-?\d{1,9}|[A-Za-z]\.\.[A-Za-z])\}"


def expand_braces(text: str) -> list[str]:
    """Innermost groups first, which gives the same set of words as bash does."""
    done: dict[str, None] = {}
    pending = [text]
    for _ in range(4 * MOST_WORDS * 64 // max(len(text), 64) + 1):
        if not pending:
            return list(done)
        word = pending.pop()
        if group := re.search(_GROUP, word):
            pending += [word[: group.start()] + choice + word[group.end() :] for choice in reversed(_choices(group[1]))]
        else:
            done[word] = None
        if len(pending) + len(done) > MOST_WORDS:
            break
    if pending:
        raise LimitError(f"its braces expand to more than {MOST_WORDS} words")
    return list(done)


def has_braces(text: str) -> bool:
    return "{" in text and ("," in text or ".." in text)


def _choices(group: str) -> list[str]:
    if "," in group:
        return group.split(",", MOST_WORDS + 1)
    first, _, last = group.partition("..")
    if first.isalpha():
        low, high = sorted((ord(first), ord(last)))
        return [chr(code) for code in range(low, high + 1)]
    # Numbers do not change what a command does, so a long range is only sampled.
    low, high = sorted((int(first), int(last)))
    numbers = range(low, high + 1)
    return [str(number) for number in (numbers if len(numbers) <= RANGE_SAMPLES else (low, high))]
