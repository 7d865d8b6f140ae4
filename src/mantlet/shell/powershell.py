"""The grammar of PowerShell, by recursive descent. It accepts more than PowerShell does, and ignores precedence."""

import re

from mantlet.shell import powershell_tree as tree
from mantlet.shell.powershell_tree import Node, Text
from mantlet.shell.powershell_words import DASH, DOUBLE, SINGLE, WordReader

_BLANK = r"[^\S\r\n]++|`\r?\n|<#(?s:.*?)(?:#>|\Z)|#[^\r\n]*+"
_BLANKS = re.compile(rf"(?:{_BLANK})*+")
_LINES = re.compile(rf"(?:{_BLANK}|[\r\n])*+")
_SEPARATORS = re.compile(rf"(?:{_BLANK}|[\r\n;,]|&&|\|\|)*+")
_PIPE = re.compile(r"\s*+\|(?!\|)")
_KEYWORD = re.compile(
    r"(?i)(?:if|elseif|else|while|for|foreach(?=\s*\()|do|until|try|catch|finally|trap|switch|param|begin|process|end"
    r"|function|filter|return|throw|exit|class|enum)(?=[\s({\[]|\Z)"
)
_LOOP_HEAD = re.compile(r"(?i)\s*+\(\s*+\$(\w++)\s++in\b")
_BEFORE_BODY = re.compile(r"(?:\s++|-\w++|\[[\w.]++\],?)*+")
_NAME = re.compile(r"[\w:-]++")
_NUMBER = re.compile(r"(?i)(?:0x[0-9a-f]++|\d++(?:\.\d++)?)(?:[kmgt]b)?(?![\w\\]|\.[a-z])")
_EXPRESSION = re.compile(rf"[$(\[{{@!+{DASH}{SINGLE}{DOUBLE}]|{_NUMBER.pattern[4:]}", re.IGNORECASE)
_OPERATOR = re.compile(rf"[{DASH}][A-Za-z]++|\.\.|\?\?(?!=)|[,?]|:(?!:)|(?!\*>)[+*/%{DASH}](?!=)")
_UNARY = re.compile(rf"(?i)[{DASH}](?:not|bnot|join|split)\b|[!,]|\+\+?|[{DASH}]{{1,2}}")
_STEP = re.compile(r"\+\+|--(?![\w$(])")
_ASSIGN = re.compile(r"(?:[-+*/%]|\?\?)?=")
_REDIRECT = re.compile(r"[1-6*]?>&[12]|[1-6*]?>>?|<")
_MEMBER = re.compile(rf"(?:\??\.|::)(?=[\w$({SINGLE}{DOUBLE}])")
_WORD = re.compile(r"[\w`]++")
_KEY = re.compile(r"[\w.-]++")
_SPLAT = re.compile(r"@\w++(?![^\s;|)}])")
_CALL = re.compile(rf"&|\.(?=[\s($&{{{SINGLE}{DOUBLE}])")
_PARAMETER_WITH_VALUE = re.compile(rf"[{DASH}][A-Za-z]++:(?=[$({SINGLE}{DOUBLE}])")
_VERBATIM = re.compile(r'"[^"\n]*+"|[^\s|"]++')
_IN_BRACKETS = re.compile(r"""(?:[^][()'"]++|'[^']*+'|"[^"]*+")*+""")
_ENDS = ("", "\n", "\r", ";", "|", ")", "}", "&")


def parse(source: str) -> list[Node]:
    """Raises `ShellSyntaxError`, or `LimitError` for a script that is too long or too deep."""
    return _Parser(source).statements("")


class _Parser(WordReader):
    def statements(self, closer: str) -> list[Node]:
        self.descend()
        body = []
        while self._after(_SEPARATORS) != closer:
            start = self.position
            body.append(self._statement())
            if self.position == start:
                raise self.error(f"`{closer}` is missing" if closer else "a bracket or an operator is out of place")
        self.position += len(closer)
        self.depth -= 1
        return body

    def _after(self, skipped: re.Pattern[str]) -> str:
        """Step over blanks of some kind, and return the character that follows."""
        self.take(skipped)
        return self.peek()

    def _statement(self) -> Node:
        self.descend()
        keyword = self.take(_KEYWORD).lower()
        node = self._after_keyword(keyword) if keyword else self._pipeline()
        self.depth -= 1
        return node

    def _after_keyword(self, keyword: str) -> Node:
        if keyword == "foreach" and (head := self.match(_LOOP_HEAD)):
            self.position = head.end()
            values = tree.Group(self.statements(")"))
            self.take(_LINES)
            return tree.Loop(head[1], values, self._body())
        if keyword in ("return", "throw", "exit"):
            self.take(_BLANKS)
            return self._pipeline()
        name = ""
        if keyword in ("function", "filter", "class", "enum"):
            self.take(_BLANKS)
            name = self.take(_NAME)
        self.take(_BEFORE_BODY)
        clause = self.statements(")") if self.accept("(") else []
        if keyword == "param":
            return tree.Function("", clause, tree.Block([], ""))
        self.take(_LINES)
        if keyword in ("function", "filter") and self.accept("{"):
            return tree.Function(name, clause, self._block())
        return tree.Group([*clause, self._body()])

    def _body(self) -> Node:
        return tree.Group(self.statements("}") if self.accept("{") else [])

    def _block(self) -> tree.Block:
        start = self.position
        body = self.statements("}")
        return tree.Block(body, self.source[start : self.position - 1])

    def _pipeline(self) -> Node:
        elements = [self._element()]
        if not isinstance(elements[0], tree.Command) and (operator := self.take(_ASSIGN)):
            self.take(_LINES)
            return tree.Assignment(elements[0], operator, self._statement())
        while self.take(_PIPE):
            self.take(_LINES)
            elements.append(self._element())
        return tree.Pipeline(elements)

    def _element(self) -> Node:
        is_command = bool(self.take(_CALL)) or not self.match(_EXPRESSION)
        depth = self.depth
        words: list[Node] = []
        node: Node = tree.Command(words) if is_command else self._expression()
        while self._after(_BLANKS) not in _ENDS:
            if operator := self.take(_REDIRECT):
                if "&" not in operator and self._after(_BLANKS):
                    self.descend()
                    node = tree.Redirected(node, operator, self._argument())
            elif not is_command:
                break
            elif self.accept("--%"):
                words += self._verbatim()
            else:
                words.append(self._arguments())
        self.depth = depth
        return node

    def _verbatim(self) -> list[Node]:
        words: list[Node] = []
        while self._after(_BLANKS) and (word := self.take(_VERBATIM)):
            words.append(Text(self.position, self.position, word.strip('"'), "'"))
        return words

    def _arguments(self) -> Node:
        """One argument, or several with commas between them."""
        first, rest = self._argument(), []
        while self._after(_BLANKS) and self.accept(","):
            self.take(_LINES)
            if self.peek() not in _ENDS:
                rest.append((",", self._argument()))
        return tree.Operation(first, rest) if rest else first

    def _argument(self) -> Node:
        start = self.position
        if splat := self.take(_SPLAT):
            return tree.Variable(splat[1:], splatted=True)
        if name := self.take(_PARAMETER_WITH_VALUE):
            return Text(start, self.position, name, "")
        if self.peek() == ",":
            return Text(start, start, "", "'")
        parts = []
        if self.peek() != "[" and (primary := self._primary()):
            parts.append(self._postfix(primary))
            if self.source[start] != "$":
                return parts[0]
        parts += self.bare_word()
        if not parts:
            raise self.error("an argument is missing")
        return parts[0] if len(parts) == 1 else tree.Joined(parts)

    def _expression(self, *, commas: bool = True) -> Node:
        first = self._operand(commas=commas)
        rest = []
        while self._after(_BLANKS) != "," and (operator := self.take(_OPERATOR)):
            self.take(_LINES)
            rest.append(("-" + operator[1:].lower() if operator[0] in DASH else operator, self._operand(commas=commas)))
        return tree.Operation(first, rest) if rest else first

    def _operand(self, *, commas: bool) -> Node:
        first, rest = self._unary(), []
        while commas and self._after(_BLANKS) and self.accept(","):
            self.take(_LINES)
            rest.append((",", self._unary()))
        return tree.Operation(first, rest) if rest else first

    def _unary(self) -> Node:
        self.descend()
        start = self.position
        node: Node
        if operator := self.take(_UNARY):
            self.take(_BLANKS)
            node = tree.Unary(operator.lower(), self._unary())
        elif self.peek() == "[":
            node = self._typed()
        elif primary := self._primary():
            node = self._postfix(primary)
        elif word := self.take(_NUMBER) or self.take(_WORD):
            node = Text(start, self.position, word, "")
        else:
            raise self.error("a value is missing")
        self.depth -= 1
        return node

    def _typed(self) -> Node:
        """A type, a cast or an attribute."""
        start, level = self.position, 0
        while (char := self.peek()) in ("[", "]", "("):
            self.position += 1
            if char == "(":
                self.statements(")")  # An attribute takes only constants.
            level += (char == "[") - (char == "]")
            if not level:
                break
            self.take(_IN_BRACKETS)
        else:
            raise self.error("`]` is missing")
        name = tree.TypeName(self.source[start + 1 : self.position - 1].strip())
        if self.match(_MEMBER):
            return self._postfix(name)
        self.take(_LINES if "(" in name.name else _BLANKS)
        if self.match(_EXPRESSION) and not self.match(_OPERATOR):
            return tree.Unary(name, self._unary())
        return name

    def _primary(self) -> Node | None:
        if self.accept("(") or self.accept("$(") or self.accept("@("):
            return tree.Group(self.statements(")"))
        if self.accept("{"):
            return self._block()
        if self.accept("@{"):
            return self._table()
        return self.string() or self.variable()

    def _table(self) -> Node:
        entries = []
        while not (self._after(_SEPARATORS) and self.accept("}")):
            start = self.position
            key = Text(start, self.position, name, "'") if (name := self.take(_KEY)) else self._unary()
            self.take(_BLANKS)
            self.expect("=")
            self.take(_LINES)
            entries.append((key, self._statement()))
        return tree.Table(entries)

    def _postfix(self, node: Node) -> Node:
        depth = self.depth
        while True:
            if self.take(_MEMBER):
                start = self.position
                word = self.take(_WORD).replace("`", "")
                name = Text(start, self.position, word, "'") if word else self._primary()
                if name is None:
                    raise self.error("a member has no name")
                node = tree.Member(node, name, self._method_arguments())
            elif self.accept("["):
                node = tree.Operation(node, [("[", tree.Group(self.statements("]")))])
            elif not self.take(_STEP):
                self.depth = depth
                return node
            self.descend()

    def _method_arguments(self) -> list[Node] | None:
        if self.accept("{"):
            return [self._block()]
        if not self.accept("("):
            return None
        args = []
        while not (self._after(_SEPARATORS) and self.accept(")")):
            args.append(self._expression(commas=False))
        return args
