"""Values in `.env` and YAML files. Quotes are added only where the value would be read as something else."""

import json
import re

from mantlet.policy.restoring import data
from mantlet.policy.restoring.holes import Hole, Holes, has_holes

_DOUBLE_QUOTED = r'"(?:[^"\\]++|\\[\s\S])*+"'
_ENTRY = re.compile(
    rf"(?m)^[ \t]*+(?:export[ \t]++)?[^\s=#]++[ \t]*+=[ \t]*+({_DOUBLE_QUOTED}|'[^']*+'|(?:\S++|[ \t]++(?=[^\s#]))*+)"
    r"|#[^\n]*+"
)
_NOT_BARE_IN_DOTENV = r"""\A[\s'"#]|\s\Z|\s#|[\r\n]"""

_KEY = r"""(?:"[^"]*+"|'[^']*+'|[^\s"'#\[{](?:[^:#]|:(?=\S))*+):(?:[ \t]++|\Z)"""
_LINE_START = re.compile(rf"[ \t]*+(?:-[ \t]++)*+(?:{_KEY})?(?:[&!]\S*+[ \t]++)*+")
_QUOTED = rf"{_DOUBLE_QUOTED}|'(?:[^']|'')*+'"
_SCALAR = re.compile(rf"{_QUOTED}|#.*|\S(?:\S++|[ \t]++(?=[^\s#]))*+")
_FLOW_SCALAR = re.compile(rf"{_QUOTED}|#.*|[^\s,:\[\]{{}}](?:[^\s,:\[\]{{}}]++|:(?=\S)|[ \t]++(?=[^\s#,\]}}]))*+")
_NOT_PLAIN_IN_YAML = r"""\A(?:[\s,\[\]{}#&*!|>'"%@`]|[-?:](?:\s|\Z))|[\s:]\Z|:\s|\s#|[\0-\x1f\x7f-\x9f\u2028\u2029]"""
_NOT_TEXT_IN_YAML = r"(?i)true|false|yes|no|on|off|null|~|=|<<|0\d+|\+\d+"
_ADD_QUOTES = "Put double quotes around the whole value."


def escape_dotenv(text: str, holes: Holes) -> None:
    for entry in _ENTRY.finditer(text):
        value = entry[1]
        if value is None:
            data.keep_in_comment(entry[0], holes)
            continue
        quote = value[0] if len(value) > 1 and value[0] == value[-1] and value[0] in "'\"" else ""
        data.escape(value.strip(quote), holes)
        for hole, start, end in holes.find(value):
            if quote == '"':
                _in_dotenv_quotes(hole)
            elif quote:
                hole.text = re.sub(r"'|\\(?=['\\]|\Z)", r"\\\g<0>", hole.text)
            elif re.search(_NOT_BARE_IN_DOTENV, holes.fill(value)):
                if end - start < len(value):
                    raise hole.refusal("into an unquoted value", _ADD_QUOTES)
                if re.search(r"['\\\r\n]", hole.text):
                    _in_dotenv_quotes(hole)
                    hole.text = f'"{hole.text}"'
                else:
                    hole.text = f"'{hole.text}'"


def _in_dotenv_quotes(hole: Hole) -> None:
    is_untouched = hole.text == hole.value
    if is_untouched and "\\" in hole.spelling != hole.value and re.fullmatch(_DOUBLE_QUOTED, f'"{hole.spelling}"'):
        hole.text = hole.spelling
        return
    hole.escape('\\"')
    hole.text = hole.text.replace("\r", "\\r")


def escape_yaml(text: str, holes: Holes) -> None:
    block_parent: int | None = None
    for line in re.split(r"\r?\n", text):
        indent = len(line) - len(line.lstrip())
        if block_parent is not None and (indent > block_parent or not line.strip()):
            _in_block(line, line[:indent], holes)
            continue
        start = _LINE_START.match(line).end()  # type: ignore[union-attr]
        is_header = re.match(r"[|>][-+0-9]{0,2}(?:\s|\Z)", line[start:])
        dashes = len(line) - len(line.lstrip(" -"))
        block_parent = (dashes if dashes < start else indent) if is_header else None
        if has_holes(line):
            holes.require_plain(line[:start], "into a key", _ADD_QUOTES)
            in_flow = line.startswith(("[", "{"), start)
            for scalar in (_FLOW_SCALAR if in_flow else _SCALAR).findall(line, start):
                _in_scalar(scalar, holes, in_flow)


def _in_block(line: str, indent: str, holes: Holes) -> None:
    data.escape(line, holes)
    for hole in holes.within(line):
        # A value that was found in a block may have kept that block's indentation.
        if hole.value != hole.spelling or not indent or re.search(rf"\n(?!{indent})", hole.text):
            hole.text = hole.text.replace("\n", "\n" + indent)


def _in_scalar(scalar: str, holes: Holes, in_flow: bool) -> None:
    if scalar[0] == "#":
        data.keep_in_comment(scalar, holes)
        return
    if scalar[0] == '"':
        data.escape_json_string(scalar, holes)
        return
    data.escape(scalar.strip("'"), holes)
    unfit = _NOT_PLAIN_IN_YAML + (r"|[,\[\]{}?]" if in_flow else "")
    for hole, start, end in holes.find(scalar):
        if scalar[0] == "'":
            if not hole.text.isprintable():
                raise hole.refusal("between single quotes", _ADD_QUOTES)
            hole.escape("'", "'")
        elif end - start == len(scalar):
            if re.search(unfit, hole.text) or re.fullmatch(_NOT_TEXT_IN_YAML, hole.text):
                hole.text = json.dumps(hole.text, ensure_ascii=not hole.text.isprintable())
        elif re.search(unfit, holes.fill(scalar)):
            raise hole.refusal("into an unquoted value", _ADD_QUOTES)
