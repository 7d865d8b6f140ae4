"""Reads bash's simple commands: assignments, words, redirections and heredocs."""

import re
from abc import ABC

from mantlet.shell.bash_words import CONTINUATION, JOINT, NAME, PLAIN, WordReader, make_word
from mantlet.shell.tree import Array, Assignment, Heredoc, Part, Redirect, Simple, Text, Word

# To bash a carriage return is a letter. Before a line feed it counts as a blank here, so that CRLF reads like LF.
BLANKS = re.compile(r"(?:[ \t]++|\\\n|\r(?=\n))*+(?:#[^\n]*+)?")

_WORD_END = r"(?=[ \t\n|&;)]|\Z)"
_EASY_TOKEN = re.compile(
    rf"""[ \t]*+(?:(?!#)({PLAIN}++){_WORD_END}|'([^']*+)'{_WORD_END}|"([^"\\$`]*+)"{_WORD_END}|()(?=[\n|;)]|&&|\Z))"""
)
"""Most of a typical command: a plain word, a word that is one quoted string, or the end."""
_REDIRECT = re.compile(
    rf"(?:[0-9](?:[0-9]|\\\n)*+|\{{{NAME}\}})?+"
    rf"(<{JOINT}<{JOINT}[<-]?|<{JOINT}[&>]|>{JOINT}[>&|]|[<>](?!{JOINT}\())|(&{JOINT}>{JOINT}>?)"
)
_ASSIGNMENT = re.compile(rf"{NAME}(?=\[|\+?{JOINT}=)")
_EQUALS = re.compile(rf"{JOINT}\+?{JOINT}=")
_LINE = re.compile(r"[^\n]*+")
_JOINED_LINE = re.compile(r"(?s)(?:[^\n\\]++|\\.?)*+")

_make = tuple.__new__
"""Three times as fast as a named tuple's own constructor."""


class SimpleCommandReader(WordReader, ABC):
    in_substitution = False
    in_heredoc: Redirect | None = None
    unread_heredocs: tuple[()] | list[tuple[Redirect, Heredoc, str]] = ()

    def simple_command(self) -> Simple:
        source, end, easy_token = self.source, self.end, _EASY_TOKEN.match
        start = position = self.position
        words: list[Word] = []
        assignments: list[Assignment] = []
        redirects: list[Redirect] = []
        while True:
            easy = easy_token(source, position, end)
            kind = easy.lastindex if easy else None
            if easy and kind == 1 and (words or ("=" not in easy[1] and "[" not in easy[1])):
                first, position = easy.span(1)
                words.append(_make(Word, (first, position, easy[1], ())))
            elif easy and (kind == 2 or kind == 3):
                first, last = easy.span(kind)
                position, text = last + 1, easy[kind]
                part = _make(Text, (first, last, text, "'" if kind == 2 else '"'))
                words.append(_make(Word, (first - 1, position, text, (part,))))
            else:
                self.position = position
                if kind == 4 or not self._element(words, assignments, redirects):
                    break
                position = self.position
        if position == start:
            raise self.error("a command is missing")
        return Simple(start, position, words, assignments, redirects)

    def redirect(self) -> Redirect | None:
        found = self.match(_REDIRECT)
        if not found:
            return None
        spelling = found[1] or found[2]
        descriptor = found[0].removesuffix(spelling).replace(CONTINUATION, "")
        operator = spelling.replace(CONTINUATION, "")
        self.position = found.end()
        self.take(BLANKS)
        if operator in ("<&", ">&") and self.accept("-"):  # Closes the descriptor, and ends the word.
            return Redirect(operator, descriptor, Word(self.position - 1, self.position, "-", ()))
        target = self.word()
        if operator not in ("<<", "<<-"):
            return Redirect(operator, descriptor, target)
        expands = not any(map(self.source[target.start : target.end].replace(CONTINUATION, "").count, "'\"\\"))
        heredoc = Heredoc(Word(self.end, self.end, "", ()), expands)
        redirect = Redirect(operator, descriptor, target, heredoc)
        if not self.unread_heredocs:
            self.unread_heredocs = []
        self.unread_heredocs.append((redirect, heredoc, self._delimiter(target)))
        return redirect

    def skip_lines(self) -> None:
        """Step over blanks, comments and line ends, and read the heredocs that start after one."""
        self.take(BLANKS)
        while self.accept("\n"):
            unread, self.unread_heredocs = self.unread_heredocs, ()
            for redirect, heredoc, delimiter in unread:
                self._read_heredoc(redirect, heredoc, delimiter)
            self.take(BLANKS)

    def _element(self, words: list[Word], assignments: list[Assignment], redirects: list[Redirect]) -> bool:
        self.take(BLANKS)
        if redirect := self.redirect():
            redirects.append(redirect)
            return True
        start = self.position
        parts: list[Part] = []
        if not words and (name := self.take(_ASSIGNMENT).replace(CONTINUATION, "")):
            name_part = Text(start, self.position, name, "")
            subscript = self.bracketed(quoted=True) if self.peek() == "[" else []
            if equals := self.take(_EQUALS):
                index = make_word(subscript[0].end, subscript[-1].start, subscript[1:-1]) if subscript else None
                assignments.append(Assignment(name, self._assigned_value(), "+" in equals, index))
                return True
            parts = [name_part, *subscript]
        parts += self.bare_parts()
        if not parts:
            return False
        if words and self.peek() == "(" and self.source[self.position - 1] == "=":  # As in `declare -a x=(1 2)`.
            parts += self._assigned_value().parts
        words.append(make_word(start, self.position, parts))
        return True

    def _assigned_value(self) -> Word:
        start = self.position
        parts: list[Part] = [self._array()] if self.peek() == "(" else []
        parts += self.bare_parts()
        return make_word(start, self.position, parts)

    def _array(self) -> Array:
        start = self.position
        self.position += 1
        words = []
        self.skip_lines()
        while not self.accept(")"):
            first = self.position
            parts = self.bracketed(quoted=True) if self.peek() == "[" else []
            parts += self.bare_parts()
            if not parts:
                raise self.error("an array is never closed")
            words.append(make_word(first, self.position, parts))
            self.skip_lines()
        return Array(start, self.position, words)

    def _delimiter(self, word: Word) -> str:
        pieces = []
        for part in word.all_parts():
            piece = part.text if type(part) is Text else self.source[part.start : part.end]
            if type(part) is not Text and not piece[1:].isalnum():
                raise self.error("a heredoc's delimiter holds an expansion, which shells read differently")
            pieces.append(piece)
        return "".join(pieces) + ("\r" if self.peek() == "\r" else "")

    def _read_heredoc(self, redirect: Redirect, heredoc: Heredoc, delimiter: str) -> None:
        start, outer = self.position, self.in_heredoc
        strips_tabs = redirect.operator == "<<-" or (outer is not None and outer.operator == "<<-")
        end = self._find_delimiter(delimiter, joins_lines=heredoc.expands or bool(outer), strips_tabs=strips_tabs)
        heredoc.end = self.position
        if heredoc.expands:
            self.in_heredoc = redirect if strips_tabs or not outer else outer
            parts = self.expanding_region(start, end)
            self.in_heredoc = outer
        else:
            parts = [Text(start, end, self.source[start:end], "<<'")]
        heredoc.body = make_word(start, end, [self._without_tabs(part) for part in parts] if strips_tabs else parts)
        self.accept("\n")

    def _find_delimiter(self, delimiter: str, *, joins_lines: bool, strips_tabs: bool) -> int:
        """Step to the end of the closing delimiter, and return where the body ends."""
        while self.position < self.end:
            if not joins_lines and not strips_tabs:
                before = self.source.find("\n" + delimiter, self.position - 1, self.end)
                self.position = self.end if before < 0 else before + 1
            start = self.position
            spelling = self.take(_JOINED_LINE if joins_lines else _LINE)
            line = spelling.replace(CONTINUATION, "")
            if line != delimiter and strips_tabs:
                line = line.lstrip("\t")
            if line == delimiter:
                return start
            if self.in_substitution and line.startswith(delimiter) and ")" in line[len(delimiter) :]:
                if CONTINUATION in spelling:
                    raise self.error("a heredoc ends inside a continued line")
                self.position -= len(line) - len(delimiter)  # Bash lets `EOF)` close both.
                return start
            self.accept("\n")
        return self.end

    def _without_tabs(self, part: Part) -> Part:
        if type(part) is not Text:
            return part
        text = part.text.lstrip("\t") if self.source[part.start - 1] == "\n" else part.text
        return part._replace(text=re.sub(r"\n\t+", "\n", text))
