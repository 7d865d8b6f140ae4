"""Values in JSON, URLs and form bodies, which are recognised by their shape wherever they stand."""

import json
import re
from contextlib import suppress
from urllib.parse import quote, unquote

from mantlet.policy.restoring.holes import Hole, Holes, after_backslash, has_holes

_JSON = re.compile(r'(?s)\s*+(?:[-\w.]++:?=)?(?:\[\s*+)*+(?:\{\s*+"|(?<=[\[\s])").*[]}]\s*')
_JSON_PIECE = re.compile(r'"(?:[^"\\\n]++|\\.)*+"?|//[^\n]*+|/\*(?s:.*?)(?:\*/|\Z)|[^"/]++')
_URL = re.compile(r"""(?<=[A-Za-z0-9])://(?P<user>[^\s/?#"'<>]*@)?[^\s/?#"'<>]*+(?P<path>[^\s?#"'<>]*+)[^\s"'<>]*+""")


def escape(text: str, holes: Holes) -> None:
    if not has_holes(text):
        return
    if is_json(text):
        escape_json(text, holes)
    else:
        escape_urls(text, holes)


def is_json(text: str) -> bool:
    """By its ends only, since the middle may hold a shell's variables."""
    return _JSON.fullmatch(text) is not None and text.lstrip()[0] != '"'


def escape_json(text: str, holes: Holes) -> None:
    for piece in filter(has_holes, _JSON_PIECE.findall(text)):
        if piece[0] == "/":
            keep_in_comment(piece, holes)
        elif piece[0] == '"':
            escape_json_string(piece, holes)
        else:
            for hole in holes.within(piece):
                if not re.fullmatch(r"[\w.+-]+", hole.text):
                    hole.text = f'"{_in_json(hole)}"'


def escape_json_string(literal: str, holes: Holes) -> None:
    with suppress(ValueError):
        escape(json.loads(literal, strict=False), holes)
    for hole, start, _ in holes.find(literal):
        hole.text = "\\" * after_backslash(literal, start) + _in_json(hole)


def _in_json(hole: Hole) -> str:
    with suppress(ValueError):
        if json.loads(f'"{hole.spelling}"') == hole.text:
            return hole.spelling
    return json.dumps(hole.text, ensure_ascii=not hole.text.isprintable())[1:-1]


def keep_in_comment(comment: str, holes: Holes) -> None:
    for hole in holes.within(comment):
        hole.text = hole.spelling
        if re.search(r"\*/" if comment.startswith("/*") else r"[\r\n]", hole.text):
            raise hole.refusal("into a comment", "Leave it out of the comment.")


def escape_urls(text: str, holes: Holes) -> None:
    for url in _URL.finditer(text):
        for hole, start, end in holes.find(text, *url.span()):
            if start < url.end("user"):
                # Alone in front of the `@`, a value may be both the name and the password.
                _percent_encode(hole, "" if ":" in url["user"] else ":")
            elif start < url.start("path"):
                if re.search(r"\s", hole.text):
                    raise hole.refusal("into the host of a URL", "Check which placeholder belongs there.")
            elif start < url.end("path"):
                _percent_encode(hole, "/@:+=,")
            elif text[start - 1] in "?&" and text[end : end + 1] != "=" and "=" in hole.text:
                _percent_encode(hole, "/@:+=,&%")  # A signed query is masked as a whole.
            else:
                _percent_encode(hole, "/@:,")


def _percent_encode(hole: Hole, safe: str) -> None:
    if not _take_encoded_spelling(hole):
        hole.text = quote(hole.text, safe, errors="surrogatepass")


def _take_encoded_spelling(hole: Hole) -> bool:
    """A value that was found percent-encoded is not encoded a second time."""
    decoded = unquote(hole.spelling)
    if decoded == hole.spelling or re.search(r"[\s/?#&]", hole.spelling):
        return False
    if decoded == hole.text or (hole.text == hole.spelling == quote(decoded, "", errors="surrogatepass")):
        hole.text = hole.spelling
        return True
    return False


def escape_form(text: str, holes: Holes) -> None:
    """A request's body, which is `name=value&...` unless it is something else."""
    if not re.fullmatch(r"[\w.\[\]%-]+=[^\s{]*", text):
        escape(text, holes)
        return
    for hole in holes.within(text):
        if not _take_encoded_spelling(hole):
            hole.text = re.sub(r"[%&+\r\n]", lambda found: quote(found[0]), hole.text)
