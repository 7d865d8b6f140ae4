"""What a value looks like on its own: random, a reference, a stand-in or a plain setting."""

import re
import string
from functools import cache, lru_cache
from operator import add

from mantlet.detect.lazy import LazyPattern
from mantlet.detect.rulebook import rulebook

PLACEHOLDER = LazyPattern(r"PII_[A-Z0-9_]{1,80}_[a-z0-9]{10}")

# Each letter, and the letters that commonly follow it in English words and in identifiers.
_USUAL_FOLLOWERS = (
    "abcdfgiklmnprstuvwxy baeijlorsuy cacehikloprstuy dabdegilorsuy eabcdefgilmnpqrstvwxy faefilortuy gaeghilnorsu "
    "haeimortu iabcdefgklmnoprstvxz jaeosu kaeis labdefilostuvy mabeilmopsuy nacdefgiklnopstuvy oabcdfgijklmnoprstuvwx "
    "paehiloprstuy qlu rabcdefgiklmnoprstuvy sacehiklmopqstuwy tacefhilmoprstuwy uabcdefgilmnprst vaeio waehinors "
    "xaceipt ylmnopst zaeio"
)
_RANDOM_SHARE = 0.36
"""Of the pairs in a random string about two in three are unusual, and in an identifier about one in seven."""
_SAMPLE = 128

_RUN = LazyPattern(r"[A-Za-z0-9]+")
_WORD = LazyPattern(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])")
_HEX = LazyPattern(r"(?i)(?=.*[a-f])(?=.*\d)[0-9a-f]{14}|[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_FILLER = LazyPattern(
    r"(?i:x{6}|(?<![a-z0-9])x{4}(?![a-z0-9])|example|redacted|placeholder|change_?me|(?<![a-z0-9])your[_-]?[a-z]{3})"
    r"|\*{3}|\.{3}|[•…]"
)
_REFERENCE = LazyPattern(
    r"""(?x) \$[({] | \{\{ | \#\{ | <%  | %\( | \{[\w.\[\]'"!:]*\} | ^\{[\w.]+[(\[] | ^\$[A-Za-z_][\w:.>-]*$ | ^\$\d$
    | ^%\w+%$ | ^%[sdrv]\b | ^<.*>$ | ^<[A-Za-z_-]+$ | ^\[.*\]$ | ^[@:&*!][A-Za-z_][A-Za-z_.-]*\d?$ | ^__\w+__$
    | ^@\w+@$ | ^(?:env|vault|ssm|arn|secret|file|urn|ref\+\w+): | ^ENC[\[(] | PII_[A-Z0-9_]+_[a-z0-9]{10}"""
)
_SETTING = LazyPattern(
    r"""(?x) [a-z][a-z0-9+.-]*:\\?/\\?/ | (?:~|\.{1,2}|[A-Z]:)[/\\] | /(?:[a-z_.][\w.-]*)(?:/[\w.@-]*)*$(?<![A-Z])
    | [\^~<>=v]*\d+\.\d+(?:$|[.*,+-]|[a-z]+\d*$) | \d{4}-\d\d-\d\d | [+-]?[\d.,_]+(?:[a-z]{1,3}|%)?$
    | 0x[0-9a-fA-F]{1,8}[UL]*$ | [\w./-]+
    \.(?:pem|key|crt|json|ya?ml|txt|p12|pfx|jks|py|[jt]sx?|html?|md|png|svg|com|org|net|io|conf|go|rs|c|h|gz)$"""
)
_UUID = LazyPattern(r"(?i)[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_DIGEST = LazyPattern(r"[0-9a-f]{40}")
_CHECKSUM_LABEL = LazyPattern(r"(?:(?i:sha-?\d{1,3}|md5)[=:]|h1:)\Z")
_IDENTIFIER_PART = LazyPattern(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}(?=_|\Z)")
_ESCAPE = LazyPattern(r"""\\(?:u[0-9a-fA-F]{4}|[nrt\\/"'$`])""")
_ESCAPED = {"n": "\n", "r": "\r", "t": "\t"}
_ENDS_IN_ESCAPE = LazyPattern(r"(?:\\[nrt]|%[0-9A-Fa-f]{2}|\\u[0-9a-fA-F]{4}|\[[0-9;]*[mK])\Z")


def looks_random(value: str, share: float = _RANDOM_SHARE) -> bool:
    """Whether a machine drew these characters, rather than a person joining words and numbers."""
    return _looks_random(value[:_SAMPLE], share)


@lru_cache(maxsize=256)  # Several rules ask about each value.
def _looks_random(value: str, share: float) -> bool:
    if len(value) < 8 or len(set(value)) < 6:
        return False
    pairs = [
        weight for weight in map(_pair_weights().get, map(add, value, value[1:], strict=False)) if weight is not None
    ]
    if sum(pairs) >= max(4.5, share * len(pairs)):
        return True
    return any(len(run) >= 14 and _HEX.match(run) for run in _RUN.findall(value)) or bool(_HEX.search(value[-36:]))


def is_uuid(value: str) -> bool:
    return _UUID.fullmatch(value) is not None


def is_digest(value: str) -> bool:
    """Whether it has the shape that most ids of records and commits have."""
    return is_uuid(value) or _DIGEST.fullmatch(value) is not None


def is_labelled_checksum(text: str, start: int) -> bool:
    if text.startswith(("sha1-", "sha256-", "sha384-", "sha512-"), start):
        return True
    return text[start - 1 : start] in ("=", ":") and bool(_CHECKSUM_LABEL.search(text, max(0, start - 8), start))


def names_secret_in_arn(text: str, start: int) -> bool:
    """Whether this is where an ARN goes on after `123456789012:secret:`, which is a name and no secret."""
    return text.endswith(":secret:", 0, start) and text[start - 9 : start - 8].isdigit()


def is_identifier(value: str) -> bool:
    """Whether it is mostly words, joined as in code, however odd the abbreviations and numbers among them."""
    words = [part for part in _IDENTIFIER_PART.findall(value[:_SAMPLE]) if _is_pronounceable(part)]
    return len(words) > 1 and sum(map(len, words)) >= 0.6 * len(value[:_SAMPLE])


def _is_pronounceable(word: str) -> bool:
    return sum(map(_pair_weights().__getitem__, map(add, word, word[1:], strict=False))) * 4 < len(word)


def is_filler(value: str) -> bool:
    """Whether a key's shape was filled with `xxxx`, zeros or a word such as EXAMPLE."""
    tail = value[len(value) // 2 :][-24:]
    return bool(_FILLER.search(value[:_SAMPLE] + value[-16:])) or (len(tail) >= 4 and len(set(tail) - set("-=")) < 2)


def is_stand_in(value: str) -> bool:
    """Whether the value only says that a secret belongs here."""
    if is_filler(value):
        return True
    if sum(map(str.isdigit, value)) > 1 or not value.isascii():
        return False
    return rulebook().words["stand_in"].issuperset(words_of(value))


def is_reference(value: str) -> bool:
    """Whether the value points to a secret: a variable, a template's field or a placeholder."""
    return bool(_REFERENCE.search(value))


def is_setting(value: str) -> bool:
    """Whether the value is a URL, a path, a file's name, a version, a date or a number."""
    if not _SETTING.match(value):
        return False
    return not (value[0] == "/" and len(value) >= 20 and "." not in value and looks_random(value))


def is_strong(value: str, least: int) -> bool:
    """Whether the value is too particular to turn up by chance, so that it can be masked wherever it stands."""
    if len(value) < least:
        return False
    if looks_random(value):
        return True
    ordinary = rulebook().words["stand_in"].issuperset(words_of(value))
    return not ordinary and sum(map(str.isdigit, value)) >= 2


def words_of(text: str) -> list[str]:
    """The lower-case words of a name or a phrase, however they are joined. Digits are left out."""
    return [word.lower() for word in _WORD.findall(text)]


def starts_word(text: str, start: int) -> bool:
    """Whether no letter or digit runs into this place. The last letter of an escape or colour code does not count."""
    before = text[start - 1 : start] if start else ""
    return not (before.isalnum() and before.isascii()) or bool(_ENDS_IN_ESCAPE.search(text, max(0, start - 16), start))


def unescape(spelling: str) -> str | None:
    """What a string with backslash escapes means; None if it has none."""
    if "\\" not in spelling:
        return None
    value = _ESCAPE.sub(_unescaped, spelling)
    return value if value != spelling else None


def _unescaped(escape: re.Match[str]) -> str:
    body = escape[0][1:]
    return chr(int(body[1:], 16)) if len(body) > 1 else _ESCAPED.get(body, body)


@cache
def _pair_weights() -> dict[str, float]:
    """How unusual each pair of letters or digits is, from 0 to 1."""
    characters = string.ascii_letters + string.digits
    weights = dict.fromkeys((first + second for first in characters for second in characters), 1.0)
    weights |= {first + second: 0.0 for first in string.digits for second in string.digits}
    weights |= {first + second: 0.6 for first in string.ascii_lowercase for second in string.ascii_uppercase}
    for first, *followers in map(tuple, _USUAL_FOLLOWERS.split()):
        for pair in (first + follower for follower in followers):
            weights[pair] = weights[pair.title()] = weights[pair.upper()] = 0.0
    return weights
