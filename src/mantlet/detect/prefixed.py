"""A token of a vendor that no rule knows: a short prefix, and then a long random run."""

from collections.abc import Iterator

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.rulebook import rulebook
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("API_KEY", "prefixed-token", "API_KEY")

_TRIGGER_RUN = 20
_LONGEST_PREFIX = 40
_PREFIX = LazyPattern(
    r"""(?:\A|(?<=[\s"'`=:(\[{,;>|→])|(?<=\\[nrt]))"""
    r"(?:[a-z][a-z0-9]{1,15}(?:[_-][a-z0-9]{1,12}){0,3}|[A-Z]{2,10}(?:[_-][A-Z0-9]{1,10}){0,2})[_-]\Z"
)
_RANDOM_PART = LazyPattern(r"[\w-]++(?:\.[\w-]{16,}+)*+(?![+/@(]|\.\w)={0,2}")


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    body = end - _TRIGGER_RUN
    prefix = _PREFIX.search(text, max(0, body - _LONGEST_PREFIX), body)
    if prefix is None or shapes.is_labelled_checksum(text, prefix.start()):
        return
    rest = _RANDOM_PART.match(text, body)
    if rest and _is_token(shapes.words_of(prefix[0]), rest[0]) and not _follows_id(text, prefix.start()):
        yield Span(prefix.start(), rest.end(), KIND, "pattern")


def _is_token(prefix: list[str], value: str) -> bool:
    words = rulebook().words
    if words["record_prefixes"].intersection(prefix) or words["not_secret"].intersection(prefix):
        return False
    if not shapes.looks_random(value) or shapes.is_filler(value) or shapes.is_identifier(value):
        return False
    is_mixed_case = value != value.lower() and value != value.upper()
    if words["token_prefixes"].intersection(prefix) or prefix[-1].endswith(("key", "token", "secret", "pat", "api")):
        return len(value) >= (24 if is_mixed_case else 32)
    if is_mixed_case:
        return len(value) >= 28  # Ids of records have up to 27 characters.
    # Files, containers and caches are named by a word and a hash. Tokens begin with an abbreviation.
    return (
        len(value) >= 32 and value.isalnum() and len(prefix[0]) <= 5 and prefix[0][-1] in "kt" and _is_acronym(prefix)
    )


def _is_acronym(prefix: list[str]) -> bool:
    return sum(map("aeiou".count, prefix[0])) < 2 and prefix[0] not in rulebook().words["short_words"]


def _follows_id(text: str, start: int) -> bool:
    before = shapes.words_of(text[max(0, start - 24) : start].rpartition("\n")[2])
    return bool(rulebook().words["not_secret"].intersection(before[-1:]))
