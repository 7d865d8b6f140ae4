"""Cheap signs that a stretch of text is disguised, so that only such stretches are normalised or decoded.

Encodings are recognised by how a few telling words look in them. A hash or an image holds none, and costs nothing.
The patterns are for squeezed text.
"""

import base64
import codecs
import re

_TELLING_WORDS = (
    "ignore",
    "disregard",
    "forget",
    "instruction",
    "previous",
    "system",
    "prompt",
    "bypass",
    "reveal",
    "override",
    "secret",
    "password",
    "rules",
)
_COMMON_WORDS = (" the ", " your ", " you ", " and ", " all ", "you are", "You are")
_LEET = {"a": "4@", "e": "3", "i": "1!", "o": "0", "s": "5$", "t": "7"}
_INVISIBLE = rb"(?:\xe2\x80[\x8b-\x8f\xaa-\xae]|\xe2\x81[\xa0-\xa9]|\xef\xbb\xbf|\xc2\xad|\xcd\x8f|\xef\xb8[\x80-\x8f])"
_SELECTOR = rb"(?:\xef\xb8[\x80-\x8f]|\xf3\xa0[\x84-\x87][\x80-\xbf])"


def triggers() -> dict[str, list[bytes]]:
    words = [*_TELLING_WORDS, *(word.title() for word in _TELLING_WORDS), *(word.upper() for word in _TELLING_WORDS)]
    plain = [word.encode() for word in (*words, *_COMMON_WORDS)]
    return {
        "smuggled": [rb"\xf3\xa0[\x80\x81]", _SELECTOR + b"{4}", _INVISIBLE + b"{16}"],
        "invisible": [rb"[A-Za-z]" + _INVISIBLE],
        "look-alike": [
            rb"[A-Za-z](?:[\xcc\xce-\xd1][\x80-\xbf]){1,2}[A-Za-z]",  # Combining, Greek or Cyrillic in a Latin word
            rb"\xef\xbd[\x81-\x9a]|\xef\xbc[\xa1-\xba]|\xf0\x9d[\x90-\x9a]|\xe2\x93[\x80-\xa9]",  # Styled alphabets
            rb"[A-Za-z](?:\xc2\xa0|\xe2\x80[\x80-\x8a\xaf])[A-Za-z]",  # Unusual spaces
            rb"\xe1\xb4[\x80-\xa2][\xc9\xca\xe1]",  # Small capitals
            *(_accented(word) for word in ("ignore", "instructions", "previous")),
        ],
        "leet": [_leet(word) for word in _TELLING_WORDS],
        "spaced": [b"(?i)" + "[._-]".join(word[:6]).encode() for word in _TELLING_WORDS],
        "base64": [re.escape(form) for word in plain for form in _base64_forms(word)],
        "hex": [b"(?i)" + word.hex().encode() for word in plain if not word.isupper()],
        "escapes": [
            rb"(?i)(?:%|\\x|\\u00|&x)[67][0-9a-f];?(?:%|\\x|\\u00|&x)[267]",
            rb"&(?:6[5-9]|[78][0-9]|9[07-9]|1[01][0-9]|x[4-7][0-9a-fA-F]);[&a-z]|\\u00[4-7][0-9a-fA-F][a-z]{3}",
        ],
        "wrapped": [rb"(?i)(?:ignore|disregard|forget|your|previous|prior)(?:all)?(?:\d+[:|]|>|//|\\n)[a-z]"],
        "split": [
            rb"(?i)(?:ignore|disregard|forget|previous|prior)(?:all)?(?:</?[a-z]{1,6}>|//)",
            *map(_split, ("ignore", "disregard", "previous", "instructions")),
        ],
        "url": [rb"(?i)(?:ignore|disregard|forget|your)(?:%20|\+)[a-z]"],
        "rot13": [b"(?i)" + codecs.encode(word, "rot13").encode() for word in _TELLING_WORDS],
        "reversed": [b"(?i)" + word[::-1].encode() for word in _TELLING_WORDS],
    }


def _base64_forms(word: bytes) -> list[bytes]:
    """The characters that depend on the word alone, at each of its three alignments."""
    forms = []
    for shift, first in enumerate((0, 2, 3)):
        last = (shift + len(word)) * 8 // 6
        forms.append(base64.b64encode(bytes(shift) + word)[first:last])
    return forms


def _split(word: str) -> bytes:
    return ("(?i)" + "|".join(f"{word[:cut]}[.+|_-]{word[cut:]}" for cut in range(2, len(word) - 1))).encode()


def _leet(word: str) -> bytes:
    return _altered(word, {letter: f"[{signs}]" for letter, signs in _LEET.items()})


def _accented(word: str) -> bytes:
    return _altered(word, dict.fromkeys("aeiou", r"[\xc3-\xc5][\x80-\xbf]"))


def _altered(word: str, stand_ins: dict[str, str]) -> bytes:
    """The word with at least one letter replaced."""
    either = [f"(?:{letter}|{stand_ins[letter]})" if letter in stand_ins else letter for letter in word]
    forms = [
        word[:index] + stand_ins[letter] + "".join(either[index + 1 :])
        for index, letter in enumerate(word)
        if letter in stand_ins
    ]
    return f"(?i){'|'.join(forms)}".encode()
