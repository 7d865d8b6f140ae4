"""A position in command text, with the limits and the errors that every shell's parser shares."""

import re

from mantlet import limits
from mantlet.errors import LimitError, MantletError


class ShellSyntaxError(MantletError):
    """The message never quotes the command, which may hold a secret."""

    def __init__(self, problem: str, source: str, offset: int) -> None:
        line = source.count("\n", 0, offset) + 1
        super().__init__(f"Cannot parse the command: {problem} on line {line}.")
        self.offset = offset


class Cursor:
    def __init__(self, source: str, depth: int = 0) -> None:
        if len(source) > limits.COMMAND_CHARS:
            raise LimitError(f"The command is longer than the limit of {limits.COMMAND_CHARS:,} characters.")
        self.source = source
        self.position = 0
        self.end = len(source)
        self.depth = depth

    def peek(self) -> str:
        return self.source[self.position] if self.position < self.end else ""

    def match(self, pattern: re.Pattern[str]) -> re.Match[str] | None:
        return pattern.match(self.source, self.position, self.end)

    def take(self, pattern: re.Pattern[str]) -> str:
        """Step over what the pattern matches here, and return it."""
        found = pattern.match(self.source, self.position, self.end)
        if found is None:
            return ""
        self.position = found.end()
        return found[0]

    def accept(self, text: str) -> bool:
        if not self.source.startswith(text, self.position, self.end):
            return False
        self.position += len(text)
        return True

    def expect(self, text: str) -> None:
        if not self.accept(text):
            raise self.error(f"`{text}` is missing")

    def descend(self) -> None:
        self.depth += 1
        if self.depth > limits.SHELL_NESTING:
            raise LimitError(f"The command is nested deeper than the limit of {limits.SHELL_NESTING} levels.")

    def error(self, problem: str) -> ShellSyntaxError:
        return ShellSyntaxError(problem, self.source, self.position)
