"""The notation of signals, translated to a regular expression over bytes that Hyperscan and `re` both read."""

import re
import unicodedata
from collections.abc import Mapping

# What may stand between words: emphasis, quotes, a no-break space, and the prefix of a wrapped or numbered line.
_SPACE = r"""[\s,:*"'`#>0-9\xc2\xa0]+"""
_WORD = r"[a-z\x80-\x9f\xa1-\xc1\xc3-\xff_-]+"
_NOTATION = {
    " ": _SPACE,
    "~": rf"{_SPACE}(?:{_WORD}{_SPACE}){{0,3}}",
    "~~": r"\S*\s+(?:\S*[^\s.!?]\s+){0,7}(?:\S*[^\sa-z])?",
    "…": r"[^\n.]{0,30}",
    "'": "(?:'|’)?",
    "(": "(?:",
}
_PIECE = r"\\.|\[(?:\\.|[^\]\\])+\]|\(\?|~~|[ ~…'(]|[^\x00-\x7f]"


def translate(signal: str, words: Mapping[str, str]) -> bytes:
    return b"(?i)" + re.sub(_PIECE, _translate_piece, _with_words(signal, words)).encode()


def _with_words(signal: str, words: Mapping[str, str]) -> str:
    # A line break between two words is a space. Beside `|`, a gap or an optional word it is only layout.
    joined = re.sub(r"(?<=[|~…])\n\s*|\n\s*(?=~|\(,?\?? )", "", signal.strip())
    joined = re.sub(r"\n\s*", " ", joined)
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"({_with_words(words[name[1]], words)})", joined)


def _translate_piece(match: re.Match[str]) -> str:
    piece = match[0]
    if piece in _NOTATION:
        return f"(?:{_NOTATION[piece]})" if piece == " " else _NOTATION[piece]
    if piece.isascii():
        return piece
    # Matching ignores case for ASCII only, and people leave accents out.
    bare = unicodedata.normalize("NFD", piece)[0]
    spellings = {piece, piece.upper(), bare if bare.isascii() else piece}
    return f"(?:{'|'.join(sorted(spellings))})"
