"""`mantlet print-config`."""

import json
from typing import Any

import click

from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json
from mantlet.json_walk import map_strings
from mantlet.peers.rehydra import OPTIONS
from mantlet.printable import printable
from mantlet.settings.fields import FIELDS, to_json
from mantlet.settings.schema import json_schema


@click.command("print-config")
@json_option
@click.option("--schema", is_flag=True, help="Print the JSON Schema of mantlet.jsonc, for editors.")
def print_config(as_json: bool, schema: bool) -> None:
    """Show the settings in force here and where each came from, without secret values."""
    if schema:
        print_json(json_schema(OPTIONS))
        return
    guard = open_guard()
    session, origins = guard.session("cli"), guard.engine().configuration.origins
    rows: dict[str, dict[str, Any]] = {}
    for key, field in FIELDS.items():
        value = to_json(getattr(guard.settings, field.name))
        shown = ["(hidden)"] * len(value) if field.about.secret else map_strings(value, session.mask)
        rows[key] = {"value": shown, "from": ", ".join(origins.get(key, ["default"]))}
    if as_json:
        print_json(rows)
        return
    width = max(map(len, rows))
    for key, row in rows.items():
        origin = click.style(printable(row["from"]), dim=row["from"] == "default", bold=row["from"] != "default")
        click.echo(f"{key:{width}}  {printable(json.dumps(row['value'], ensure_ascii=False)):24}  {origin}")
