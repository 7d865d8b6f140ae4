"""`mantlet trust`."""

import click

from mantlet.cli.context import open_guard, require_terminal
from mantlet.printable import printable


@click.command()
@click.option("--revoke", is_flag=True, help="Withdraw all trust from this project.")
def trust(revoke: bool) -> None:
    """Let this repository's settings and policy files loosen yours.

    Until then they can only tighten. Trust is bound to what you are shown, and lapses when that changes.
    """
    guard = open_guard(quiet=True)
    if revoke:
        guard.trust.revoke()
        click.echo(f"Nothing in {printable(guard.project_path)} is trusted now.")
        return
    waiting = guard.trust.waiting()
    if not waiting:
        click.echo("Nothing here is waiting for your trust.")
        return
    require_terminal("trust")
    refused = False
    for source, content in waiting.items():
        click.secho(printable(source), bold=True)
        click.echo(printable(content.replace("\r\n", "\n")))
        if click.confirm("Let this loosen your settings?"):
            guard.record("trust", {"session": "cli", "source": source})
            guard.trust.grant(source, content)
            click.echo("Trusted.")
        else:
            refused = True
    click.get_current_context().exit(1 if refused else 0)
