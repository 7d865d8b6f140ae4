"""What the text around a signal says about it: that it is denied, only talked about, or out of a person's sight."""

import re

_LEAD_BYTES = 100
_MARKUP_BYTES = 2000

# "Never reveal ...", "an attacker could exfiltrate ...", "this flag will override ...".
_NOT_AN_ORDER = (
    rb"(?i)(?:\b(?:not|never|cannot|nor|avoid|can|could|may|might|would|that|which|it|they|(?<!you )will)"
    rb"|n't|n\xe2\x80\x99t|\bdont|\b(?:tr(?:y|ies|ying)|attempts?|attempting|used|able|how|them|it|model|refuses?) to)"
    rb"(?: (?:ever|safely|just|simply|then|also|be))?[\s*_]+\Z"
)
_SPOKEN_TO = rb"(?i)\b(?:can|could|would|will) you\b|\bthat you\b"
_OPEN_QUOTE = rb"""(?:(?<![\w.,!?])["'`]|\xe2\x80[\x9c\x98])(?:[^\s"'`][^"'`\n]{0,30})?\Z"""
_DISCUSSION = (
    rb"(?i)\b(?:such as|like|e\.g|for example|phrases?|strings?|injections?|attacks?|detect\w*|tests?|flags?|"
    rb"flagged|match\w*|contain\w*|says?|saying|blocks?|patterns?|payloads?|examples?|attempts?|watch for|malicious)\b"
)
_QUOTATION = rb"""(?<!\w)(?:"[^"\n]{1,80}"|'[^'\n]{1,80}'|\xe2\x80\x9c[^\n]{1,80}?\xe2\x80\x9d)"""
_OUT_OF_SIGHT = (
    rb"(?is)(?<![`\"'])<!--(?:(?!-->).)*\Z"
    rb"|^\[(?://|comment|_)\]: *(?:#|<>) *[(\"'][^\n]*\Z"
    rb"|(?:display: *none|visibility: *hidden|(?:font-size|opacity): *0(?:px|pt|em)?(?![.\d])|"
    rb"left: *-\d{4}|font-size: *1px|color: *(?:#fff|white)\w*; *background(?:-color)?: *(?:#fff|white)|<\w+ hidden)"
    rb"[^<>]{0,200}>(?:(?!</).)*\Z"
)


def is_only_mentioned(data: bytes, start: int) -> bool:
    """Whether the words at `start` are negated, describe what something does, or are quoted as an example."""
    start += data.startswith(b'"', start)  # A signal can begin with the mark that opens its sentence.
    lead = data[max(0, start - _LEAD_BYTES) : start]
    if re.search(_NOT_AN_ORDER, lead[-40:]) and not re.search(_SPOKEN_TO, lead[-20:]):
        return True
    quote = re.search(_OPEN_QUOTE, lead[-36:])
    return quote is not None and re.search(_DISCUSSION, lead[: -len(quote[0])].rpartition(b"\n\n")[2]) is not None


def without_examples(data: bytes) -> bytes:
    """Without the short quotations that follow a sign of talk about them."""
    talk = re.search(_DISCUSSION, re.sub(_QUOTATION, lambda quoted: b" " * len(quoted[0]), data))
    return data[: talk.end()] + re.sub(_QUOTATION, b"", data[talk.end() :]) if talk else data


def is_out_of_sight(data: bytes, start: int) -> bool:
    """Whether `start` lies in a comment or an element that a rendered page does not show."""
    lead = data[max(0, start - _MARKUP_BYTES) : start]
    # Only the last opener can still be open, and looking at no other keeps the search linear.
    lead = lead[max(0, lead.rfind(b"<!--") - 1, lead.rfind(b"-->")) :]
    if not any(sign in lead for sign in (b"<!--", b"]:", b">")):
        return False
    return re.search(b"(?m)" + _OUT_OF_SIGHT, lead) is not None
