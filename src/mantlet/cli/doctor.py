"""`mantlet doctor`."""

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json
from mantlet.opencode.doctor import Check, examine
from mantlet.opencode.trial import OpenCode
from mantlet.printable import printable

_COLOURS = {"ok": "green", "note": "yellow", "failed": "red"}


@click.command()
@click.option("--opencode", "program", metavar="PROGRAM", help="The OpenCode to try; by default the one on PATH.")
@json_option
def doctor(program: str | None, as_json: bool) -> None:
    """Send a made-up key through your OpenCode to a fake provider on this machine. Exits 0 only if protection holds."""
    guard, opencode = open_guard(), OpenCode.find(program)
    checks = []
    for check in examine(guard, opencode):
        checks.append(check)
        if not as_json:
            _show(check)
    holds = all(check.status != "failed" for check in checks)
    if as_json:
        print_json({"ok": holds, "checks": [check._asdict() for check in checks]})
    elif not holds:
        click.secho("\nMantlet is not protecting you here.", fg="red", bold=True)
    elif opencode:
        click.secho("\nProtection holds.", bold=True)
    else:
        click.secho("\nThe engine works. The notes above say what is still to install.", bold=True)
    click.get_current_context().exit(0 if holds else 1)


def _show(check: Check) -> None:
    status = click.style(f"{check.status:6}", fg=_COLOURS[check.status], bold=True)
    click.echo(f"{status}  {check.name:13}  " + printable(check.detail).replace("\n", "\n" + " " * 23))
