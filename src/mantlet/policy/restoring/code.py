"""Values in the string literals of programs, queries and TOML."""

import re
from collections.abc import Callable
from functools import cache
from typing import NamedTuple

from mantlet.policy.restoring import data, programs
from mantlet.policy.restoring.holes import Hole, Holes, after_backslash, has_holes

_CONTROLS = {"\n": "\\n", "\r": "\\r", "\t": "\\t"}
_CALL = re.compile(r"\b(\w+)\s*\(?\s*\Z")
_SHELLS_OUT = ("system", "popen", "exec", "execSync", "shell_exec", "passthru", "getoutput")
_MAY_SHELL_OUT = ("run", "call", "check_call", "check_output", "Popen")
_IN_A_STRING = "Put the placeholder inside an ordinary double-quoted string."


class Literal(NamedTuple):
    opener: str
    """A regular expression."""
    closer: str
    special: str | None = ""
    """What takes a backslash besides the backslash and the closer. None where there are no escapes."""
    controls: bool = True
    """Whether `\\n` stands for a line break."""
    doubled: str = ""
    """What is escaped by writing it twice."""
    lines: bool = False
    splice: str = ""
    """How to spell a character that the literal cannot hold, by leaving it and coming back."""


class Language(NamedTuple):
    comments: str
    literals: tuple[Literal, ...]


_SLASHES = r"//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_HASH = r"(?<!\$)#[^\n]*+"
_DASHES = r"--[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)"
_DOUBLE, _SINGLE = Literal('"', '"'), Literal("'", "'")
_VERBATIM = Literal("'", "'", controls=False, lines=True)
_RAW_BLOCK = Literal('"""', '"""', None, lines=True)
_SQL_NAME = Literal('"', '"', None, doubled='"')
_PYTHON = tuple(
    Literal(rf"(?i:\b{prefix})?{quote}" if not prefix else rf"(?i:\b{prefix}){quote}", quote, special, True, doubled,
            len(quote) == 3, f"{quote} {{}} {again}{quote}" if special is None else "")
    for quote in ('"""', "'''", '"', "'")
    for prefix, special, doubled, again in (
        ("(?:rf|fr)", None, "{}", "rf"), ("r", None, "", "r"), ("(?:rb|br)", None, "", ""), ("f", "", "{}", ""),
        ("", "", "", ""),
    )
)  # fmt: skip
_SCRIPT = (_DOUBLE, _SINGLE, Literal("`", "`", "$", lines=True))

LANGUAGES = {
    "python": Language(_HASH, tuple(each._replace(splice="") if "rb" in each.opener else each for each in _PYTHON)),
    "javascript": Language(_SLASHES, _SCRIPT),
    "jsx": Language(_SLASHES, _SCRIPT),
    "ruby": Language(_HASH, (Literal('"', '"', "#", lines=True), _VERBATIM)),
    "perl": Language(_HASH, (Literal('"', '"', "$@", lines=True), _VERBATIM)),
    "php": Language(f"{_SLASHES}|{_HASH}", (Literal('"', '"', "$", lines=True), _VERBATIM)),
    "go": Language(_SLASHES, (_DOUBLE, _SINGLE, Literal("`", "`", None, lines=True, splice="` + {} + `"))),
    "c": Language(_SLASHES, (Literal('"""', '"""', lines=True), _DOUBLE, _SINGLE)),
    "rust": Language(_SLASHES, (Literal('r#"', '"#', None, lines=True), Literal(r'\br"', '"', None), _DOUBLE)),
    "csharp": Language(
        _SLASHES,
        (_RAW_BLOCK, Literal('@"', '"', None, doubled='"', lines=True), Literal(r'\$"', '"', doubled="{}"), _DOUBLE),
    ),
    "kotlin": Language(_SLASHES, (_RAW_BLOCK, Literal('"', '"', "$"), Literal("'", "'", "$"))),
    "lua": Language(_DASHES, (_DOUBLE, _SINGLE)),
    "awk": Language(_HASH, (_DOUBLE,)),
    "hcl": Language(f"{_SLASHES}|{_HASH}", (_DOUBLE,)),
    "toml": Language(
        _HASH,
        (Literal('"""', '"""', lines=True), Literal("'''", "'''", None, lines=True), _DOUBLE, Literal("'", "'", None)),
    ),
    "sql": Language(_DASHES, (Literal(r"\b[Ee]'", "'"), Literal("'", "'", None, doubled="'", lines=True), _SQL_NAME)),
    "mysql": Language(_DASHES, (_SINGLE._replace(lines=True), _DOUBLE._replace(lines=True))),
}  # fmt: skip


def reader(name: str) -> Callable[[str, Holes], None]:
    return lambda text, holes: escape(name, text, holes)


def escape(name: str, text: str, holes: Holes) -> None:
    literals, position = LANGUAGES[name].literals, 0
    for found in _pieces(name).finditer(text):
        _outside(name, text[position : found.start()], holes)
        position = found.end()
        if not has_holes(found[0]):
            continue
        if found.lastindex is None:
            data.keep_in_comment(found[0], holes)
            continue
        literal, body = literals[found.lastindex - 1], found[found.lastindex]
        content = body if literal.special is None else re.sub(r"\\(.)", _unescaped, body)
        caller = _CALL.search(text, max(0, found.start() - 30), found.start())
        if (
            caller
            and " " in content
            and (caller[1] in _SHELLS_OUT or (caller[1] in _MAY_SHELL_OUT and "shell=True" in text))
        ):
            programs.escape_command(content, holes)
        else:
            data.escape(content, holes)
        for hole, start, end in holes.find(body):
            if literal.special is None:
                _write_raw(hole, literal)
            else:
                _write_escaped(hole, literal, name)
                hole.text = "\\" * after_backslash(body, start) + hole.text
            if literal.special is None and end == len(body) and len(literal.closer) == 3 and hole.text[-1:] in "'\"":
                raise hole.refusal("into this kind of string", _IN_A_STRING)
    _outside(name, text[position:], holes)


@cache
def _pieces(name: str) -> re.Pattern[str]:
    """Comments and literals. A literal's body is the group of its own number. One left open ends with its line."""
    language = LANGUAGES[name]
    choices = [language.comments]
    for literal in language.literals:
        closer = re.escape(literal.closer)
        pair = r"\\[\s\S]|" if literal.special is not None or name == "python" else ""
        pair += f"{closer}{closer}|" if literal.closer in literal.doubled else ""
        character = r"[\s\S]" if literal.lines else r"[^\n]"
        choices.append(f"{literal.opener}((?:{pair}(?!{closer}){character})*+)(?:{closer})?")
    return re.compile("|".join(choices))


def _unescaped(escape: re.Match[str]) -> str:
    return " " if escape[1] in "nrt" else escape[1]


def _outside(name: str, text: str, holes: Holes) -> None:
    if name != "jsx":
        holes.require_plain(text, "into code outside a string", _IN_A_STRING)
        return
    for hole in holes.within(text):  # The text of an element.
        if re.search(r"[{}<>]", hole.text):
            raise hole.refusal("into code outside a string", _IN_A_STRING)


def _write_escaped(hole: Hole, literal: Literal, name: str) -> None:
    hole.escape(f"\\{literal.closer[0]}{literal.special}")
    hole.text = _double(hole.text, literal)
    if name == "hcl":
        hole.text = re.sub(r"([$%])\{", r"\1\1{", hole.text)
    if literal.controls:
        kept = "\n" if literal.lines and "\n" in hole.spelling and name not in ("c", "toml") else ""
        hole.text = re.sub(r"[\0-\x1f\x7f]", lambda found: found[0] if found[0] == kept else _control(found[0], name),
                           hole.text)  # fmt: skip


def _control(character: str, name: str) -> str:
    if character in _CONTROLS:
        return _CONTROLS[character]
    if name in ("mysql", "awk", "lua", "c"):
        return character
    return f"\\u{ord(character):04x}" if name in ("toml", "hcl", "kotlin", "csharp") else f"\\x{ord(character):02x}"


def _double(text: str, literal: Literal) -> str:
    for character in literal.doubled:
        text = text.replace(character, character * 2)
    return text


def _write_raw(hole: Hole, literal: Literal) -> None:
    unfit = [] if literal.closer in literal.doubled else [re.escape(literal.closer)]
    unfit += [] if literal.lines else ["\n"]
    unfit += [r"\\", "\r", re.escape(literal.closer[0])] if literal.splice else []
    pattern = "|".join(unfit)
    if not pattern or not re.search(pattern, hole.text):
        hole.text = _double(hole.text, literal)
    elif literal.splice:
        _write_escaped(hole, _DOUBLE, "")
        hole.text = literal.splice.format(f'"{hole.text}"')
    else:
        raise hole.refusal("into this kind of string", _IN_A_STRING)
