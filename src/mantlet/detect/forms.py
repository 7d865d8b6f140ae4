"""The forms in which a known value can turn up, and how an occurrence of each is confirmed."""

import binascii
import json
from collections.abc import Iterator
from typing import Literal, NamedTuple
from unicodedata import normalize
lazy from urllib.parse import quote, quote_plus

from mantlet.detect import shapes
from mantlet.detect.lazy import LazyPattern
from mantlet.detect.span import IDENTIFIER_TYPES, SECRET_TYPES, KnownValue, Span

ANCHOR_LENGTH = 8

_URL_SAFE = str.maketrans("+/", "-_")
_SEPARATOR = LazyPattern(r"""\\?["']?[ \t]*[:=][ \t]*\\?["']?""")
_CUT_AFTER = LazyPattern(r"\.\.\.|…|\s*[\[(<.]+(?:\w+ ){0,3}truncated")
_BASE64_END = LazyPattern(r"[\w+/-]?={0,2}")
_LONGEST_PREFIX = 300


class Form(NamedTuple):
    text: str
    style: Literal["plain", "escaped", "encoded", "base64", "line", "name"]
    detail: int = 0
    """For a line, its index. For base64, the alignment."""


def forms_of(known: KnownValue) -> list[Form]:
    if not known.strong:
        return [Form(known.name, "name")] if known.name else []
    value = known.decoded or known.spelling
    forms = [Form(known.spelling, "plain"), Form(value, "plain")]
    if not value.replace("_", "").replace("-", "").isalnum() or not value.isascii():
        forms += _escaped_forms(value)
    if len(value) >= 6 and (known.kind.type in SECRET_TYPES or known.kind.type in IDENTIFIER_TYPES):
        forms += _binary_forms(value.encode(errors="surrogatepass"))
    if "\n" in value:
        forms += [Form(line, "line", index) for index, line in enumerate(_lines(value)) if len(line) >= ANCHOR_LENGTH]
    first_of_each = {form.text: form for form in reversed(forms) if form.text}
    return list(reversed(first_of_each.values()))


def can_be_cut(known: KnownValue, form: Form) -> bool:
    return form.style in ("plain", "line") and len(form.text) > ANCHOR_LENGTH and known.kind.type in SECRET_TYPES


def _escaped_forms(value: str) -> Iterator[Form]:
    as_json = json.dumps(value)[1:-1]
    as_html = value.replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;")
    escaped = (
        *(normalize(form, value) for form in ("NFC", "NFD")),
        as_json,
        json.dumps(value, ensure_ascii=False)[1:-1],
        json.dumps(as_json)[1:-1],
        as_json.replace("/", "\\/"),
        as_json.replace("&", "\\u0026").replace("<", "\\u003c").replace(">", "\\u003e"),
        repr(value)[1:-1],
        value.replace("'", "'\\''"),
        "".join(f"\\{each}" if each in '"$`\\' else each for each in value),
        as_html,
        as_html.replace('"', "&quot;").replace("'", "&#39;"),
    )
    yield from (Form(text, "escaped") for text in escaped)
    data = value.encode(errors="surrogatepass")
    for text in (quote(data, safe=""), quote(data), quote(data, safe="!*'()"), quote_plus(data)):
        yield Form(text, "encoded")
        head, *escapes = text.split("%")
        yield Form("%".join([head, *(each[:2].lower() + each[2:] for each in escapes)]), "encoded")


def _binary_forms(data: bytes) -> Iterator[Form]:
    yield Form(data.hex(), "encoded")
    yield Form(data.hex().upper(), "encoded")
    for alignment in range(3):
        encoded = binascii.b2a_base64(bytes(alignment) + data, newline=False).decode()
        # Only the characters that the neighbouring bytes do not change.
        core = encoded[(alignment * 4 + 2) // 3 : (alignment + len(data)) * 4 // 3]
        yield Form(core, "base64", alignment)
        yield Form(core.translate(_URL_SAFE), "base64", alignment)


def _lines(value: str) -> list[str]:
    """Armour lines are blanked: every key has them."""
    return ["" if line.lstrip().startswith("-----") else line.strip() for line in value.split("\n")]


def occurrences(text: str, start: int, known: KnownValue, form: Form) -> Iterator[Span]:
    """The spans for a form that would start at this offset, where one of its anchors was seen."""
    end = start + len(form.text)
    if start < 0 or not text.startswith(form.text, start):
        if can_be_cut(known, form):
            yield from _cut_pieces(text, start, known, form.text)
    elif form.style == "name":
        yield from _after_name(text, end, known)
    elif form.style == "line":
        yield from _with_neighbours(text, start, known, form)
    elif form.style == "base64":
        yield _with_shared_characters(text, start, end, known, form.detail)
    elif form.style == "encoded":
        yield Span(start, end, known.kind)
    elif _is_whole(text, start, end, known):
        value = known.decoded or known.spelling
        reach: Literal["here", "everywhere"] = "everywhere" if form.text == known.spelling else "here"
        yield Span(start, end, known.kind, reach, value if value != form.text else None)


def _is_whole(text: str, start: int, end: int, known: KnownValue) -> bool:
    """A long secret counts anywhere. A short one, a name or a number does not count inside a longer word."""
    if known.kind.type in SECRET_TYPES and end - start >= ANCHOR_LENGTH:
        return True
    runs_on = text[end - 1 : end + 1].isalnum() and text[end : end + 1].isascii() and end < len(text)
    return not runs_on and (not text[start].isalnum() or shapes.starts_word(text, start))


def _after_name(text: str, name_end: int, known: KnownValue) -> Iterator[Span]:
    separator = _SEPARATOR.match(text, name_end)
    if separator and text.startswith(known.spelling, separator.end()):
        end = separator.end() + len(known.spelling)
        if not text[end : end + 1].isalnum() and not text.startswith(("_", "("), end):
            yield Span(separator.end(), end, known.kind, "here", known.decoded)


def _with_shared_characters(text: str, start: int, end: int, known: KnownValue, alignment: int) -> Span:
    """The character on each side may hold some bits of the value."""
    length = len((known.decoded or known.spelling).encode(errors="surrogatepass"))
    if (alignment + length) % 3:
        end = _BASE64_END.match(text, end).end()  # type: ignore[union-attr]
    if alignment and start and (text[start - 1].isalnum() or text[start - 1] in "+/-_"):
        start -= 1
    return Span(start, end, known.kind)


def _with_neighbours(text: str, start: int, known: KnownValue, form: Form) -> Iterator[Span]:
    """A line of a value behind some prefix. It counts if it is random, or stands next to another of its lines."""
    lines = _lines(known.decoded or known.spelling)
    end = start + len(form.text)
    found = []
    position = end
    for line in filter(None, lines[form.detail + 1 :]):
        line_break = text.find("\n", position, position + 8)
        place = text.find(line, line_break, line_break + _LONGEST_PREFIX + len(line)) if line_break >= 0 else -1
        if place < 0:
            break
        position = place + len(line)
        found.append(Span(place, position, known.kind))
        if len(line) >= ANCHOR_LENGTH:  # It has an anchor of its own.
            break
    if found or shapes.looks_random(form.text):
        yield Span(start, end, known.kind)
        yield from found


def _cut_pieces(text: str, start: int, known: KnownValue, whole: str) -> Iterator[Span]:
    """The beginning or the end of a value, where the rest was cut off."""
    end = start + len(whole)
    if start >= 0 and text.startswith(whole[:ANCHOR_LENGTH], start):
        head = _shared_start(whole, text[start:end])
        shown = head.rstrip(".")
        cut = start + len(shown)
        if _CUT_AFTER.match(text, cut) or (_is_telling(shown) and text[cut : cut + 1] in ("", "\n", "\r")):
            yield Span(start, cut, known.kind, truncated=True)
    if end <= len(text) and text.endswith(whole[-ANCHOR_LENGTH:], 0, end):
        tail = _shared_start(whole[::-1], text[max(0, start) : end][::-1])[::-1]
        cut = end - len(tail)
        before = text[max(0, cut - _LONGEST_PREFIX) : cut]
        starts_line = before[-1:] in ("", "\n")
        if before.endswith(("...", "…")) or (starts_line and ("truncated" in before or _is_telling(tail))):
            yield Span(cut, end, known.kind, truncated=True)


def _shared_start(one: str, other: str) -> str:
    differing = (at for at, (own, its) in enumerate(zip(one, other, strict=False)) if own != its)
    return one[: next(differing, len(other))]


def _is_telling(piece: str) -> bool:
    return len(piece) >= 12 and shapes.looks_random(piece)
