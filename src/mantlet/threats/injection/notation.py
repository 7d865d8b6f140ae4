"""The notation of signals, translated to a regular expression over bytes that Hyperscan and `re` both read."""

import re
import unicodedata
from collections.abc import Mapping

from mantlet.threats.injection.squeezing import squeeze_pattern

_SPACE = r"""[\s,*"'`#]+"""
_WORD = r"[a-z0-9\x80-\xff_-]+"
_NOTATION = {
    " ": f"(?:{_SPACE})",
    "~": rf"{_SPACE}(?:{_WORD}{_SPACE}){{0,3}}",
    "~~": r"\S*\s+(?:\S*[^\s.!?]\s+){0,7}(?:\S*[^\sa-z])?",
    "…": r"[^\n.]{0,30}",
    "'": "(?:'|’)?",
    "(": "(?:",
}
_SQUEEZED_NOTATION = _NOTATION | {" ": "(?: )", "~": r"[\w\x80-\xff-]{0,30}", "~~": ".{0,80}"}
_PIECE = r"\\.|\[(?:\\.|[^\]\\])+\]|\(\?|~~|[ ~…'(]|[^\x00-\x7f]"


def translate(signal: str, words: Mapping[str, str], squeezed: bool = False) -> bytes:
    """With `squeezed`, for text that has been squeezed."""
    notation = _SQUEEZED_NOTATION if squeezed else _NOTATION
    pattern = re.sub(_PIECE, lambda piece: _translate_piece(piece[0], notation), _with_words(signal, words)).encode()
    return b"(?i)" + squeeze_pattern(pattern).replace(b"(?:)?", b"").replace(b"(?:)", b"") if squeezed else pattern


def _with_words(signal: str, words: Mapping[str, str]) -> str:
    # A line break between two words is a space. Beside `|`, a gap or an optional word it is only layout.
    joined = re.sub(r"(?<=[|~…])\n\s*|\n\s*(?=~|\(,?\?? )", "", signal.strip())
    joined = re.sub(r"\n\s*", " ", joined)
    return re.sub(r"\{([a-z_]+)\}", lambda name: f"({_with_words(words[name[1]], words)})", joined)


def _translate_piece(piece: str, notation: Mapping[str, str]) -> str:
    if piece in notation:
        return notation[piece]
    if piece.isascii():
        return piece
    # Matching ignores case for ASCII only, and people leave accents out.
    bare = unicodedata.normalize("NFD", piece)[0]
    spellings = {piece, piece.upper(), bare if bare.isascii() else piece}
    return f"(?:{'|'.join(sorted(spellings))})"
