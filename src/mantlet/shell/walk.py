"""Every command and word of a tree, for readers that need no order of execution."""

from collections.abc import Iterator

from mantlet.shell.tree import (
    Arithmetic,
    Array,
    Command,
    CommandSubstitution,
    Compound,
    Parameter,
    Part,
    ProcessSubstitution,
    Script,
    Simple,
    Word,
)


def own_words(command: Command) -> Iterator[Word]:
    """The words that bash expands for this command, those of assignments, redirections and heredocs included."""
    if type(command) is Simple:
        for assignment in command.assignments:
            if assignment.subscript:
                yield assignment.subscript
            yield assignment.value
    yield from command.words
    for redirect in command.redirects:
        yield redirect.heredoc.body if redirect.heredoc else redirect.target


def inner_words(part: Part) -> list[Word]:
    match part:
        case Parameter():
            return [word for word in (part.subscript, part.argument) if word]
        case Arithmetic():
            return [part.expression]
        case Array():
            return part.words
        case _:
            return []


def all_commands(script: Script) -> Iterator[Command]:
    for pipeline in script:
        for command in pipeline.commands:
            yield command
            for word in own_words(command):
                yield from _commands_in(word)
            if type(command) is Compound:
                for body in command.bodies:
                    yield from all_commands(body)


def _commands_in(word: Word) -> Iterator[Command]:
    for part in word.parts:
        if isinstance(part, CommandSubstitution | ProcessSubstitution):
            yield from all_commands(part.body)
        for inner in inner_words(part):
            yield from _commands_in(inner)
