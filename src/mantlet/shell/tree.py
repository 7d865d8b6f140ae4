"""The syntax tree of a bash command.

A script is a flat run of pipelines, a pipeline holds commands, a command holds words, and a word holds parts.
`start` and `end` are offsets into the text that was parsed. Inside backticks they count in the text that is left
once the backticks' own escapes are removed, which `CommandSubstitution.source` holds.
"""

from typing import Literal, NamedTuple

Quote = Literal["", "\\", "'", '"', "$'", "<<", "<<'"]
"""Bare, one escaped character, the three kinds of quotes, a heredoc that expands, and one that does not."""


class Text(NamedTuple):
    """Literal characters. The offsets leave out the quotes, and `text` has its escapes resolved."""

    start: int
    end: int
    text: str
    quote: Quote


class Parameter(NamedTuple):
    """`$name` or `${<prefix>name[index]<operator>argument}`."""

    start: int
    end: int
    name: str
    quoted: bool
    operator: str = ""
    argument: Word | None = None
    prefix: str = ""
    """`#` for the length, `!` for indirection."""
    subscript: Word | None = None


class CommandSubstitution(NamedTuple):
    start: int
    end: int
    body: Script
    quoted: bool
    source: str | None = None
    """For backticks, the text that the offsets in `body` refer to."""


class ProcessSubstitution(NamedTuple):
    start: int
    end: int
    body: Script
    direction: str
    """`<` when the command reads what the body prints, `>` when the body reads what the command writes."""


class Arithmetic(NamedTuple):
    start: int
    end: int
    expression: Word


class Array(NamedTuple):
    """The parenthesised value in `name=(a b)`."""

    start: int
    end: int
    words: list[Word]


Part = Text | Parameter | CommandSubstitution | ProcessSubstitution | Arithmetic | Array


class Word(NamedTuple):
    start: int
    end: int
    text: str | None
    """The word without its quoting, or None if it holds an expansion. Tildes, globs and braces stay as written."""
    parts: tuple[Part, ...]
    """Empty for a plain word, one without quotes, escapes or expansions, which most words are."""

    def all_parts(self) -> tuple[Part, ...]:
        return self.parts or (Text(self.start, self.end, self.text or "", ""),)


class Assignment(NamedTuple):
    """`name[subscript]=value` before a command. After `export` and its kin it is an ordinary word."""

    name: str
    value: Word
    append: bool = False
    subscript: Word | None = None


class Heredoc:
    """Mutable, because the body is read only at the end of the line that opens it."""

    __slots__ = ("body", "end", "expands")

    def __init__(self, body: Word, expands: bool) -> None:
        self.body = body
        self.expands = expands
        self.end = body.end
        """The end of the closing delimiter, which starts at `body.end`."""


class Redirect(NamedTuple):
    operator: str
    """One of `<  >  >>  >|  <>  <&  >&  &>  &>>  <<  <<-  <<<`."""
    descriptor: str
    """What stands before the operator: `2`, `{name}` or nothing."""
    target: Word
    """The file, descriptor or here-string. For a heredoc, its delimiter."""
    heredoc: Heredoc | None = None


class Simple(NamedTuple):
    start: int
    end: int
    words: list[Word]
    assignments: list[Assignment]
    redirects: list[Redirect]


class Compound(NamedTuple):
    """Every command that is not simple.

    | keyword         | name         | words                    | bodies                                      |
    | --------------- | ------------ | ------------------------ | ------------------------------------------- |
    | `(`, `{`        |              |                          | the one body                                |
    | `if`            |              |                          | condition, branch, ..., and maybe an `else` |
    | `while` `until` |              |                          | condition, body                             |
    | `for` `select`  | the variable | its values               | the one body                                |
    | `for((`         |              | the three expressions    | the one body                                |
    | `case`          |              | the subject and patterns | one per branch                              |
    | `[[`, `((`      |              | operands, or expression  |                                             |
    | `function`      | its name     |                          | the one body                                |
    | `coproc`        | its name     |                          | the one body                                |
    """

    start: int
    end: int
    keyword: str
    name: str
    words: list[Word]
    bodies: list[Script]
    redirects: list[Redirect]


Command = Simple | Compound


class Pipeline(NamedTuple):
    commands: list[Command]
    """Without a leading `!` or `time`, so empty when those stand alone."""
    then: str
    """What follows: `&&`, `||`, `&`, or `;`, which also stands for a newline and the end."""


Script = list[Pipeline]
