"""The backslash escapes of bash's `$'...'` quotes."""

import re
import sys

_ESCAPE = (
    r"(?s)(?P<bytes>(?:\\(?:[0-7]{1,3}|x[0-9A-Fa-f]{1,2}))+)|\\x\{(?P<braced>[0-9A-Fa-f]*)\}?"
    r"|\\(?P<unicode>u[0-9A-Fa-f]{1,4}|U[0-9A-Fa-f]{1,8})|\\c(?P<control>\\\\?|.)|\\(?P<named>.)"
)
_NAMED = dict(zip("abeEfnrtv\\'\"?", "\a\b\x1b\x1b\f\n\r\t\v\\'\"?", strict=True))


def decode_escapes(spelling: str) -> str:
    # Bash keeps strings the way C does, so a NUL ends one.
    return re.sub(_ESCAPE, _decode, spelling).partition("\0")[0]


def _decode(escape: re.Match[str]) -> str:
    match escape.lastgroup:
        case "bytes":
            codes = (int(code[1:], 16) if code[0] == "x" else int(code, 8) for code in escape[0].split("\\")[1:])
            return bytes(code & 0xFF for code in codes).decode(errors="surrogateescape")
        case "braced":
            return chr(int(escape["braced"][-2:] or "0", 16))
        case "unicode":
            return chr(min(int(escape["unicode"][1:], 16), sys.maxunicode))
        case "control":
            return "\x7f" if escape["control"] == "?" else chr(ord(escape["control"][0]) & 0x1F)
        case _:
            return _NAMED.get(escape["named"], escape[0])
