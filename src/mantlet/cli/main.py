"""The `mantlet` command. Exit status 2 means that a command could not do its job."""

import os
import sys
from functools import cache
from importlib import import_module
from typing import Any

import click

from mantlet.cache import before_building
from mantlet.errors import MantletError
from mantlet.printable import printable
from mantlet.version import __version__

_SECTIONS = {
    "Set up": {
        "install": ("install", "Put the plugin in place for OpenCode."),
        "uninstall": ("install", "Remove the plugin."),
        "doctor": ("doctor", "Prove protection with a canary through your OpenCode."),
        "print-config": ("print_config", "Show the settings in force and where each came from."),
        "completion": ("completion", "Print a completion script for your shell."),
    },
    "Try and explain": {
        "mask": ("mask", "Replace secrets in a text with placeholders."),
        "restore": ("mask", "Put the real values back."),
        "check": ("check", "Explain the verdict on a command or tool call."),
        "rules": ("rules", "List, show and test rules."),
        "scan": ("scan", "Scan plugins, skills and MCP settings."),
    },
    "Have your say": {
        "approve": ("approve", "Approve a call that is waiting for a person."),
        "approvals": ("approve", 'List and revoke what you approved for "always".'),
        "trust": ("trust", "Let this repository's settings loosen yours."),
    },
    "Look after": {
        "audit": ("audit", "List, verify, report and export the record."),
        "vault": ("vault", "List and forget stored values."),
        "feeds": ("feeds", "Update the lists of bad URLs."),
    },
    "Serve other programs": {
        "mcp": ("mcp", "Run the MCP server on standard input and output."),
        "serve": ("serve", "Run the HTTP API and LLM gateway."),
    },
}
_LISTED = {name: module for section in _SECTIONS.values() for name, (module, _) in section.items()}
_MODULES = _LISTED | {"engine": "engine"}


class _Commands(click.Group):
    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_LISTED)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        module = import_module(f"mantlet.cli.{_MODULES[cmd_name]}")
        command: click.Command = getattr(module, cmd_name.replace("-", "_"))
        return command

    def format_commands(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        for title, commands in _SECTIONS.items():
            with formatter.section(title):
                formatter.write_dl([(name.ljust(12), summary) for name, (_, summary) in commands.items()])

    def invoke(self, ctx: click.Context) -> Any:
        try:
            return super().invoke(ctx)
        except BrokenPipeError:
            raise
        except (MantletError, OSError) as error:
            click.echo(f"mantlet: {printable(str(error))}", err=True)
            ctx.exit(2)


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(__version__, prog_name="mantlet")
@click.pass_context
def main(ctx: click.Context) -> None:
    """Mantlet hides secrets from the model provider and stops harmful tool calls."""
    if os.environ.get("NO_COLOR"):
        ctx.color = False
    if sys.stderr.isatty():
        before_building.append(cache(lambda: click.echo("Compiling rules, which is needed only once ...", err=True)))
