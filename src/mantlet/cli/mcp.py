"""`mantlet mcp`."""

import click

from mantlet.cli.context import open_guard
lazy from mantlet.mcp.server import build_server


@click.command()
def mcp() -> None:
    """Run the MCP server for the current project, on standard input and output."""
    build_server(open_guard("mcp")).run()
