"""The notation of signals, translated to a regular expression over bytes that Hyperscan and `re` both read.

A signal is a regular expression that ignores case and matches whole words, with these additions:

    {name}   a list under [words]          ~    up to three words
    <whose>  up to four words of that list ~~   up to seven words of the same sentence, addresses included
    a space  any spacing, quotes or stars  …    a few characters, for endings and for scripts without spaces
"""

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
_SQUEEZED_NOTATION = _NOTATION | {" ": "(?: )", "~": r"[\w\x80-\xff-]*", "~~": ".{0,80}"}
_PIECE = r"\\.|\[(?:\\.|[^\]\\])+\]|\(\?|~~|[ ~…'(^$]|[^\x00-\x7f]"


def translate(signal: str, words: Mapping[str, str]) -> bytes:
    return _translate(signal.replace("<whose>", "({whose} ){0,4}"), words, _NOTATION)


def translate_squeezed(signal: str, words: Mapping[str, str]) -> bytes:
    """For text that has been squeezed."""
    # Hyperscan compiles a gap far faster than a repeated list.
    pattern = squeeze_pattern(_translate(signal.replace("<whose>", "~"), words, _SQUEEZED_NOTATION))
    return b"(?i)" + pattern.replace(b"(?:)?", b"").replace(b"(?:)", b"")


def translate_idea(idea: str, words: Mapping[str, str]) -> bytes:
    """For text with two line breaks at each end, since Hyperscan takes no anchor inside a pattern.

    An idea needs a character of no word on each side, because `\\b` doubles the time to compile and to match.
    """
    return rb"(?i)\W(?:%b)\W" % _translate(idea, words, _NOTATION | {"^": r"\n", "$": r"\n"})


def _translate(signal: str, words: Mapping[str, str], notation: Mapping[str, str]) -> bytes:
    return re.sub(_PIECE, lambda piece: _translate_piece(piece[0], notation), _with_words(signal, words)).encode()


def _with_words(signal: str, words: Mapping[str, str]) -> str:
    # A line break between two words is a space. Beside `|`, a gap or an optional word it is only layout.
    joined = re.sub(r"(?<=[|~…])\n\s*|\n\s*(?=~|\(,?\?? )", "", signal.lstrip())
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
