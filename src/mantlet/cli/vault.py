"""`mantlet vault`."""

import re
from pathlib import Path

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json
from mantlet.errors import MantletError
from mantlet.mask.placeholders import ID_LENGTH
from mantlet.printable import printable


@click.group()
def vault() -> None:
    """List and forget the values that this project's placeholders stand for."""


@vault.command("list")
@json_option
def list_values(as_json: bool) -> None:
    """List the placeholders, with their types and the hosts that they belong to. No value is shown."""
    rows = [
        {"placeholder": entry.token, "type": entry.kind.type, "rule": entry.kind.rule, "hosts": entry.kind.hosts}
        for entry in open_guard().vault.entries()
    ]
    if as_json:
        print_json(rows)
        return
    for row in rows:
        click.echo(printable(f"{row['placeholder']:48} {row['type']:18} {', '.join(row['hosts'])}".rstrip()))
    if not rows:
        click.echo("The vault holds nothing for this project.")


@vault.command()
@click.argument("placeholders", nargs=-1)
@click.option("--value", "by_value", is_flag=True, help="Ask for the value itself, without showing it.")
@click.option(
    "--project",
    type=click.Path(path_type=Path),
    is_flag=False,
    flag_value=".",
    help="Forget everything about this project, or the one that was at PATH.",
)
def forget(placeholders: tuple[str, ...], by_value: bool, project: Path | None) -> None:
    """Forget values. Their placeholders stop restoring, until a file or a text shows the value again."""
    if bool(placeholders or by_value) == bool(project):
        raise click.UsageError("Give placeholders or --value, or else --project.")
    guard = open_guard()
    if project:
        count = guard.vault.forget_project(guard.project_path if project == Path() else str(project.resolve()))
    else:
        ids = [_id_in(placeholder) for placeholder in placeholders]
        if by_value:
            ids.append(guard.vault.id_of(click.prompt("Value", hide_input=True)))
        count = guard.vault.forget(ids)
    guard.record("forget", {"session": "cli", "count": count})
    click.echo(f"Forgot {count} value{'' if count == 1 else 's'}.")


def _id_in(placeholder: str) -> str:
    found = re.search(rf"(?<![a-z0-9])([a-z0-9]{{{ID_LENGTH}}})\W*$", placeholder)
    if not found:
        raise MantletError("That is not a placeholder. `mantlet vault list` shows them.")
    return found[1]
