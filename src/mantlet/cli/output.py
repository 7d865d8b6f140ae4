"""How commands print. Colour comes from `click.style`, which pipes and NO_COLOR switch off."""

import json

import click

from mantlet.findings import Decision

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_COLOURS: dict[Decision, str] = {"allow": "green", "ask": "yellow", "deny": "red"}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def styled_decision(decision: Decision) -> str:
    return click.style(decision, fg=_COLOURS[decision], bold=True)
