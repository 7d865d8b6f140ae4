"""Confirms the rules that are one regular expression: vendors' formats, and secrets that syntax gives away."""

import binascii
import re
from collections.abc import Callable, Iterator

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.rulebook import PatternRule
from mantlet.detect.span import Span

_ROOM = 2048
"""How far past its trigger a match may need to look before it is certain. It may then run on without limit."""
_SALT_LENGTH = 64
"""In so many random symbols, a `${` or `{}` is chance."""
_MORE = LazyPattern(r"[A-Za-z0-9]*")
_WORDS_ONLY = LazyPattern(r"(?:[a-z]{1,12}\d{0,2}[_.-]+){3,}[a-z]{1,12}\d{0,2}|(?:[A-Z]{1,12}\d{0,2}_+){3,}[A-Z]{1,12}")


class PatternMatcher:
    def __init__(self, rule: PatternRule, least_strong: int) -> None:
        self._rule = rule
        self._least_strong = least_strong
        self._pattern = re.compile(rule.pattern, re.ASCII)
        self._group = "secret" if "secret" in self._pattern.groupindex else 0
        self._passes = _CHECKS[rule.value]

    def spans(self, text: str, trigger_ends: list[int]) -> Iterator[Span]:
        """Each stretch of the text is searched at most twice, however many triggers lie in it."""
        room = max(_ROOM, self._rule.look_back)
        position = 0
        for end in trigger_ends:
            position = max(position, end - self._rule.look_back)
            while position < end:
                found = self._pattern.search(text, position, end + 2 * room)
                if found is None or found.start() > end + room:
                    position = end + room
                elif found[0][:1].isalnum() and not shapes.starts_word(text, found.start()):
                    position = found.start() + 1
                else:
                    whole = self._pattern.match(text, found.start())  # The window may have cut it short.
                    position = whole.end() if whole else found.start() + 1
                    if whole and (span := self._span(text, whole)):
                        yield span

    def _span(self, text: str, found: re.Match[str]) -> Span | None:
        start, end = found.span(self._group)
        is_format = self._rule.value == "vendor"
        if is_format and text[end - 1].isalnum():
            end = _MORE.match(text, end).end()  # type: ignore[union-attr]
        value = text[start:end]
        if not self._passes(value) or shapes.is_labelled_checksum(text, start):
            return None
        kind = self._rule.kind
        if host := found.groupdict().get("host"):
            kind = kind._replace(nearby_hosts=(host.lower(),))
        if is_format and not self._group:
            return Span(start, end, kind, "pattern")
        return Span(start, end, kind, "everywhere" if shapes.is_strong(value, self._least_strong) else "here")


def is_password(value: str) -> bool:
    """For a place that only a password can take."""
    return not shapes.is_reference(value) and not shapes.is_stand_in(value)


def _is_key(value: str) -> bool:
    return not shapes.is_filler(value) and not (_WORDS_ONLY.fullmatch(value) and not shapes.looks_random(value))


def _is_random(value: str) -> bool:
    return shapes.looks_random(value) and not shapes.is_filler(value) and not shapes.is_identifier(value)


def _is_basic(value: str) -> bool:
    try:
        user, colon, password = binascii.a2b_base64(value + "==").decode().rstrip("\n").partition(":")
    except ValueError:
        return False
    return bool(colon) and (user + password).isprintable() and (is_password(password) or _is_random(user))


_CHECKS: dict[str, Callable[[str], bool]] = {
    "vendor": _is_key,
    "salt": lambda value: is_password(value) or (len(value) >= _SALT_LENGTH and not shapes.is_stand_in(value)),
    "password": is_password,
    "random": _is_random,
    "basic": _is_basic,
}
