"""A long random value that follows a secret-like word or a vendor's name, in whatever syntax."""

from collections.abc import Iterator

from mantlet.detect import assignments, shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.naming import Secrecy, context_kind, read_name, secrecy_at, vendor_among
from mantlet.detect.rulebook import rulebook
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

RULE = "context.nearby"

_SHORTEST = 14
_LEAD = 120
_WORDS_AFTER_SECRET = 5
_WORDS_AFTER_VENDOR = 4
_TOKEN_CHARACTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789_+/.~%-"

_REST = LazyPattern(r"(?:(?:[:|!$*]|=+|\\/)[\w+/~%-][\w+/.~%-]{7,})*(?<!\.)=*")
_OWN_NAME = LazyPattern(r"""(?<![\w.-])([\w.-]++)(?:\\*["'])?\]? *(?:[:=]=?>?|([(>]))\s*[a-z]?\\*["'`]?\Z""")
_WORDY = LazyPattern(r"(?:[/._-][A-Za-z][a-z]{3,}(?=[/._-]|\Z).*){2}|\A/?[a-z]{3,}[/.][a-z]{3,}[/._-]|\A_Z")
_OPENS = LazyPattern(r"""[:=(\[{>|\\,\]][-+]?["']?\s*\Z""")
_ALONE = LazyPattern(r"""["'`,;]*[ \t]*(?:[\r\n]|\\n|\Z)""")
_LETTERS = LazyPattern(r"[A-Za-z]")
_OTHER_VALUE = LazyPattern(r"PII_[A-Z0-9_]+_[a-z0-9]{10}|\b(?=[a-zA-Z]*\d)[A-Za-z0-9]{16,}")
_PADDING = LazyPattern(r"\w=+ ")
_ID_IS_ASIDE = LazyPattern(r"(?i)id, |client-id ")
_HEADING = LazyPattern(r"\A[\s\d:+]*(?:#|//|/?\*|--|<!--|\[)|:\s*\Z")
_LOG_LINE = LazyPattern(r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|WARN|WARNING|ERROR|TRACE|PASS)\b")
_ANY_NAME = frozenset({"value", "default", "data", "string", "content", "text", "val", "is", "bearer", "token"})
_OF_CLIENT = frozenset({"client", "app", "application", "key", "consumer", "access", "account", "auth", "api"})


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    """`end` is one past the character that ends a run, or the end of the text."""
    if text[end - 1] not in _TOKEN_CHARACTERS:
        end -= 1
    start = _run_start(text, end)
    value = text[start:end].rstrip(".")
    if len(value) < 8 or value.startswith("//") or shapes.is_labelled_checksum(text, start):
        return
    if not (shapes.looks_random(value) or (value.isdigit() and len(value) >= _SHORTEST)):
        return
    if assigned := list(assignments.confirm(text, min(end, start + 8), settings)):
        yield from assigned
    elif (
        len(value) >= _SHORTEST and _stands_alone(text, start, value) and (kind := _kind_from_lead(text, start, value))
    ):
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
    before, first = text[max(0, start - 1) : start], text[start : start + 2]
    is_escape = before == "\\" and first[:1] in "nrt"
    is_diff_sign = before == "\n" and first[:1] in "+-" and first != "--"
    return start + (is_escape or is_diff_sign)


def _stands_alone(text: str, start: int, value: str) -> bool:
    """Whether the run is a value of its own, and no part of a URL, an ARN, a path, a version or a call."""
    if text[start - 1 : start] in ("@", "#", "$", "\\") or text.startswith(("(", "@"), start + len(value)):
        return False
    if shapes.names_secret_in_arn(text, start):
        return False
    head = value[:200]
    if head.startswith(("--", ".")) or _WORDY.search(head) or shapes.PLACEHOLDER.search(head):
        return False
    return value.isdigit() or not (shapes.is_setting(head) or shapes.is_filler(value) or shapes.is_identifier(head))


def _kind_from_lead(text: str, start: int, value: str) -> Kind | None:
    lead = text[max(0, start - _LEAD) : start].replace("\\n", "\n")
    above, _, line = _OTHER_VALUE.sub("?", lead).rpartition("\n")
    above = above.rstrip().rpartition("\n")[2]
    own = _OWN_NAME.search(line[-64:])
    own_words = shapes.words_of(own[1]) if own else []
    if own and not _ANY_NAME.issuperset(own_words):
        if own_words[-1] in ("id", "sid") or own_words[-1].endswith(("clientid", "appid")):
            return _kind_of_id(own[1], shapes.words_of(f"{above} {line}"), value)
        if read_name(own[1]).harmless or rulebook().words["not_secret"].intersection(own_words[-2:]):
            return None
        if kind := _kind_from_own_name(own[1], shapes.words_of(f"{above} {line}"), value):
            return kind
        # The name says nothing, but it may be a call, as in `token = Text.of("...")`, or stand under a heading.
        if not own[2]:
            line = f"{above} {own[1]}" if _HEADING.search(above) and not shapes.is_digest(value) else ""
    elif own_words:
        line = f"{above} {line}"
    elif not _LETTERS.search(line.rstrip("brf\"'")):
        stands_below = _ALONE.match(text, start + len(value.rstrip("="))) or text.startswith("=", start + len(value))
        if not (_OPENS.search(above[-8:]) or (stands_below and len(above.split()) <= 6 and "?" not in above)):
            return None
        line = above
    return None if value.isdigit() and len(value) < 16 else _kind_from_words(line, value)


def _kind_of_id(name: str, words: list[str], value: str) -> Kind | None:
    """A client's id is half of a pair of credentials."""
    own_words = shapes.words_of(name)
    vendor = read_name(name).vendor or vendor_among(words[-12:])
    is_client = _OF_CLIENT.intersection(own_words[-2:-1]) or len(own_words[-1]) > 3
    if vendor and is_client and not (vendor.ordinary and shapes.is_uuid(value)):
        return context_kind(RULE, name, vendor)
    return None


def _kind_from_own_name(name: str, words: list[str], value: str) -> Kind | None:
    """For a value that is given to a name or a call."""
    own = read_name(name)
    vendor = own.vendor or vendor_among(words[-8:])
    if own.secrecy > Secrecy.KEY or (vendor and not vendor.ordinary and (own.vendor or own.secrecy)):
        return context_kind(RULE, name, vendor)
    if own.vendor and own.vendor.id in rulebook().words["brands"] and not value.isdigit():
        return None if shapes.is_digest(value) and not name.endswith("login") else context_kind(RULE, name, vendor)
    return None


def _kind_from_words(line: str, value: str) -> Kind | None:
    """For a value in prose, in a list of arguments or on a line of its own."""
    if len(_PADDING.findall(line)) > 1:  # Among other base64, the words are chance.
        return None
    vocabulary = rulebook().words
    words = shapes.words_of(line)
    vendor = vendor_among(words[-10:])
    # Logs are full of ids, so there the word must lead straight to the value.
    in_log = _LOG_LINE.search(line) is not None and not _is_mixed_case(value)
    for index in reversed(range(max(0, len(words) - 1 - (0 if in_log else _WORDS_AFTER_SECRET)), len(words))):
        if words[index] in vocabulary["not_secret"] and not (words[index] == "id" and _ID_IS_ASIDE.search(line)):
            return None
        secrecy = secrecy_at(words, index)
        if not secrecy:
            continue
        name = "_".join(words[max(0, index - 1) : index + 1])
        if read_name(name).harmless or vocabulary["harmless_after"].intersection(words[index + 1 : index + 2]) - {"id"}:
            return None
        leads_straight = words[index:] == ["key"] and index and line.endswith((" ", "\t", ' "', " '")) and not in_log
        if secrecy > Secrecy.KEY or vendor or (leads_straight and len(value) >= 20) or _is_mixed_case(value):
            return context_kind(RULE, "api_key" if words[index].startswith("key") else words[index], vendor)
    close = vendor_among(words[-1 - _WORDS_AFTER_VENDOR :])
    if close is None or close.ordinary or value.isdigit() or in_log or words[-1] in vocabulary["before_revision"]:
        return None
    return context_kind(RULE, "key", close)


def _is_mixed_case(value: str) -> bool:
    """Checksums, fingerprints and ids are hexadecimal, so a value in both cases is more likely a key."""
    return len(value) >= 20 and value != value.lower() and value != value.upper()
