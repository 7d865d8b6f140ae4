"""A word of the syntax tree to the strings that a program would get."""

import re
from typing import TYPE_CHECKING

from mantlet.policy.effects import parameters
from mantlet.policy.effects.braces import expand_braces, has_braces
from mantlet.policy.effects.data import (
    NOTHING,
    UNKNOWN,
    Data,
    Traced,
    as_word,
    disguise,
    is_known,
    join,
    piece,
    sources_of,
)
from mantlet.policy.effects.model import Source
from mantlet.policy.effects.recorder import CHARACTERS_PER_STEP
from mantlet.policy.effects.scope import Scope
from mantlet.shell.tree import Arithmetic, CommandSubstitution, Parameter, Part, ProcessSubstitution, Text, Word

if TYPE_CHECKING:
    from mantlet.policy.effects.walker import Walker


class Expander:
    __slots__ = ("scope", "stdin", "walker")

    def __init__(self, walker: Walker, scope: Scope, stdin: Data = NOTHING) -> None:
        self.walker = walker
        self.scope = scope
        self.stdin = stdin

    def fields(self, words: list[Word]) -> list[str]:
        """Command words: braces are expanded and unquoted expansions are split. Globs and tildes stay."""
        fields: list[str] = []
        for word in words:
            text = word.text
            if text is not None and "{" not in text:
                fields.append(text)
            elif any(isinstance(part, Text) and not part.quote and "{" in part.text for part in word.all_parts()):
                for field in self._split(word):
                    fields += [piece(field, text) for text in expand_braces(field)] if has_braces(field) else [field]
            else:
                fields += self._split(word)
        self.walker.spend(1 + len(fields))
        return [self.walker.mark(field) for field in fields] if self.walker.placeholders else fields

    def string(self, word: Word) -> str:
        """A word that stays in one piece, as in an assignment or a heredoc."""
        if word.text is not None:
            return self.walker.mark(word.text)
        return self.walker.mark(_glue([join(self._values(part)) for part in word.parts]))

    def _split(self, word: Word) -> list[str]:
        fields: list[list[str]] = [[]]
        for part in word.all_parts():
            splits = isinstance(part, Parameter | CommandSubstitution) and not part.quoted
            for index, value in enumerate(self._values(part)):
                if index:
                    fields.append([])
                if not splits:
                    fields[-1].append(value)
                    continue
                if re.search(r"[\w-]", self.scope.variables.get("IFS", "")) and (sources := sources_of(value)):
                    value = as_word(Data(None, disguise(sources, "word splitting")))
                for position, text in enumerate(re.split(self._separators(), value)):
                    if position:
                        fields.append([])
                    if text:
                        fields[-1].append(piece(value, text))
        return [_glue(pieces) for pieces in fields if pieces]

    def _separators(self) -> str:
        return f"[{re.escape(self.scope.variables.get('IFS', '')[:8])} \t\n]+"

    def _values(self, part: Part) -> list[str]:
        if isinstance(part, Text):
            return [part.text]
        if isinstance(part, Parameter):
            values = self._parameter(part)
        elif isinstance(part, CommandSubstitution):
            values = [as_word(self.walker.walk(part.body, self.scope.child(), self.stdin))]
        elif isinstance(part, ProcessSubstitution):
            values = [self._process(part)]
        elif isinstance(part, Arithmetic):
            self.string(part.expression)
            values = ["0"]
        else:
            values = self.fields(part.words)
        self.walker.spend(len(values) + sum(map(len, values)) // CHARACTERS_PER_STEP)
        return values

    def _process(self, part: ProcessSubstitution) -> str:
        walker, scope = self.walker, self.scope.child()
        output = walker.walk(part.body, scope, self.stdin)
        path = f"/dev/fd/{63 + len(walker.files)}"
        walker.files[path] = output
        if part.direction == ">":
            walker.readers[path] = lambda data: walker.show(walker.walk(part.body, scope, data))
        return path

    def _parameter(self, part: Parameter) -> list[str]:
        name, operator = part.name, part.operator
        argument = self.string(part.argument) if part.argument else ""
        subscript = self.string(part.subscript) if part.subscript else "0"
        if part.prefix == "#":
            return ["0"]
        if part.prefix == "!":
            name = self.walker.value_of(name, self.scope)
            if not name.isidentifier():
                return [Traced(UNKNOWN, (Source("environment"),), known=False)]
        values = parameters.lookup(name, self.scope)
        if values and name not in ("@", "*") and subscript.isdecimal():
            # An array that was filled by subscript may have gaps, so any of its values may be meant.
            values = values[int(subscript[:9]) :][:1] or [
                value for value in values if name in self.scope.arrays and sources_of(value)
            ]
        if operator in ("-", ":-", "=", ":=") and not (values and values[0]):
            if "=" in operator:
                self.scope.variables[name] = argument
            return [argument] if values is not None else [_default_for(self.walker.inherited(name), argument)]
        if operator in ("+", ":+"):
            return [argument if values is None or any(values) else ""]
        if values is None:
            values = [self.walker.inherited(name)]
        if operator.lstrip(":") in ("-", "=", "?") or not operator:
            return values
        if name in ("@", "*") and operator == ":" and argument.isdecimal():
            return values[max(int(argument[:9]) - 1, 0) :]
        return [parameters.modify(value, operator, argument) for value in values]


def _default_for(variable: str, default: str) -> str:
    """`${name:-default}` is judged as its default, but may still be the variable's secret."""
    return Traced(default, sources_of(variable, default), is_known(default)) if default else variable


def _glue(pieces: list[str]) -> str:
    if len(pieces) == 1:
        return pieces[0]
    for index, text in enumerate(pieces[:-1]):
        following = pieces[index + 1][:1]
        if (following.isalnum() or following == "_") and not is_known(text) and text[1:].isidentifier():
            pieces[index] = Traced(f"${{{text[1:]}}}", sources_of(text), known=False)
    return join(pieces, "")
