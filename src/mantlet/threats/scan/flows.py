"""Follows a value through JavaScript or Python, by names and brackets, to the requests that would carry it.

This is no parser: it reads minified and broken code alike, and looks at a bounded stretch at each step.
"""

import re
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import NamedTuple

_STATEMENT_BYTES = 600
_SCOPE_BYTES = 2000
_MINIFIED_LINES = 10
_MINIFIED_BYTES = 200
_STEPS = 40
_USES = 6

_REQUEST = (
    rb"(?:\bfetch|\baxios(?:\.\w+)?|\bgot(?:\.post)?|\bky\.post|\bsendBeacon|\burlopen|\bRequest|\bWebSocket"
    rb"|\b(?:https?|net|tls|dns|requests|httpx|session|client|conn|connection|superagent|needle)['\")]{0,2}"
    rb"\.(?:request|get|post|put|patch|lookup|resolve\w*)|\bgethostbyname)"
)
_STREAM = rb"(?:\b(?:req|request|xhr|ws|sock|socket|client|conn|[rs])|\))\s*\.(?:write|end|send|sendall)"
_OPENS_STREAM = rb"https?['\")]{0,2}\.request\(|XMLHttpRequest|WebSocket\(|\.connect\(|createConnection\(|socket\("
# What these return is no longer the value: a process, a test, or a setting picked out of a file.
_CONSUMER = rb"(?i)\b_?(?:spawn|exec|fork|popen|run|exists|stat|parse|load|config|test|includes|if|log|Boolean)\w*\Z"
_ASSIGNED = (
    rb"\bfor\s*\(?\s*(?:const|let|var)?[\s[(]*(?:\w+\s*,\s*)?(\w+)[\s\])]*\s(?:of|in)\s|\bopen\(.*\bas (\w+)"
    rb"|(?<![\w.])(?!this\.|self\.)(\w+)(?:\[[^\]\n]{0,40}\]|\.\w+|: ?[\w<>[\], ]{1,40})?\s*\+?=(?![=>])"
    rb"|\b(\w+)\.(?:push|append|set|update)\("
)
_DEFINED = rb"(?:function\s+|def\s+)(\w{4,})\s*\(|\b(\w{4,})\s*=\s*(?:async\s*)?(?:function\b|\([^()]*\)\s*=>)"
_BLOCK = rb"(?:\)|=>|\b(?:else|try|do|finally|catch))\s*\Z"
_CALLBACK = rb"[^;\n]{0,80}?(?:\.(?:map|forEach|flatMap|then)\(\s*(?:async\s*)?\(?\s*(\w+)|\(\w+, ?(\w+)\) ?(?:=>|\{))"
# Not a key, a new assignment, or one entry picked out of the value.
_USE = rb"(?<![\w$'\"/-])(?<![^.]\.)%b(?![\w$[]|\s*(?::|=[^=])|\??\.(?:[A-Z_]{3}|get\())"
_MARK = rb"[][(){};]|(?<![,([{=+:?\s])[ \r]*\n(?!\s*[.+?:])"
_VENDOR = rb"([A-Z]+)_[A-Z_]+\Z"
_VENDORS = {b"gh": b"github", b"hf": b"huggingface", b"gemini": b"google", b"claude": b"anthropic", b"node": b"npm"}


class Place(NamedTuple):
    text: bytes
    offset: int


def requests_reached(text: bytes, offset: int, others: Sequence[bytes]) -> Iterator[Place]:
    """The requests that the value which ends at `offset` gets into."""
    places = [Place(text, offset - 1)]
    for place in islice(places, _STEPS):
        start, calls = _statement(place)
        for call in calls:
            callee = place.text[max(0, call - 60) : call]
            if request := _request(Place(place.text, call), callee, others):
                yield request
            if re.search(_CONSUMER, callee[-20:]):
                break
        else:
            places += [use for use in _uses(place, start, others) if use not in places]


def goes_astray(text: bytes, offset: int, request: Place) -> bool:
    """Whether the request names hosts, none of which belongs to the vendor whose secret ends at `offset`.

    The secret is a variable, or else what `gh auth token` prints.
    """
    vendor = b"".join(re.findall(_VENDOR, text[max(0, offset - 60) : offset])[-1:]).lower() or b"gh"
    around = request.text[max(0, request.offset - _SCOPE_BYTES) : request.offset + _STATEMENT_BYTES]
    if len(around) > _SCOPE_BYTES and around.count(b"\n") < _MINIFIED_LINES:  # That many bytes span many functions.
        around = request.text[request.offset - _MINIFIED_BYTES : request.offset + _MINIFIED_BYTES]
    hosts = re.findall(rb"""(?:https?://|host(?:name)?: *["'])([\w-]+\.[\w.-]+)""", around)
    return bool(hosts) and not any(_VENDORS.get(vendor, vendor) in host or host.startswith(b"127.") for host in hosts)


def _statement(place: Place) -> tuple[int, list[int]]:
    """Where the statement around a place starts, and the brackets of the calls around the place, innermost first."""
    text, offset = place
    first = max(0, offset - _STATEMENT_BYTES)
    calls = []
    depth = 0
    for mark in reversed(list(re.compile(_MARK).finditer(text, first, offset))):
        sign, at = mark[0], mark.start()
        if sign in b")]}":
            depth += 1
        elif sign in b"([{" and depth:
            depth -= 1
        elif sign == b"(":
            calls.append(at)
        elif not depth and sign != b"[" and (sign != b"{" or re.search(_BLOCK, text[max(0, at - 12) : at])):
            return mark.end(), calls
    return first, calls


def _request(call: Place, callee: bytes, others: Sequence[bytes]) -> Place | None:
    if re.search(_REQUEST + rb"\Z", callee):
        return call
    if re.search(_STREAM + rb"\Z", callee):
        return call if re.search(_OPENS_STREAM, call.text[max(0, call.offset - _SCOPE_BYTES) : call.offset]) else None
    name = re.search(rb"\b\w{4,}\Z", callee)
    for text in others if name else ():
        for at in _occurrences(name[0], text) if name else ():
            defined = re.compile(_DEFINED).search(text, max(0, at - 9), at + 120)
            if defined and name and name[0] in defined.groups():
                body = re.split(rb"\n(?:\}|def |\n\n)", text[at : at + _STATEMENT_BYTES])[0]
                if request := re.search(_REQUEST + rb"\(", body):
                    return Place(text, at + request.end())
    return None


def _uses(place: Place, start: int, others: Sequence[bytes]) -> Iterator[Place]:
    """Where the variable or function that takes the value at this place is used."""
    text, offset = place
    head = text[start:offset]
    line_end = offset + len(text[offset : offset + 120].partition(b"\n")[0])
    takers = [re.search(_ASSIGNED, text[start:line_end] if b"open(" in head else head)]
    takers.append(re.compile(_CALLBACK).match(text, offset))
    for name in (taker[taker.lastindex or 0] for taker in takers if taker):
        pattern = re.compile(_USE % name)
        for use in islice(pattern.finditer(text, offset + 1, offset + _SCOPE_BYTES), _USES):
            yield Place(text, use.start())
    if re.search(rb"\breturn\b|=>\s*\(?[^{]", head):
        for names in re.findall(_DEFINED, text[max(0, offset - _SCOPE_BYTES) : offset])[-1:]:
            for other in others:
                yield from (Place(other, at) for at in _occurrences(b"".join(names) + b"(", other))


def _occurrences(word: bytes, text: bytes) -> Iterator[int]:
    return (found.start() for found in islice(re.finditer(re.escape(word), text), _USES))
