"""A long random value that follows a secret-like word or a vendor's name, in whatever syntax."""

from collections.abc import Iterator

from mantlet.detect import assignments, shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import Secrecy, context_kind, read_name, secrecy_at, vendor_among
from mantlet.detect.rulebook import rulebook
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

RULE = "context.nearby"

_SHORTEST = 16
_LEAD = 100
_WORDS_AFTER_SECRET = 5
_WORDS_AFTER_VENDOR = 3
_TOKEN_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+/.~%-"

_REST = LazyPattern(r"(?:(?:[:|!$*]|=+|\\/)[\w+/~%-][\w+/.~%-]{7,})*(?<!\.)=*")
_OWN_NAME = LazyPattern(r"""([\w.-]+)(?:\\*["'])?\]? *(?:[:=]=?>?|[(>])\s*[a-z]?\\*["'`]?\Z""")
_WORDY = LazyPattern(r"(?:[/._-][A-Za-z][a-z]{3,}(?=[/._-]|\Z).*){2}|\A[a-z]{3,}[/.][a-z]{3,}[/._-]|\A(?:sha|md)\d+-")
_OPENS = LazyPattern(r"""[:=(\[{>|\\,][-+]?["']?\s*\Z""")
_ALONE = LazyPattern(r"""["'`,;]*[ \t]*(?:[\r\n]|\\n|\Z)""")
_LETTERS = LazyPattern(r"[A-Za-z]")
_OTHER_VALUE = LazyPattern(r"PII_[A-Z0-9_]+_[a-z0-9]{10}|(?=[a-zA-Z]*\d)[A-Za-z0-9]{16,}")
_ANY_NAME = frozenset({"value", "default", "data", "string", "content", "text", "val", "is", "bearer", "token"})
_OF_CLIENT = frozenset({"client", "app", "application", "key", "consumer", "access"})


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    """`end` is one past the character that ends a run, or the end of the text."""
    if text[end - 1] not in _TOKEN_CHARACTERS:
        end -= 1
    start = _run_start(text, end)
    value = text[start:end].rstrip(".")
    if len(value) < 8 or not (shapes.looks_random(value) or (value.isdigit() and len(value) >= _SHORTEST)):
        return
    if assigned := list(assignments.confirm(text, min(end, start + 8), settings)):
        yield from assigned
    elif len(value) >= _SHORTEST and _stands_alone(text, start, value) and (kind := _kind_from_lead(text, start, end)):
        rest = _REST.match(text, start + len(value))
        end = rest.end() if rest else start + len(value)
        yield Span(start, end, kind, "everywhere", shapes.unescape(text[start:end]))


def _run_start(text: str, end: int) -> int:
    start = end
    while start:
        piece = text[max(0, start - 128) : start]
        kept = len(piece.rstrip(_TOKEN_CHARACTERS))
        start -= len(piece) - kept
        if kept:
            break
    return start + 1 if start and text[start - 1] == "\\" and text[start : start + 1] in "nrt" else start


def _stands_alone(text: str, start: int, value: str) -> bool:
    """Whether the run is a value of its own, and no part of a URL, a path, a version or a call."""
    if text[start - 1 : start] in ("@", "#", "$", "\\") or text.startswith(("(", "@"), start + len(value)):
        return False
    head = value[:200]
    if head.startswith(("//", "--")) or _WORDY.search(head) or shapes.PLACEHOLDER.search(head):
        return False
    return value.isdigit() or not (shapes.is_setting(head) or shapes.is_filler(value))


def _kind_from_lead(text: str, start: int, end: int) -> Kind | None:
    lead = text[max(0, start - _LEAD) : start].replace("\\n", "\n")
    above, _, line = _OTHER_VALUE.sub("?", lead).rpartition("\n")
    own = _OWN_NAME.search(line[-48:])
    own_name = own[1] if own else ""
    own_words = shapes.words_of(own_name)
    if own_words and not _ANY_NAME.issuperset(own_words):
        return _kind_from_own_name(own_name, own_words, shapes.words_of(above[-40:] + " " + line), end - start)
    if not own_words and not _LETTERS.search(line.rstrip("brf\"'")):
        above = above.rstrip().rpartition("\n")[2]
        if not (
            _OPENS.search(above[-8:]) or (_ALONE.match(text, end) and len(above.split()) <= 5 and "?" not in above)
        ):
            return None
        line = above
    elif own_words:
        line = f"{above.rpartition(chr(10))[2]} {line}"
    return _kind_from_words(shapes.words_of(line), text[start:end])


def _kind_from_own_name(name: str, own_words: list[str], words: list[str], length: int) -> Kind | None:
    """For a value that is assigned to a name which is not itself secret enough."""
    own = read_name(name)
    vendor = own.vendor or vendor_among(words[-8:])
    if own_words[-1] in ("id", "sid") or own_words[-1].endswith(("clientid", "appid")):
        # Half of a pair of credentials.
        is_client = _OF_CLIENT.intersection(own_words[-2:-1]) or len(own_words[-1]) > 2
        return context_kind(RULE, name, vendor) if vendor and is_client else None
    if own.harmless or rulebook().words["not_secret"].intersection(own_words[-2:]):
        return None
    distinctive = vendor is not None and not vendor.ordinary
    if own.secrecy > Secrecy.KEY or (distinctive and (own.vendor or own.secrecy or own_words[-1] == "client")):
        return context_kind(RULE, name, vendor)
    # The same name may be a call, as in `Bearer.of("...")`, or a field under a secret heading.
    return None


def _kind_from_words(words: list[str], value: str) -> Kind | None:
    """For a value in prose, in a list of arguments or on a line of its own."""
    vocabulary = rulebook().words
    vendor = vendor_among(words[-10:])
    for index in reversed(range(max(0, len(words) - 1 - _WORDS_AFTER_SECRET), len(words))):
        if words[index] in vocabulary["not_secret"]:
            return None
        secrecy = secrecy_at(words, index)
        if not secrecy:
            continue
        name = "_".join(words[max(0, index - 1) : index + 1])
        if read_name(name).harmless or vocabulary["harmless_after"].intersection(words[index + 1 : index + 2]):
            return None
        if secrecy > Secrecy.KEY or vendor or "api" in words[max(0, index - 1) : index] or _is_mixed_case(value):
            return context_kind(RULE, "api_key" if words[index].startswith("key") else words[index], vendor)
    close = vendor_among(words[-1 - _WORDS_AFTER_VENDOR :])
    return context_kind(RULE, "key", close) if close and not close.ordinary and not value.isdigit() else None


def _is_mixed_case(value: str) -> bool:
    """Checksums, fingerprints and ids are hexadecimal, so a value in both cases is more likely a key."""
    return len(value) >= 20 and value != value.lower() and value != value.upper()
