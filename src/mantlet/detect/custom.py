"""The user's own patterns, and terms that are always masked."""

import re
from collections.abc import Iterator
from unicodedata import normalize

from mantlet.detect.naming import label_of
from mantlet.detect.span import Kind, Span
from mantlet.errors import SettingsError
from mantlet.settings.model import Pattern, Settings
from mantlet.user_regex import UserRegex

_TERM_KIND = Kind("CONFIG_SECRET", "always-mask", "TERM")


def pattern_kind(pattern: Pattern) -> Kind:
    return Kind(pattern.type, pattern.id, label_of(pattern.label or pattern.id), pattern.hosts)


class CustomRules:
    def __init__(self, settings: Settings) -> None:
        self._least_strong = settings.min_value_length
        self._patterns = [
            (UserRegex(pattern.regex, pattern.flags, where=f"patterns, {pattern.id}"), pattern)
            for pattern in settings.patterns
        ]
        spellings = {normalize(form, term.strip()) for term in settings.always_mask for form in ("NFC", "NFD")}
        terms = sorted(spellings - {""}, key=len, reverse=True)
        # Only letters and digits bind: a term is still a word in `TERM_backup`.
        whole_words = rf"(?<![^\W_])(?:{'|'.join(map(re.escape, terms))})(?![^\W_])"
        self._terms = re.compile(whole_words.replace(r"\ ", r"\s+"), re.IGNORECASE) if terms else None

    def scan(self, text: str) -> Iterator[Span]:
        for regex, pattern in self._patterns:
            try:
                found = regex.spans(text, pattern.group)
            except IndexError:
                raise SettingsError(f"patterns, {pattern.id}: the expression has no group {pattern.group}.") from None
            for start, end in found:
                if end > start:
                    # With a group, the rest of the pattern is context, which the value may later stand without.
                    is_learned = pattern.group and end - start >= self._least_strong
                    yield Span(start, end, pattern_kind(pattern), "everywhere" if is_learned else "here")
        if self._terms:
            yield from (Span(*term.span(), _TERM_KIND) for term in self._terms.finditer(text))
