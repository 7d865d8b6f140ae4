"""What commands share: the guard of the current project, and making sure that a person is present."""

import sys
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import click

from mantlet.errors import MantletError
from mantlet.files import project_root
from mantlet.guard import Guard
from mantlet.opencode.config import plugin_options
from mantlet.printable import printable


def open_guard(interface: str = "cli", *, quiet: bool = False, overrides: Mapping[str, Any] | None = None) -> Guard:
    """The guard of the project around the current folder. It closes when the command ends."""
    project = project_root(Path.cwd())
    options = plugin_options(project)
    guard = Guard(
        project, {**options.user, **(overrides or {})}, repository_options=options.repository, interface=interface
    )
    if context := click.get_current_context(silent=True):
        context.call_on_close(guard.close)
    for notice in () if quiet else guard.notices:
        click.echo(printable(notice), err=True)
    return guard


def require_terminal(command: str) -> None:
    """An agent's shell has no terminal, and a flag to skip the question would be a flag for the agent too."""
    if not (sys.stdin.isatty() and sys.stdout.isatty()):
        raise MantletError(f"Only a person may run `mantlet {command}`: type it in a terminal.")
