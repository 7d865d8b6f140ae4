"""What `echo` and `printf` print."""

import re

from mantlet.policy.effects.data import NOTHING, Data, as_data, as_word, disguise, is_known, join, piece, sources_of
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.programs.call import Call, Handler
from mantlet.policy.effects.recorder import CHARACTERS_PER_STEP

_ESCAPE = r"\\(?:x([0-9a-fA-F]{1,2})|u([0-9a-fA-F]{4})|0?([0-7]{1,3})|([ntr\\]))"
_FORMAT = r"(%[-+ #0-9.*]{0,12}[a-zA-Z%])"
_NAMED = {"n": "\n", "t": "\t", "r": "\r", "\\": "\\"}
_ENCODED_FROM = 2
"""A text with so many numbered letters is an encoding, and no colour or symbol."""


def _echo(call: Call) -> Data:
    words = list(call.args)
    flags = ""
    while words and words[0][:1] == "-" and words[0][1:] and not words[0][1:].strip("neE"):
        flags += words.pop(0)
    text = join([join(words), "" if "n" in flags else "\n"], "")
    return _unescaped(text, call.program) if "e" in flags else as_data(text)


def _printf(call: Call) -> Data:
    words = list(call.args[call.args[:1] == ["--"] :])
    name = ""
    if words[:1] == ["-v"] and words[1:]:
        name, words = words[1], words[2:]
    if not words:
        return NOTHING
    template, values = words[0], words[:0:-1]
    parts = re.split(_FORMAT, template)
    pieces: list[str] = []
    while True:
        waiting = len(values)
        call.walker.spend(len(parts) // 8 + len(template) // CHARACTERS_PER_STEP)
        for index, part in enumerate(parts):
            if not index % 2:
                pieces.append(piece(template, part))
            else:
                pieces.append("%" if part == "%%" else _formatted(part, values.pop() if values else ""))
        if len(values) in (0, waiting):
            break
    output = _unescaped(join(pieces, ""), call.program)
    if not name:
        return output
    call.scope.variables[name] = as_word(output)
    return NOTHING


def _formatted(specifier: str, value: str) -> str:
    if not sources_of(value) or (specifier[-1] in "sbq" and "." not in specifier):
        return value
    shows_little = re.fullmatch(r"%\.[0-4]s", specifier)
    return as_word(Data(None, () if shows_little else disguise(sources_of(value), "printf")))


def _unescaped(text: str, program: str) -> Data:
    if "\\" not in text:
        return as_data(text)
    letters = 0

    def character(escape: re.Match[str]) -> str:
        nonlocal letters
        if escape[4]:
            return _NAMED[escape[4]]
        result = chr(int(escape[3], 8) if escape[3] else int(escape[1] or escape[2], 16))
        letters += result.isascii() and result.isalpha()
        return result

    plain = re.sub(_ESCAPE, character, text)
    decoded = (Source("decoded", program),) if letters >= _ENCODED_FROM else ()
    sources = (*sources_of(text), *decoded)
    return Data(plain if is_known(text) else piece(text, plain), sources)


HANDLERS: dict[str, Handler] = {"echo": _echo, "printf": _printf}
