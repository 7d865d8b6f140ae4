"""`mantlet approve` and `mantlet approvals`."""

import json

import click

from mantlet.cli.context import open_guard, require_terminal
from mantlet.cli.output import json_option, print_json
from mantlet.core.approvals import Action
from mantlet.errors import MantletError
from mantlet.printable import printable


@click.command()
@click.argument("action_id", metavar="ID")
@click.option("--always", is_flag=True, help="Also save the narrowest exception or binding that covers the call.")
def approve(action_id: str, always: bool) -> None:
    """Show a call that is waiting, and let it run once when the agent tries it again."""
    require_terminal("approve")
    guard = open_guard()
    action = guard.approvals.pending(action_id)
    if action is None:
        raise MantletError("No call is waiting under that id. `mantlet approvals` lists those that are.")
    _show(action)
    if not click.confirm("Always allow this?" if always else "Allow this call once?"):
        guard.approvals.reject(action.id, by="terminal")
        click.echo("Not approved.")
        click.get_current_context().exit(1)
    guard.approvals.grant(action.id, by="terminal", always=always)
    when = "" if always else f" within {guard.settings.approval_minutes} minutes"
    click.echo(f"Approved. Have the agent repeat the call{when}.")


@click.group(invoke_without_command=True)
@json_option
@click.pass_context
def approvals(ctx: click.Context, as_json: bool) -> None:
    """List the calls that are waiting, and what you approved for "always"."""
    if ctx.invoked_subcommand is None:
        ctx.invoke(list_approvals, as_json=as_json)


@approvals.command("list")
@json_option
def list_approvals(as_json: bool) -> None:
    """List the calls that are waiting, and what you approved for "always"."""
    store = open_guard().approvals
    waiting = [{"id": item.id, "project": item.project, "description": item.summary} for item in store.all_pending()]
    saved = [item._asdict() for item in store.saved()]
    if as_json:
        print_json({"waiting": waiting, "saved": saved})
        return
    for title, rows in (("Waiting", waiting), ("Saved", saved)):
        click.secho(f"{title}:" if rows else f"{title}: nothing", bold=True)
        for row in rows:
            click.echo(printable(f"  {row['id']}  {row['description']}\n  {'':10}  in {row['project']}"))


@approvals.command()
@click.argument("saved_id", metavar="ID")
def revoke(saved_id: str) -> None:
    """Take back a saved approval."""
    if not open_guard().approvals.revoke(saved_id):
        raise MantletError("No saved approval has that id. `mantlet approvals` lists them.")
    click.echo("Revoked.")


def _show(action: Action) -> None:
    click.secho(printable(f"{action.tool}, in {action.cwd}"), bold=True)
    for name, value in action.call.items():
        text = value if isinstance(value, str) else json.dumps(value, ensure_ascii=False)
        click.echo(printable(f"  {name}: {text}").replace("\n", "\n    "))
    for finding in action.findings:
        click.echo(f"{click.style(printable(finding.rule), fg='yellow')}: {printable(finding.reason)}")
        if finding.safer:
            click.echo(f"  Safer: {printable(finding.safer)}")
