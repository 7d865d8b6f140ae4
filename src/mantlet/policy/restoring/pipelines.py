"""Follows the text in a bash command to whatever reads it: through pipes, heredocs, substitutions and redirections."""

import re
from functools import partial

from mantlet.policy.restoring import data, files, programs
from mantlet.policy.restoring.holes import Hole, Holes, Reader, has_holes
from mantlet.shell.tree import (
    Command,
    CommandSubstitution,
    Compound,
    Parameter,
    ProcessSubstitution,
    Script,
    Simple,
    Text,
    Word,
)
from mantlet.shell.walk import inner_words, own_words

_UNSEEN = "0"
"""Stands for what an expansion gives. It is a word to a shell and a value to JSON."""
_WITHOUT_VARIABLE = "Write the placeholder itself at the place where the variable is used."
_CONVERSION = r"(%%|%[-+ #0-9.]*[a-zA-Z])"


def escape_contents(script: Script, holes: Holes) -> None:
    """Escape the holes for the programs that get them. Bash's own quoting comes afterwards."""
    follower = _Follower(holes)
    follower.script(script, data.escape)
    for stand_in in follower.stand_ins:
        if stand_in.text not in (stand_in.value, stand_in.spelling):
            raise stand_in.refusal("there by way of a variable", _WITHOUT_VARIABLE)


class _Follower:
    def __init__(self, holes: Holes) -> None:
        self._holes = holes
        self._variables: dict[str, str] = {}
        self.stand_ins: list[Hole] = []
        """One for each use of a variable that holds a value. Bash pastes it in as it is, so it may need no escape."""
        self._printed: dict[int, str] = {}
        """The output of the substitutions that were read as a part of their word."""
        self._formats: list[tuple[str, bool]] = []
        """Text that `printf` or `echo -e` will interpret, and whether `%` counts in it."""

    def script(self, script: Script, reader: Reader) -> None:
        """`reader` takes what the script prints."""
        for pipeline in script:
            following = reader
            for command in reversed(pipeline.commands):
                following = self._command(command, following)

    def _command(self, command: Command, output: Reader) -> Reader:
        """Returns what reads the command's input."""
        for redirect in command.redirects:
            if redirect.operator in (">", ">>", ">|", "&>") and redirect.descriptor in ("", "1"):
                output = partial(files.escape, self._text(redirect.target))
        if isinstance(command, Compound):
            for body in command.bodies:
                self.script(body, output)
            stdin: Reader = data.escape
        else:
            stdin = self._simple(command, output)
        stdin(self._input(command), self._holes)
        self._escape_formats()
        for word in own_words(command):
            self._substitutions(word)
        return stdin

    def _simple(self, command: Simple, output: Reader) -> Reader:
        for assignment in command.assignments:
            value = self._text(assignment.value)
            data.escape(value, self._holes)
            self._variables[assignment.name] = value
        words = [self._text(word) for word in command.words]
        if words[:1] in (["echo"], ["printf"]):
            output(self._output(words), self._holes)
            return data.escape
        if len(words) == 2 and words[0] == "cd":
            self._holes.enter(words[1])
        if words[1:] and (words[0] in programs.SHELLS or words[0] in ("source", ".")):
            for part in command.words[1].parts:
                if isinstance(part, ProcessSubstitution):
                    programs.escape_shell(self._substituted(part.body), self._holes)
        use = programs.escape_arguments(words, self._holes, output)
        for index in use.code:
            self._refuse_computed_code(command.words[index])
        for word in words[1:] if words[:1] in (["export"], ["local"], ["declare"], ["readonly"]) else ():
            name, _, value = word.partition("=")
            self._variables[name] = value
        return use.stdin

    def _refuse_computed_code(self, word: Word) -> None:
        """A variable is pasted into a nested command as it is, so its value would be read as syntax."""
        for part in word.parts:
            if isinstance(part, Parameter) and part.operator != "@" and not self._sole_hole(part):
                text = self._variables.get(part.name, "")
                self._holes.require_plain(text, "into a nested command by way of a variable", _WITHOUT_VARIABLE)

    def _sole_hole(self, part: Parameter) -> Hole | None:
        """The value that a variable holds, if it holds nothing else."""
        text = "" if part.operator or part.prefix else self._variables.get(part.name, "")
        return next((hole for hole, start, end in self._holes.find(text) if end - start == len(text)), None)

    def _pasted(self, part: Parameter) -> str:
        if hole := self._sole_hole(part):
            self.stand_ins.append(Hole(hole.token, hole))
            return self._holes.add(self.stand_ins[-1])
        return _UNSEEN

    def _input(self, command: Command) -> str:
        texts = [
            self._text(redirect.heredoc.body if redirect.heredoc else redirect.target)
            for redirect in command.redirects
            if redirect.operator.startswith("<<")
        ]
        return texts[-1] if texts else ""

    def _text(self, word: Word) -> str:
        if word.text is not None:
            return word.text
        return "".join(
            part.text if isinstance(part, Text)
            else self._substituted(part.body) if isinstance(part, CommandSubstitution)
            else self._pasted(part) if isinstance(part, Parameter)
            else _UNSEEN
            for part in word.parts
        )  # fmt: skip

    def _substituted(self, body: Script) -> str:
        """What `$(cat <<EOF ...)` or `$(echo ...)` prints."""
        if id(body) in self._printed:
            return self._printed[id(body)]
        if len(body) != 1 or len(body[0].commands) != 1 or not isinstance(command := body[0].commands[0], Simple):
            return _UNSEEN
        program = command.words[0].text if command.words else None
        if program == "cat" and len(command.words) == len(command.redirects) == 1:
            text = self._input(command)
        elif program in ("echo", "printf") and not command.redirects:
            text = self._output([self._text(word) for word in command.words])
        else:
            return _UNSEEN
        self._printed[id(body)] = text.rstrip("\n") or _UNSEEN
        return self._printed[id(body)]

    def _substitutions(self, word: Word) -> None:
        for part in word.parts:
            if isinstance(part, CommandSubstitution | ProcessSubstitution):
                if id(part.body) not in self._printed:
                    self.script(part.body, data.escape)
                    continue
                for printing in own_words(part.body[0].commands[0]):
                    self._substitutions(printing)
            for inner in inner_words(part):
                self._substitutions(inner)

    def _output(self, words: list[str]) -> str:
        """What `echo` or `printf` prints, near enough to tell where its holes stand."""
        program, *args = words
        if program == "echo":
            count = next((at for at, word in enumerate(args) if not re.fullmatch("-[neE]+", word)), len(args))
            text = " ".join(args[count:])
            return self._interpreted(text, percent=False) if "e" in "".join(args[:count]) else text
        args = args[2:] if args[:1] == ["-v"] else args
        template, *values = (args[1:] if args[:1] == ["--"] else args) or [""]
        pieces = re.split(_CONVERSION, template)
        remaining = iter(values)
        for index, piece in enumerate(pieces):
            if index % 2 and piece != "%%":
                value = next(remaining, "")
                pieces[index] = self._interpreted(value, percent=False) if piece[-1] == "b" else value
                if piece[-1] == "q":  # Bash quotes it for a shell itself.
                    pieces[index] = _UNSEEN
            else:
                pieces[index] = self._interpreted(piece, percent=True)
        return "\n".join(["".join(pieces), *(value for value in remaining if "%q" not in template)])

    def _interpreted(self, text: str, *, percent: bool) -> str:
        if has_holes(text):
            self._formats.append((text, percent))
        return text.replace("\\n", "\n").replace("\\t", "\t").replace('\\"', '"')

    def _escape_formats(self) -> None:
        while self._formats:
            text, percent = self._formats.pop()
            for hole in self._holes.within(text):
                hole.escape("\\")
                if percent:
                    hole.escape("%", "%")
