"""Command text to a syntax tree that keeps each word's quoting. Knows nothing of policy."""

from mantlet.shell.bash import parse
from mantlet.shell.cursor import ShellSyntaxError

__all__ = ["ShellSyntaxError", "parse"]
