"""The grammar of bash: lists, pipelines and compound commands, by recursive descent.

It must never miss a command that bash would run. It may accept a little more than bash does (extended globs are always
on, and `[[ ]]` is not checked for sense), and it refuses the few shapes that versions of bash read differently.
"""

import re

from mantlet.shell.bash_simple import BLANKS, SimpleCommandReader
from mantlet.shell.bash_words import CONTINUATION, JOINT, make_word
from mantlet.shell.tree import Command, Compound, Part, Pipeline, Script, Simple, Text, Word

_RESERVED = re.compile(
    rf"\((?:{JOINT}\()?|\)|;{JOINT}[;&]{JOINT}&?|(?:[a-z!{{}}\[\]]|\\\n)++(?=[ \t\n|&;()<>]|\r\n|\Z)"
)
_CONTROL = re.compile(rf"&(?:{JOINT}&)?|\|(?:{JOINT}[|&])?|;(?!{JOINT}[;&])")
_TIME_OPTIONS = re.compile(r"(?:(?:[ \t]|\\\n)++(?:-p|--)(?![^ \t\n;]))*+")
_EMPTY_PARENTHESES = re.compile(r"\((?:[ \t]|\\\n)*+\)")
_TEST_OPERATOR = re.compile(r"&&|\|\||[()]|[<>](?!\()")

_BRANCH_ENDS = frozenset({";;", ";&", ";;&"})
_CLOSERS = _BRANCH_ENDS | {")", "}", "then", "elif", "else", "fi", "do", "done", "esac", "in", "]]"}
_OPENERS = frozenset({"(", "((", "{", "[[", "if", "while", "until", "for", "select", "case", "function", "coproc"})
_KEYWORDS = _OPENERS | _CLOSERS | {"!", "time"}

_EASY_WORD = r"""(?:[\w./:=,+@%*~-]++|'[^'\0]*+'|"[^"\\$`\0]*+")"""
_EASY_COMMAND = rf"[\w./-]++(?: {_EASY_WORD})*+"
_PLAIN_PIPELINE = re.compile(rf"{_EASY_COMMAND}(?: \| {_EASY_COMMAND})*+")


def parse(source: str) -> Script:
    """Raises `ShellSyntaxError`, or `LimitError` for a command that is too long or too deep."""
    parser = _Parser(source)
    return parser.plain_pipeline() or parser.whole()


class _Parser(SimpleCommandReader):
    def plain_pipeline(self) -> Script:
        """Most commands are one line of easy words and pipes, which needs no grammar. Empty for any other."""
        if not _PLAIN_PIPELINE.fullmatch(self.source):
            return []
        commands: list[Command] = []
        while self.position < self.end:
            command = self.simple_command()
            if command.words[0].text in _KEYWORDS:
                self.position = 0
                return []
            commands.append(command)
            self.position = self.end if command.end == self.end else command.end + len(" | ")
        return [Pipeline(commands, ";")]

    def whole(self) -> Script:
        if "\0" in self.source:
            self.position = self.source.index("\0")
            raise self.error("there is a NUL character")
        script = self._script()
        if self.position < self.end:
            raise self.error("something is closed that was never opened, or an operator is out of place")
        return script

    def substitution_body(self, closer: str) -> Script:
        self.descend()
        outer = self.unread_heredocs, self.in_substitution
        self.unread_heredocs, self.in_substitution = (), True
        script = self._script()
        self.expect(closer)
        if self.unread_heredocs:
            raise self.error("a heredoc is left open in a substitution")
        self.unread_heredocs, self.in_substitution = outer
        self.depth -= 1
        return script

    def backtick_body(self, source: str) -> Script:
        inner = _Parser(source, self.depth)
        inner.descend()
        inner.in_heredoc = self.in_heredoc
        return inner.whole()

    def _reserved(self) -> str:
        """The keyword or bracket that may stand here. Nothing is read."""
        found = _RESERVED.match(self.source, self.position, self.end)
        return found[0].replace(CONTINUATION, "") if found else ""

    def _accept_reserved(self, keyword: str) -> bool:
        return self._reserved() == keyword and bool(self.take(_RESERVED))

    def _expect_reserved(self, keyword: str) -> None:
        if not self._accept_reserved(keyword):
            raise self.error(f"`{keyword}` is missing")

    def _operator(self) -> str:
        if self.position == self.end:
            return ""
        self.take(BLANKS)
        return self.take(_CONTROL).replace(CONTINUATION, "")

    def _script(self) -> Script:
        script: Script = []
        operator = ""
        while True:
            self.skip_lines()
            keyword = self._reserved()
            if self.position == self.end or keyword in _CLOSERS:
                if operator in ("&&", "||"):
                    raise self.error(f"a command is missing after `{operator}`")
                return script
            commands, operator = self._pipeline(keyword)
            script.append(Pipeline(commands, operator or ";"))
            if not operator and self.peek() != "\n":
                return script

    def _pipeline(self, keyword: str) -> tuple[list[Command], str]:
        while keyword == "!" or keyword == "time":
            self.take(_RESERVED)
            if keyword == "time":
                self.take(_TIME_OPTIONS)
            self.take(BLANKS)
            if self.peek() in ("", "\n", ";", ")"):
                return [], self._operator()
            keyword = self._reserved()
        commands = [self._command(keyword)]
        while (operator := self._operator()) in ("|", "|&"):
            self.skip_lines()
            commands.append(self._command(self._reserved()))
        return commands, operator

    def _command(self, keyword: str) -> Command:
        if keyword in _OPENERS:
            return self._compound(keyword)
        if keyword in _CLOSERS or keyword == "!":
            raise self.error(f"`{keyword}` is out of place")
        command = self.simple_command()
        if self.peek() == "(" and _is_one_word(command) and self.take(_EMPTY_PARENTHESES):
            return self._function(command.start, command.words[0])
        return command

    def _body(self, closer: str = "") -> Script:
        script = self._script()
        if not script:
            raise self.error("a command is missing")
        if closer:
            self._expect_reserved(closer)
        return script

    def _compound(self, keyword: str) -> Compound:
        self.descend()
        start = self.position
        self.take(_RESERVED)
        if keyword == "function":
            command = self._named_function(start)
        elif keyword == "coproc":
            command = self._coprocess(start)
        else:
            keyword, name, words, bodies = self._contents(keyword)
            redirects = []
            end = self.position
            self.take(BLANKS)
            while redirect := self.redirect():
                redirects.append(redirect)
                end = self.position
                self.take(BLANKS)
            command = Compound(start, end, keyword, name, words, bodies, redirects)
        self.depth -= 1
        return command

    def _contents(self, keyword: str) -> tuple[str, str, list[Word], list[Script]]:
        if keyword == "((":
            if expression := self.arithmetic():
                return keyword, "", [expression], []
            self.position -= 1
        match keyword:
            case "(" | "((":
                return "(", "", [], [self._body(")")]
            case "{":
                return keyword, "", [], [self._body("}")]
            case "[[":
                return keyword, "", self._test_operands(), []
            case "if":
                return keyword, "", [], self._if_bodies()
            case "while" | "until":
                return keyword, "", [], [self._body("do"), self._body("done")]
            case "case":
                return keyword, "", *self._case()
            case _:
                return *self._loop_head(keyword), [self._loop_body()]

    def _if_bodies(self) -> list[Script]:
        bodies = [self._body("then"), self._body()]
        while self._accept_reserved("elif"):
            bodies += [self._body("then"), self._body()]
        if self._accept_reserved("else"):
            bodies.append(self._body())
        self._expect_reserved("fi")
        return bodies

    def _loop_head(self, keyword: str) -> tuple[str, str, list[Word]]:
        self.take(BLANKS)
        if keyword == "for" and self._accept_reserved("(("):
            expressions = self.arithmetic()
            if expressions is None:
                raise self.error("`))` is missing")
            return "for((", "", [expressions]
        name = self.word().text or ""
        values = []
        self.skip_lines()
        if self._accept_reserved("in"):
            self.take(BLANKS)
            while self.peek() not in ("", "\n", ";"):
                values.append(self.word())
                self.take(BLANKS)
        return keyword, name, values

    def _loop_body(self) -> Script:
        self.take(BLANKS)
        self.accept(";")
        self.skip_lines()
        if self._accept_reserved("{"):
            return self._body("}")
        self._expect_reserved("do")
        return self._body("done")

    def _case(self) -> tuple[list[Word], list[Script]]:
        self.take(BLANKS)
        words, bodies = [self.word()], []
        self.skip_lines()
        self._expect_reserved("in")
        self.skip_lines()
        while not self._accept_reserved("esac"):
            self.accept("(")
            words.append(self._pattern())
            while self.accept("|"):
                words.append(self._pattern())
            self.expect(")")
            bodies.append(self._script())
            if self._reserved() not in _BRANCH_ENDS:
                self._expect_reserved("esac")
                break
            self.take(_RESERVED)
            self.skip_lines()
        return words, bodies

    def _pattern(self) -> Word:
        self.take(BLANKS)
        word = self.word()
        self.take(BLANKS)
        return word

    def _test_operands(self) -> list[Word]:
        words: list[Word] = []
        self.skip_lines()
        while not self._accept_reserved("]]"):
            if words and words[-1].text == "=~" and not words[-1].parts:
                words.append(self._regular_expression())
            elif not self.take(_TEST_OPERATOR):
                words.append(self.word())
            self.skip_lines()
        return words

    def _regular_expression(self) -> Word:
        start = self.position
        parts: list[Part] = self.bare_parts()
        while (char := self.peek()) in ("(", "|"):
            if char == "(":
                parts += self.bracketed()
            else:
                self.position += 1
                parts.append(Text(self.position - 1, self.position, char, ""))
            parts += self.bare_parts()
        return make_word(start, self.position, parts)

    def _named_function(self, start: int) -> Compound:
        name = self._pattern()
        self.take(_EMPTY_PARENTHESES)
        return self._function(start, name)

    def _function(self, start: int, name: Word) -> Compound:
        self.skip_lines()
        keyword = self._reserved()
        if keyword not in _OPENERS:
            raise self.error("a function has no body")
        body = self._compound(keyword)
        return Compound(start, body.end, "function", name.text or "", [], [[Pipeline([body], ";")]], [])

    def _coprocess(self, start: int) -> Compound:
        self.take(BLANKS)
        unnamed = self.position
        name = "" if self._reserved() in _OPENERS else self.take(re.compile(r"\w+(?=[ \t(])"))
        self.take(BLANKS)
        if self._reserved() not in _OPENERS:
            name, self.position = "", unnamed
        body = self._command(self._reserved())
        return Compound(start, body.end, "coproc", name, [], [[Pipeline([body], ";")]], [])


def _is_one_word(command: Simple) -> bool:
    return len(command.words) == 1 and not command.assignments and not command.redirects
