"""`mantlet engine`, which the npm package starts."""

import click

from mantlet.opencode.engine import main


@click.command(hidden=True)
def engine() -> None:
    """Answer OpenCode's plugin on standard input and output."""
    main()
