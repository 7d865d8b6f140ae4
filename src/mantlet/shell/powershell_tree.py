"""The syntax tree of a PowerShell script: as much of it as says what runs, and with which words."""

from typing import Literal, NamedTuple

Quote = Literal["", "'", '"', "@'", '@"']


class Text(NamedTuple):
    """Literal characters. The offsets leave out the quotes, and `text` has its escapes resolved."""

    start: int
    end: int
    text: str
    quote: Quote


class Variable(NamedTuple):
    name: str
    """With its scope, as in `env:PATH`."""
    splatted: bool = False


class Joined(NamedTuple):
    """A string or word with expansions in it."""

    parts: list[Node]


class Group(NamedTuple):
    """`( )`, `$( )` or `@( )`."""

    body: list[Node]


class Block(NamedTuple):
    body: list[Node]
    source: str


class Table(NamedTuple):
    entries: list[tuple[Node, Node]]


class TypeName(NamedTuple):
    name: str


class Member(NamedTuple):
    target: Node
    name: Node
    args: list[Node] | None
    """None for a property."""


class Operation(NamedTuple):
    """`a + b -join c`, from left to right. An index is the operator `[`, and a list is made with `,`."""

    first: Node
    rest: list[tuple[str, Node]]


class Unary(NamedTuple):
    operator: str | TypeName
    operand: Node


class Command(NamedTuple):
    words: list[Node]


class Redirected(NamedTuple):
    node: Node
    operator: str
    target: Node


class Pipeline(NamedTuple):
    elements: list[Node]


class Assignment(NamedTuple):
    target: Node
    operator: str
    value: Node


class Loop(NamedTuple):
    variable: str
    values: Node
    body: Node


class Function(NamedTuple):
    name: str
    parameters: list[Node]
    body: Block


Node = (
    Text | Variable | Joined | Group | Block | Table | TypeName | Member | Operation | Unary
    | Command | Redirected | Pipeline | Assignment | Loop | Function
)  # fmt: skip
"""Other statements, such as `if` and `try`, are the `Group` of all their conditions and bodies."""
