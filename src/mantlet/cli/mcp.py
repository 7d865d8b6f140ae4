"""`mantlet mcp`."""

import click

from mantlet.cli.context import open_guard


@click.command()
def mcp() -> None:
    """Run the MCP server for the current project, on standard input and output."""
    from mantlet.mcp.server import build_server

    build_server(open_guard("mcp")).run()
