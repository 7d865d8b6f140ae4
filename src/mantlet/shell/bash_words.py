"""Reads bash words: quotes, escapes and expansions. The grammar around them is in `bash`."""

import re
from abc import ABC, abstractmethod
from collections.abc import Sequence

from mantlet.errors import LimitError
from mantlet.shell.ansi_c import decode_escapes
from mantlet.shell.cursor import Cursor
from mantlet.shell.tree import (
    Arithmetic,
    CommandSubstitution,
    Parameter,
    Part,
    ProcessSubstitution,
    Quote,
    Script,
    Text,
    Word,
)

CONTINUATION = "\\\n"
JOINT = r"(?:\\\n)*+"
"""Bash drops line continuations before it looks at anything, so one may stand in the middle of any token."""
PLAIN = r"""[^ \t\r\n|&;()<>'"\\$`]"""
NAME = r"[A-Za-z_](?:[A-Za-z0-9_]|\\\n)*+"

_BARE = re.compile(rf"(?:{PLAIN}++|\r(?!\n))++")
_ENCLOSED = re.compile(r"""[^][(){}<>'"\\$`]++""")
_EXPANDING: dict[Quote, tuple[re.Pattern[str], str]] = {
    '"': (re.compile(r'(?s)(?:[^"\\$`]++|\\.?)++'), r'\\(?:\n|([$`"\\]))'),
    "<<": (re.compile(r"(?s)(?:[^\\$`]++|\\.?)++"), r"\\(?:\n|([$`\\]))"),
}
_DOLLAR = re.compile(rf"""\${JOINT}({NAME}|[-0-9@*#?$!\[{{'"]|\((?:{JOINT}\()?)?""")
_PARAMETER = re.compile(rf"{JOINT}([#!](?=[\w@*#?$!]))?({NAME}|[0-9]++|[-@*#?$!])?")
_TEMPLATE_SLOT = re.compile(r"\{ *+(?:[\w-]++\.)*+([\w-]++) *+\}\}")
_OPERATOR = re.compile(r":?[-=?+]|##?|%%?|/[/#%]?|\^\^?|,,?|[@*:]")
_PROCESS = re.compile(rf"[<>]{JOINT}\(")
_HEREDOC = re.compile(rf"(?<!<)<{JOINT}<(?!<)")
_ESCAPED_BODY = {"'": re.compile(r"(?s)(?:[^'\\]++|\\.)*+"), "`": re.compile(r"(?s)(?:[^`\\]++|\\.)*+")}
_CLOSERS = {"(": ")", "[": "]", "{": "}"}
_REREADING_FACTOR = 4


def make_word(start: int, end: int, parts: Sequence[Part]) -> Word:
    texts = [part.text for part in parts if type(part) is Text]
    if len(texts) < len(parts):
        return Word(start, end, None, tuple(parts))
    text = "".join(texts)
    # Every quote and escape makes the source longer than the text.
    return Word(start, end, text, () if len(text) == end - start and _all_bare(parts) else tuple(parts))


def _all_bare(parts: Sequence[Part]) -> bool:
    return all(type(part) is Text and not part.quote for part in parts)


class WordReader(Cursor, ABC):
    reread = 0
    """Characters read twice because `((` turned out to open subshells. Unbounded, that would take exponential time."""

    @abstractmethod
    def substitution_body(self, closer: str) -> Script: ...

    @abstractmethod
    def backtick_body(self, source: str) -> Script: ...

    def word(self) -> Word:
        start = self.position
        parts = self.bare_parts()
        if not parts:
            raise self.error("a word is missing")
        return make_word(start, self.position, parts)

    def bare_parts(self) -> list[Part]:
        parts: list[Part] = []
        while True:
            start = self.position
            if text := self.take(_BARE):
                parts.append(Text(start, self.position, text, ""))
            char = self.peek()
            if char == "(" and text and text[-1] in "?*+@!":
                parts += self.bracketed()
            elif not char or not self._special(char, parts, quoted=False):
                return parts

    def bracketed(self, *, quoted: bool = False) -> list[Part]:
        """An extended glob, a group of a regular expression or a subscript, with its brackets."""
        start, opener = self.position, self.peek()
        self.position += 1
        inner = self.enclosed(opener, quoted=quoted)
        closer = Text(inner.end, self.position, _CLOSERS[opener], "")
        return [Text(start, start + 1, opener, ""), *inner.all_parts(), closer]

    def enclosed(self, opener: str, *, quoted: bool) -> Word:
        """What stands before the bracket that closes `opener`. Blanks and operators are text here."""
        self.descend()
        closer = _CLOSERS[opener]
        start, level = self.position, 0
        parts: list[Part] = []
        while (char := self.peek()) != closer or level:
            if not char:
                raise self.error(f"`{closer}` is missing")
            # What looks like a subscript may turn out to be a plain word, where `<(command)` runs.
            if not self._special(char, parts, quoted=quoted and not (opener == "[" and char in "<>")):
                offset = self.position
                text = self.take(_ENCLOSED) or char
                self.position = offset + len(text)
                parts.append(Text(offset, self.position, text, '"' if quoted else ""))
                if opener != "{":  # The first closing brace ends a parameter.
                    level += (char == opener) - (char == closer)
        self.position += 1
        self.depth -= 1
        return make_word(start, self.position - 1, parts)

    def expanding_parts(self, quote: Quote) -> list[Part]:
        """The inside of double quotes or of a heredoc, where only `$`, backticks and backslashes are special."""
        run, escape = _EXPANDING[quote]
        parts: list[Part] = []
        while True:
            start = self.position
            if text := self.take(run):
                text = re.sub(escape, r"\1", text) if "\\" in text else text
                parts.append(Text(start, self.position, text, quote))
            char = self.peek()
            if char == "$":
                parts += self._dollar(quote, quotes_follow=False)
            elif char == "`":
                parts.append(self._backticks(quote))
            else:
                return parts or [Text(start, start, "", quote)]

    def expanding_region(self, start: int, end: int) -> list[Part]:
        resume = self.position, self.end
        self.position, self.end = start, end
        parts = self.expanding_parts("<<")
        self.position, self.end = resume
        return parts

    def arithmetic(self) -> Word | None:
        """The expression after `((`. None, with nothing read, if these parentheses open two subshells."""
        start = self.position
        expression = self.enclosed("(", quoted=True)
        while self.accept(CONTINUATION):
            pass
        if self.accept(")"):
            return expression
        self.reread += self.position - start
        if self.reread > _REREADING_FACTOR * len(self.source):
            raise LimitError("The command nests too many `((` that are not arithmetic. Write them as `( (`.")
        if _HEREDOC.search(self.source, start, self.position):
            raise self.error("a heredoc stands in `((`, where bash loses its body")
        self.position = start
        return None

    def _special(self, char: str, parts: list[Part], *, quoted: bool) -> bool:
        """Read one quoted string, escape or expansion into `parts`, if one starts here."""
        if char == "'":
            parts += self._single_quotes(expands=quoted)
        elif char == '"':
            self.position += 1
            parts += self._double_quotes()
        elif char == "$":
            parts += self._dollar('"' if quoted else "", quotes_follow=True)
        elif char == "\\":
            parts += self._escape()
        elif char == "`":
            parts.append(self._backticks("<<" if quoted else ""))
        elif char in "<>" and not quoted and (opener := self.take(_PROCESS)):
            start = self.position - len(opener)
            body = self.substitution_body(")")
            parts.append(ProcessSubstitution(start, self.position, body, char))
        else:
            return False
        return True

    def _escape(self) -> list[Part]:
        start = self.position
        self.position = min(start + 2, self.end)
        char = self.source[self.position - 1]
        return [] if char == "\n" else [Text(self.position - 1, self.position, char, "\\")]

    def _single_quotes(self, *, expands: bool) -> list[Part]:
        start = self.position + 1
        end = self.source.find("'", start, self.end)
        if end < 0:
            raise self.error("a single quote is never closed")
        self.position = end + 1
        if expands:  # As in "${x:-'$(cmd)'}": the quotes hide a closing bracket, but the command runs.
            return [Text(start - 1, start, "'", '"'), *self.expanding_region(start, end), Text(end, end + 1, "'", '"')]
        return [Text(start, end, self.source[start:end], "'")]

    def _double_quotes(self) -> list[Part]:
        parts = self.expanding_parts('"')
        if not self.accept('"'):
            raise self.error("a double quote is never closed")
        return parts

    def _backticks(self, quote: Quote) -> CommandSubstitution:
        start = self.position
        self.position += 1
        spelling = self.take(_ESCAPED_BODY["`"])
        if not self.accept("`"):
            raise self.error("a backtick is never closed")
        source = re.sub(_EXPANDING['"' if quote == '"' else "<<"][1], r"\1", spelling)
        return CommandSubstitution(start, self.position, self.backtick_body(source), bool(quote), source)

    def _dollar(self, quote: Quote, *, quotes_follow: bool) -> list[Part]:
        start = self.position
        opener = self.take(_DOLLAR).replace(CONTINUATION, "")[1:]
        if opener in ("'", '"') and not quotes_follow:
            self.position -= 1
            opener = ""
        match opener:
            case "":
                return [Text(start, self.position, "$", quote)]
            case "'":
                return self._ansi_c_quotes(expands=bool(quote))
            case '"':
                return self._double_quotes()
            case "{":
                return [self._braces(start, quoted=bool(quote))]
            case "[":
                expression = self.enclosed("[", quoted=True)
                return [Arithmetic(start, self.position, expression)]
            case "(" | "((":
                return [self._parentheses(start, doubled=opener == "((", quoted=bool(quote))]
            case name:
                return [Parameter(start, self.position, name, bool(quote))]

    def _ansi_c_quotes(self, *, expands: bool) -> list[Part]:
        start = self.position
        text = decode_escapes(self.take(_ESCAPED_BODY["'"]))
        self.expect("'")
        if expands and ("$" in text or "`" in text):
            raise self.error("`$'...'` spells an expansion that bash would read a second time")
        return [Text(start, self.position - 1, text, "$'")]

    def _parentheses(self, start: int, *, doubled: bool, quoted: bool) -> Part:
        if doubled:
            if expression := self.arithmetic():
                return Arithmetic(start, self.position, expression)
            self.position -= 1
        body = self.substitution_body(")")
        return CommandSubstitution(start, self.position, body, quoted)

    def _braces(self, start: int, *, quoted: bool) -> Part:
        if self.accept("|") or self.peek().isspace():  # `${ command; }`, new in bash 5.3.
            body = self.substitution_body("}")
            return CommandSubstitution(start, self.position, body, quoted)
        if slot := self.match(_TEMPLATE_SLOT):  # Bash refuses it, but a CI system fills it in first.
            self.position = slot.end()
            return Parameter(start, self.position, slot[1].replace("-", "_"), quoted)
        head = self.take(_PARAMETER).replace(CONTINUATION, "")
        if head == "$" and self.peek() in ("(", "{", "[", "'"):
            self.position -= 1
            head = ""
        prefix = head[0] if len(head) > 1 and head[0] in "#!" else ""
        subscript = self.enclosed("[", quoted=True) if self.accept("[") else None
        operator = self.take(_OPERATOR)
        is_pattern = operator.startswith(("#", "%", "/", "^", ","))
        argument = self.enclosed("{", quoted=operator == ":" or (quoted and not is_pattern))
        given = argument if operator or argument.end > argument.start else None
        return Parameter(start, self.position, head[len(prefix) :], quoted, operator, given, prefix, subscript)
