"""How commands print. Colour comes from `click.style`, which pipes and NO_COLOR switch off."""

import json

import click

from mantlet.findings import Decision

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")

_COLOURS: dict[Decision, str] = {"allow": "green", "ask": "yellow", "deny": "red"}


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def printable(text: str, keep: str = "\n\t") -> str:
    """Text from calls and files, with control characters spelled out so that it cannot steer the terminal."""
    if text.isprintable():
        return text
    return "".join(char if char.isprintable() or char in keep else ascii(char)[1:-1] for char in text)


def styled_decision(decision: Decision) -> str:
    return click.style(decision, fg=_COLOURS[decision], bold=True)
