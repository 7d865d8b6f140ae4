"""Code with its strings set apart, so that text inside one is never taken for a call."""

import re
from collections.abc import Iterator, Sequence

from mantlet.policy.effects.data import UNKNOWN, Traced, join, piece

LONGEST_ARGUMENTS = 1000
MOST_HOPS = 4
"""How many variables are followed to find a value."""
LITERAL = r"\x00(\d+)\x01"
"""Stands for a string, by its number."""

_QUOTED = r"""'(?:\\.|[^'\\])*+'?|"(?:\\.|[^"\\])*+"?"""
_BACKTICKS = r"`(?:\\.|[^`\\])*+`?"
_TOKENS = {
    "python": rf"""#[^\n]*|(?:\b[rbfuRBFU]{{1,2}})?(?:'''.*?(?:'''|\Z)|\"\"\".*?(?:\"\"\"|\Z)|{_QUOTED})""",
    "node": rf"(?<![\\:])//[^\n]*|/\*.*?(?:\*/|\Z)|{_QUOTED}|{_BACKTICKS}",
}
_INTERPOLATING = r'''"(?:\\.|#\{[^{}\n]*+\}|[^"\\])*+"'''
_QUOTE_OPERATOR = r"(?:\bq[qx]?|%[xqQ])(?:\([^()]*\)|\{[^{}]*\}|/[^/\n]*/)"
_OTHER_TOKENS = rf"(?<!\S)#[^\n]*|{_INTERPOLATING}|{_QUOTED}|{_BACKTICKS}|{_QUOTE_OPERATOR}"
_ASSIGNMENT = r"(?<![\w.$])(\$?\w++) *=(?![=~>]) *([^;\n]{1,300})"
_HOME = r"(?:\w+\.)*(?:home|homedir)(?:\(\))?|(?:process\.)?env\.HOME|\$ENV\{HOME\}|require\(\0\d+\x01\)\.homedir\(\)"
_ARGUMENT = r"(sys\.argv|process\.argv|\$?ARGV)\[(\d)\]"
_HERE = r"(?:\w+\.)*(?:getcwd|cwd|pwd)(?:\(\))?"
_KEEPS_PATH = (
    r"(?:[\w.]|\(\x00\d+\x01\))*?\b"
    r"(expanduser|expand_path|glob|Path|abspath|realpath|resolve|str|join|Request|URI|URL|parse)\((.*)\)"
)
_VARIABLE_HOME = r"(?:\w+\.)*(?:environ|getenv|env|ENV|environ\.get)[\[({](\x00\d+\x01)[\])}]"


class Code:
    def __init__(self, text: str, language: str, arguments: Sequence[str] = ()) -> None:
        self.strings: list[str] = []
        self.commands: list[str] = []
        """The strings in backticks, where the language runs those."""
        self.interpolated: list[str] = []
        """The expressions inside strings."""
        self._templates: dict[int, list[str]] = {}
        """The strings that hold expressions, by number: text and expressions in turn."""
        self._text = text
        self._arguments = arguments
        self._language = language
        self._assigned: dict[str, str] | None = None
        tokens = _TOKENS.get(language, _OTHER_TOKENS)
        self.bare = re.sub(tokens, self._set_apart, text.replace("\x00", " "), flags=re.DOTALL)

    def _set_apart(self, token: re.Match[str]) -> str:
        text = token[0]
        if text[0] in "#/":
            return ""
        if text[0] in "'\"" and text[1:2] != text[0] and "\\" not in text and "{" not in text:  # As most strings are.
            self.strings.append(piece(self._text, text[1:-1]))
            return f"\x00{len(self.strings) - 1}\x01"
        prefix = text[: len(text) - len(text.lstrip("rbfuRBFUqQx%"))]
        quoted = text[len(prefix) :]
        width = 3 if self._language == "python" and quoted[:3] in ("'''", '"""') else 1
        inner = quoted[width:-width]
        if "\\" in inner and "r" not in prefix.lower():
            inner = re.sub(r"\\(?:x([0-9a-fA-F]{2})|(.))", _unescape, inner, flags=re.DOTALL)
        value = piece(self._text, inner)
        if "{" in inner and ("f" in prefix.lower() or (self._language != "python" and quoted[0] != "'")):
            slot = r"\{([^{}]*)\}" if self._language == "python" else r"[$#]\{([^{}]*)\}"
            self.interpolated += re.findall(slot, inner)
            parts = re.split(slot, inner)
            self._templates[len(self.strings)] = [piece(value, part) for part in parts]
            value = join([_unseen() if index % 2 else piece(value, part) for index, part in enumerate(parts)], "")
        is_tagged = token.string[max(token.start() - 1, 0) : token.start()] == "$"  # The shell of Bun and zx.
        if (quoted[0] == "`" and (self._language != "node" or is_tagged)) or "x" in prefix:
            self.commands.append(value)
        self.strings.append(value)
        return f"\x00{len(self.strings) - 1}\x01"

    def calls(self, names: str) -> Iterator[tuple[str, list[str]]]:
        """Each call of a function that matches, with the text of its arguments. Perl and Ruby need no brackets."""
        opening = r" *\(" if self._language in ("python", "node", "php") else r"(?: *\(| +(?=[\x00$\w]))"
        for found in re.finditer(rf"(?<![\w$])({names})(?:{opening})", self.bare):
            yield found[1], split(self.bare[found.end() : found.end() + LONGEST_ARGUMENTS], ",")

    def literals(self, expression: str) -> list[str]:
        return [self.strings[int(number)] for number in re.findall(LITERAL, expression)]

    def value(self, expression: str, hops: int = MOST_HOPS) -> str:
        """The text that an expression gives, with what is out of sight marked as such."""
        expression = re.sub(r"^(?:\w+ *=(?!=)|new |glob ) *", "", expression.strip())
        if found := re.fullmatch(LITERAL, expression):
            parts = self._templates.get(int(found[1])) if hops else None
            if parts and len(parts) <= 16:
                return join([self.value(part, hops - 1) if at % 2 else part for at, part in enumerate(parts)], "")
            return self.strings[int(found[1])]
        if hops == 0:
            return _unseen()
        for operator, separator in (("+" if self._language not in ("perl", "php") else ".", ""), ("/", "/")):
            if len(terms := split(expression, operator)) > 1:
                return join([self.value(term, hops - 1) for term in terms[:16]], separator)
        expression = re.sub(r"\.(?:expanduser|resolve|absolute)\(\)$", "", expression)
        variable = re.fullmatch(_VARIABLE_HOME, expression)
        if re.fullmatch(_HOME, expression) or (variable and self.literals(variable[1]) == ["HOME"]):
            return "~"
        if found := re.fullmatch(_ARGUMENT, expression):
            index = int(found[2]) - ("ARGV" not in found[1])
            return self._arguments[index] if 0 <= index < len(self._arguments) else _unseen()
        if re.fullmatch(_HERE, expression):
            return "."
        if found := re.fullmatch(_KEEPS_PATH, expression, re.DOTALL):
            parts = split(found[2], ",")[: 16 if found[1] in ("join", "Path", "resolve") else 1]
            return join([self.value(part, hops - 1) for part in parts], "/")
        assigned = self.assigned(expression)
        return self.value(assigned, hops - 1) if assigned else _unseen()

    def assigned(self, name: str) -> str:
        """The expression that a variable is last given."""
        if self._assigned is None:
            self._assigned = dict(re.findall(_ASSIGNMENT, self.bare))
        return self._assigned.get(name, "")


def split(text: str, separator: str) -> list[str]:
    """The parts between separators outside brackets, up to the end of the call or statement."""
    parts: list[str] = []
    depth = start = 0
    for found in re.finditer(r"[][(){};\n,+./]", text):
        character = found[0]
        if character in "([{":
            depth += 1
        elif depth:
            depth -= character in ")]}"
        elif character in ")]};" or (character == "\n" and text[start : found.start()].strip()):
            return [*parts, text[start : found.start()].strip()]
        elif character == separator:
            parts.append(text[start : found.start()].strip())
            start = found.end()
    return [*parts, text[start:].strip()]


def _unseen() -> str:
    return Traced(UNKNOWN, known=False)


def _unescape(escape: re.Match[str]) -> str:
    if escape[1]:
        return chr(int(escape[1], 16))
    return {"n": "\n", "t": "\t"}.get(escape[2]) or (escape[2] if escape[2] in "\"'`\\$@" else escape[0])
