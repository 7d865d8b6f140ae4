"""One program with its words, and the few things that any program can do."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Protocol

from mantlet.policy.effects.data import NOTHING, Data, Sources, as_data, concatenate, merge, sources_of
from mantlet.policy.effects.model import Contact, Source
from mantlet.policy.effects.scope import Scope

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker

_STANDARD_INPUT = ("-", "/dev/stdin", "/dev/fd/0")


class Handler(Protocol):
    def __call__(self, call: Call, /) -> Data:
        """Records what a program does, and returns what it prints."""


def by_name(table: Mapping[str, Handler]) -> dict[str, Handler]:
    """Tables list the programs that share a handler in one string."""
    return {name: handler for listed, handler in table.items() for name in listed.split()}


class Call:
    __slots__ = ("args", "options", "program", "scope", "stdin", "walker")

    def __init__(
        self, walker: Walker, program: str, args: list[str], options: Sequence[str], scope: Scope, stdin: Data
    ) -> None:
        self.walker = walker
        self.program = program
        self.args = args
        self.options = options
        """The global options in front of its subcommand."""
        self.scope = scope
        self.stdin = stdin

    def read(self, word: str, recursive: bool = False) -> Data:
        if word in _STANDARD_INPUT:
            return self.stdin
        return self.walker.read(word, self.scope, self.program, recursive)

    def read_all(self, words: Sequence[str], recursive: bool = False) -> Data:
        """The files, or standard input if there are none."""
        if len(words) == 1:
            return self.read(words[0], recursive)
        return concatenate([self.read(word, recursive) for word in words]) if words else self.stdin

    def write(self, word: str, data: Data = NOTHING, replaces: bool = True) -> None:
        self.walker.write(word, self.scope, self.program, data, replaces)

    def emit(self, word: str | None, data: Data) -> Data:
        """Write to the file that an output option names, or else print."""
        if word is None or word in ("-", "/dev/stdout", "/dev/fd/1"):
            return data
        self.write(word, data)
        return NOTHING

    def delete(self, word: str, recursive: bool = False) -> None:
        self.walker.delete(word, self.scope, self.program, recursive)

    def inner(self) -> Scope:
        """The scope of a command that this program starts."""
        return self.scope.child(self.program)

    def run(self, words: Sequence[str], scope: Scope | None = None) -> Data:
        return self.walker.run(words, scope or self.inner(), self.stdin)

    def shell(self, text: str, scope: Scope | None = None) -> Data:
        """Hand a command line to a shell."""
        return self.walker.execute(as_data(text), scope or self.inner(), self.program, stdin=self.stdin)

    def contact(self, address: str, body: Data = NOTHING, credentials: Sources = ()) -> tuple[str, ...]:
        return self.walker.contact(address, self.scope, self.program, body, credentials)

    def upload(self, service: str, sources: Sources) -> None:
        """Send a message or a file to the program's own service, which the call need not name."""
        self.walker.effects.contacts.append(Contact(service, self.program, "", True, self.scope.place, implied=True))
        self.walker.flow(sources, "network", service, self.program, "body")
        self.walker.send_by_proxy(self.scope.proxies(), sources, self.program)

    def publish(self) -> None:
        self.upload("a package registry", ())

    def variables(self) -> Sources:
        """What the call itself puts into the program's environment."""
        return sources_of(*self.scope.environment().values())

    def given(self) -> Sources:
        return merge((sources_of(*self.args), self.variables(), self.stdin.sources))

    def output(self, carried: Sources = ()) -> Data:
        """What the program prints: its own text, and perhaps some of what it was handed."""
        return Data(None, (Source("output", " ".join((self.program, *self.args[:4]))), *carried))
