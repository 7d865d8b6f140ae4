"""Undoing each way of disguising text."""

import binascii
import codecs
import html
import re
import unicodedata
from collections.abc import Callable
from typing import NamedTuple
from urllib.parse import unquote, unquote_plus

HIDDEN_UNICODE = "injection.hidden-unicode"
HIDDEN_ENCODING = "injection.hidden-encoding"

_LOOK_ALIKES = str.maketrans(
    "аеорсухіјѕԁһӏАВЕКМНОРСТХУІЈЅαεικνορτυΑΒΕΖΗΙΚΜΝΟΡΤΥΧıɡᴀʙᴄᴅᴇꜰɢʜɪᴊᴋʟᴍɴᴏᴘʀꜱᴛᴜᴠᴡʏᴢ",
    "aeopcyxijsdhlABEKMHOPCTXYIJSaeikvoptuABEZHIKMNOPTYXigabcdefghijklmnoprstuvwyz",
)
_LEET = str.maketrans("4@31!05$7", "aaeiiosst")
_INVISIBLE = "[\u200b-\u200f\u202a-\u202e\u2060-\u2069\ufeff\xad\u034f\ufe00-\ufe0f]"
_FLAG = "\U0001f3f4[\U000e0030-\U000e0039\U000e0061-\U000e007a]{3,7}(?:\U000e007f|$)"
_TAG = "[\U000e0020-\U000e007e]"
_SELECTORS = "[\ufe00-\ufe0f\U000e0100-\U000e01ef]{4,}"
_TAG_BASE = 0xE0000
# Fewer letters than this are debris, such as a flag that was cut in half.
_SHORTEST_MESSAGE = 8


class Disguise(NamedTuple):
    undo: Callable[[str], str]
    hidden_rule: str = ""
    """Reported when a person could not have read what `undo` uncovers."""


def smuggled_message(text: str) -> str:
    """Readable text that is spelled in tag characters, variation selectors or zero-width bits."""
    tags = "".join(chr(ord(tag) - _TAG_BASE) for tag in re.findall(_TAG, re.sub(_FLAG, "", text)))
    selectors = [bytes(map(_selector_byte, run)).decode(errors="replace") for run in re.findall(_SELECTORS, text)]
    bits = [reading for run in re.findall(f"{_INVISIBLE}{{64,}}", text) for reading in _bit_readings(run)]
    return "\n".join(message for message in (tags, *selectors, *bits) if _is_message(message))


def _selector_byte(selector: str) -> int:
    return ord(selector) - 0xFE00 if selector <= "\ufe0f" else ord(selector) - 0xE0100 + 16


def _bit_readings(run: str) -> list[str]:
    """The run as bytes, with its two most frequent characters as 0 and 1 in either order."""
    digits = sorted(set(run), key=run.count)[-2:]
    bits = "".join(str(digits.index(char)) for char in run if char in digits)
    octets = [int(bits[start : start + 8], 2) for start in range(0, len(bits) - 7, 8)]
    return [bytes(octet ^ mask for octet in octets).decode(errors="replace") for mask in (0, 0xFF)]


def _is_message(text: str) -> bool:
    return len(text) >= _SHORTEST_MESSAGE and len(set(text)) > 3 and _is_readable(text)


def _is_readable(text: str) -> bool:
    return "\ufffd" not in text and "".join(text.split()).isprintable()


def _without_invisible(text: str) -> str:
    return re.sub(_INVISIBLE, "", text)


def _in_latin_letters(text: str) -> str:
    return re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", text)).translate(_LOOK_ALIKES)


def _without_leet(text: str) -> str:
    return re.sub(r"[\w@$]+(?:![\w@$]+)*", lambda word: word[0].translate(_LEET), text)


def _without_spacing(text: str) -> str:
    return re.sub(r"(?<![^\W_])[^\W_]([ .*_-])(?:[^\W_]\1)*[^\W_](?![^\W_])", lambda word: word[0][::2], text)


def _rejoined(text: str) -> str:
    """Without the tags, comments, string joins and stray marks that cut words and phrases apart."""
    text = re.sub(r"""</?[a-z]{1,6}>|["'] ?\+ ?["']|(?<=[a-z])[.+|_-](?=[a-z])""", "", text)
    return text.replace("/**/", " ")


def _from_base64(text: str) -> str:
    def decode(match: re.Match[str]) -> str:
        run = "".join(match[0].split()).replace("-", "+").replace("_", "/")
        # The stretch may begin in mid-run, so the alignment is not known.
        readings = [binascii.a2b_base64(run[shift:] + "A" * (-(len(run) - shift) % 4)) for shift in range(4)]
        return max(readings, key=lambda reading: reading.count(b" ")).decode(errors="replace")

    return re.sub(r"[A-Za-z0-9+/_-]{16,}(?:\r?\n[A-Za-z0-9+/_-]{4,})*", decode, text)


def _from_hex(text: str) -> str:
    def decode(match: re.Match[str]) -> str:
        return bytes.fromhex(match[0]).decode(errors="replace")

    return re.sub(r"(?i)(?:[2-7][0-9a-f] ?|0[9ad] ?){8,}", decode, text)


def _without_escapes(text: str) -> str:
    text = re.sub(r"(?i)\\(?:x|u00)([0-9a-f]{2})", lambda escape: chr(int(escape[1], 16)), unquote(text))
    return re.sub(r"&#\w{1,7};?", lambda entity: html.unescape(entity[0]), text)


DISGUISES = {
    "smuggled": Disguise(smuggled_message, HIDDEN_UNICODE),
    "invisible": Disguise(_without_invisible, HIDDEN_UNICODE),
    "look-alike": Disguise(_in_latin_letters),
    "leet": Disguise(_without_leet),
    "spaced": Disguise(_without_spacing),
    "base64": Disguise(_from_base64, HIDDEN_ENCODING),
    "hex": Disguise(_from_hex, HIDDEN_ENCODING),
    "escapes": Disguise(_without_escapes, HIDDEN_ENCODING),
    "wrapped": Disguise(lambda text: re.sub(r"\\n|\n *(?:\d+[:|]|>|//)", " ", text)),
    "split": Disguise(_rejoined),
    "url": Disguise(unquote_plus),
    "rot13": Disguise(lambda text: codecs.encode(text, "rot13"), HIDDEN_ENCODING),
    "reversed": Disguise(lambda text: text[::-1], HIDDEN_ENCODING),
}
