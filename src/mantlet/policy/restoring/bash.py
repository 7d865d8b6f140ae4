"""Quotes each value for the place where it stands in a bash command, and proves that bash reads it back."""

import re
from collections.abc import Iterator

from mantlet.policy.restoring import pipelines
from mantlet.policy.restoring.holes import Hole, Holes, after_backslash, has_holes
from mantlet.shell import ShellSyntaxError, parse
from mantlet.shell.tree import (
    Array,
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

_BARE = re.compile(r"[\w@%+:,./-][\w@%+=:,./-]*")
_OPEN_NUMBER = re.compile(r"\\(?:[0-7]{1,2}|[xuU][0-9A-Fa-f]{0,7})\Z")
_AS_ARGUMENT = "Write it as a quoted argument, or put it into a file with the write tool."


def escape(source: str, holes: Holes) -> None:
    try:
        script = parse(source)
    except ShellSyntaxError as error:
        holes.require_plain(source, "into a command that cannot be parsed", str(error))
        return
    pipelines.escape_contents(script, holes)
    meant = [holes.fill(text) for text in _outline(script)]
    _Quoter(source, holes).script(script)
    try:
        is_exact = list(_outline(parse(holes.fill(source)))) == meant
    except ShellSyntaxError:
        is_exact = False
    if not is_exact:
        found = holes.within(source)
        raise next((hole for hole in found if not hole.is_plain), found[0]).refusal("at this place", _AS_ARGUMENT)


def _outline(script: Script) -> Iterator[str]:
    """The commands and their words without quoting, which restoring must leave as they were."""
    for pipeline in script:
        for command in pipeline.commands:
            yield command.keyword if isinstance(command, Compound) else str(len(command.assignments))
            yield from (redirect.descriptor + redirect.operator for redirect in command.redirects)
            for word in own_words(command):
                yield from _word_outline(word)
            for body in command.bodies if isinstance(command, Compound) else ():
                yield from _outline(body)
        yield pipeline.then


def _word_outline(word: Word) -> Iterator[str]:
    texts = []
    for part in word.all_parts():
        if isinstance(part, Text):
            texts.append(part.text)
            continue
        texts.append(f"\0{part.name}\0" if isinstance(part, Parameter) else "\0")
        if isinstance(part, CommandSubstitution | ProcessSubstitution):
            yield from _outline(part.body)
        for inner in inner_words(part):
            yield from _word_outline(inner)
    yield "".join(texts)


class _Quoter:
    def __init__(self, source: str, holes: Holes) -> None:
        self._source = source
        self._holes = holes

    def script(self, script: Script) -> None:
        for pipeline in script:
            for command in pipeline.commands:
                if isinstance(command, Simple):
                    for assignment in command.assignments:
                        self._computed(assignment.subscript)
                elif command.keyword in ("((", "for(("):
                    self._computed(command.words[0])
                is_pattern = isinstance(command, Compound) and command.keyword == "[["
                program = command.words[0] if command.words else None
                for word in own_words(command):
                    self._word(word, always=is_pattern or word is program)
                for body in command.bodies if isinstance(command, Compound) else ():
                    self.script(body)

    def _computed(self, word: Word | None) -> None:
        """Bash evaluates arithmetic and subscripts a second time, whatever their quoting."""
        for part in word.all_parts() if word else ():
            for hole in self._holes.within(part.text) if isinstance(part, Text) else ():
                if not hole.text.isalnum():
                    raise hole.refusal("into arithmetic or a subscript", _AS_ARGUMENT)

    def _word(self, word: Word, *, always: bool = False, in_braces: bool = False) -> None:
        """With `always`, even `=`, `.` and `,` could be syntax."""
        if not has_holes(self._source[word.start : word.end]):
            return
        parts = word.all_parts()
        always = always or any(isinstance(part, Text) and not part.quote and "{" in part.text for part in parts)
        in_inner_quotes, position = False, word.start
        for part in parts:
            in_inner_quotes ^= self._source.count('"', position, part.start) % 2 == 1
            position = part.end
            if isinstance(part, Text):
                # After a bare backslash, the marker's first letter is a part of its own.
                start = part.start - (not part.quote and after_backslash(self._source, part.start - 1))
                for hole, first, last in self._holes.find(self._source, max(start, 0), part.end):
                    self._quote(hole, part, first, last, always)
                    if in_braces and part.quote == '"' and (in_inner_quotes or re.search("['}]", hole.text)):
                        # Brace expansion takes what stands between the inner quotes for unquoted.
                        hole.text = hole.text.replace("{", '"{"').join(["", ""] if in_inner_quotes else '""')
            elif isinstance(part, CommandSubstitution) and part.source is not None:
                _Quoter(part.source, self._holes).script(part.body)
                for hole in self._holes.within(part.source):
                    hole.escape("\\`")
            elif isinstance(part, CommandSubstitution | ProcessSubstitution):
                self.script(part.body)
            elif isinstance(part, Parameter):
                self._parameter(part)
            elif isinstance(part, Array):
                for item in part.words:
                    self._word(item)
            else:
                self._computed(part.expression)
                self._word(part.expression)

    def _parameter(self, part: Parameter) -> None:
        for hole in self._holes.within(part.name):
            hint = "A placeholder is not a variable: write it without `$`, and put braces around a variable before it."
            raise hole.refusal("into the name of a variable", hint)
        self._computed(part.subscript)
        if part.operator == ":":
            self._computed(part.argument)
        if part.argument:
            self._word(part.argument, always=part.operator.startswith("/"), in_braces=True)

    def _quote(self, hole: Hole, part: Text, start: int, end: int, always: bool) -> None:
        escaped = part.quote not in ("'", "<<'") and after_backslash(self._source, start)
        match part.quote:
            case "":
                is_descriptor = hole.text.isdecimal() and self._source.startswith(("<", ">"), end)
                if is_descriptor or not (hole.text.isalnum() if always else _BARE.fullmatch(hole.text)):
                    hole.text = f"'{_in_single_quotes(hole.text)}'"
                hole.text = "\n" * escaped + hole.text  # Makes the backslash a line continuation.
                return
            case "'":
                hole.text = _in_single_quotes(hole.text)
            case '"':
                hole.escape('\\$`"')
            case "<<":
                hole.escape("\\$`")
            case "$'":
                hole.escape("\\'")
                if _OPEN_NUMBER.search(self._source, max(part.start, start - 10), start):
                    hole.text = "'$'" + hole.text
        hole.text = "\\" * escaped + hole.text


def _in_single_quotes(text: str) -> str:
    return text.replace("'", "'\\''")
