"""`mantlet audit`."""

import functools
import json
import re
from collections.abc import Callable
from datetime import UTC, datetime, timedelta
from pathlib import Path
from typing import Any, TextIO

import click

from mantlet.audit import reading
from mantlet.audit.export import write_csv, write_json_lines
from mantlet.audit.reading import Entry, Selection
from mantlet.audit.verify import verify
from mantlet.audit.wording import EVENTS, describe, local_time, outcome
from mantlet.cli.context import open_guard
from mantlet.cli.output import json_option, print_json, styled_decision
from mantlet.files import project_root, write_private
from mantlet.findings import STRICTNESS
from mantlet.printable import printable
lazy from mantlet.audit.report import render_report

_UNITS = {"s": "seconds", "m": "minutes", "h": "hours", "d": "days", "w": "weeks"}
_LINE_CHARS = 240
_SHOWN_PROBLEMS = 20


def _time(_context: click.Context, _option: click.Parameter, text: str | None) -> str:
    if text is None:
        return ""
    try:
        if ago := re.fullmatch(r"(\d+)([smhdw])", text.lower()):
            moment = datetime.now(UTC) - timedelta(**{_UNITS[ago[2]]: int(ago[1])})
        else:
            moment = datetime.fromisoformat(text).astimezone(UTC)
    except ValueError, OverflowError:
        raise click.BadParameter("Give an age such as 30m, 2h or 7d, or a time such as 2027-01-31T14:00.") from None
    return moment.isoformat(timespec="milliseconds").removesuffix("+00:00")


def _project(_context: click.Context, _option: click.Parameter, path: Path | None) -> str:
    return str(project_root(path)) if path else ""


_FILTERS = (
    click.option("--since", callback=_time, metavar="TIME", help="An age (30m, 2h, 7d), or a local date or time."),
    click.option("--until", callback=_time, metavar="TIME", help="The same, for the end."),
    click.option("--session", default="", metavar="ID", help="Only this session."),
    click.option("--verdict", "verdicts", multiple=True, type=click.Choice(list(STRICTNESS), case_sensitive=False)),
    click.option("--rule", default="", metavar="ID", help="A rule, a pack such as git, or a pattern with *."),
    click.option("--event", "events", multiple=True, type=click.Choice(EVENTS), metavar="EVENT", help=" ".join(EVENTS)),
    click.option(
        "--project",
        callback=_project,
        type=click.Path(path_type=Path),
        is_flag=False,
        flag_value=".",
        help="Only this project, or the one at PATH.",
    ),
)


def _with_selection(command: Callable[..., None]) -> Callable[..., None]:
    @functools.wraps(command)
    def run(**options: Any) -> None:
        command(Selection(**{name: options.pop(name) for name in Selection._fields}), **options)

    return functools.reduce(lambda decorated, option: option(decorated), reversed(_FILTERS), run)


@click.group()
def audit() -> None:
    """Read and check the record of what was masked, restored, allowed and stopped."""


@audit.command("list")
@_with_selection
@click.option("-n", "--limit", default=50, show_default=True, type=click.IntRange(0), help="How many; 0 for all.")
@click.option("-f", "--follow", is_flag=True, help="Keep printing new entries. With --json, one on each line.")
@json_option
def list_entries(selection: Selection, limit: int, follow: bool, as_json: bool) -> None:
    """Show the latest entries, oldest first."""
    log = open_guard().audit
    if follow:
        for entry in reading.follow(log, selection, limit or None):
            click.echo(json.dumps(entry) if as_json else _line(entry))
    found = reading.latest(log, selection, limit or None)
    if as_json:
        print_json(found)
    else:
        click.echo("\n".join(map(_line, found)) or "No entries.")
    if limit and len(found) == limit:
        click.echo(f"These are the latest {limit}. --limit 0 shows all.", err=True)


@audit.command("verify")
@json_option
def verify_record(as_json: bool) -> None:
    """Check every entry. Exits with 1, and says where, if the record was altered."""
    result = verify(open_guard().audit)
    if as_json:
        print_json(
            {
                "ok": not result.problems,
                "entries": result.entries,
                "files": result.files,
                "lastMac": result.last_mac or None,
                "unfinished": result.unfinished,
                "problems": [problem._asdict() for problem in result.problems],
            }
        )
    elif result.problems:
        click.secho("The record was altered.", fg="red", bold=True)
        for problem in result.problems[:_SHOWN_PROBLEMS]:
            place = f"{problem.file}, line {problem.line}" if problem.line else problem.file
            click.echo(printable(f"  {place}: {problem.message}", keep=""))
        if len(result.problems) > _SHOWN_PROBLEMS:
            click.echo(f"  And {len(result.problems) - _SHOWN_PROBLEMS:,} more, which --json lists.")
    else:
        click.secho(f"The record verifies. Entries: {result.entries:,}.", fg="green")
        if result.last_mac:
            click.echo(f"The last one's hash is {result.last_mac}.")
        if result.unfinished:
            click.echo("After it stands a line that its writer never finished. The next writer removes it.")
    click.get_current_context().exit(1 if result.problems else 0)


@audit.command()
@_with_selection
@click.option(
    "-o",
    "--output",
    default="mantlet-report.html",
    show_default=True,
    type=click.Path(dir_okay=False, allow_dash=True, path_type=Path),
)
@json_option
def report(selection: Selection, output: Path, as_json: bool) -> None:
    """Write one HTML page: what was masked, where secrets went, what was stopped, and which rules are noisy."""
    log = open_guard().audit
    verification = verify(log)
    page = render_report(reading.entries(log, selection), verification).encode()
    if output == Path("-"):
        click.echo(page)
        return
    write_private(output, page)
    if as_json:
        print_json({"path": str(output.absolute()), "ok": not verification.problems})
    else:
        click.echo(printable(f"Wrote {output.absolute()}"))


@audit.command()
@_with_selection
@click.option("--format", "form", type=click.Choice(["jsonl", "csv"], case_sensitive=False), help="Default: jsonl.")
@click.option("-o", "--output", default="-", type=click.File("w", "utf-8"), help="A name in .csv chooses CSV.")
@click.option("--json", "form", flag_value="jsonl", help="The same as --format jsonl.")
def export(selection: Selection, form: str | None, output: TextIO) -> None:
    """Write the entries as JSON lines or CSV."""
    as_csv = form == "csv" if form else str(output.name).lower().endswith(".csv")
    (write_csv if as_csv else write_json_lines)(reading.entries(open_guard().audit, selection), output)


def _line(entry: Entry) -> str:
    kind = outcome(entry)
    label = (styled_decision(kind) if kind in STRICTNESS else kind) + " " * (10 - len(kind))
    text = printable(describe(entry), keep="")
    text = text if len(text) <= _LINE_CHARS else f"{text[:_LINE_CHARS]}…"
    rules = printable(", ".join(dict.fromkeys(entry.get("rules", ()))), keep="")
    return f"{click.style(local_time(entry['time']), dim=True)}  {label} {text}" + (f"  [{rules}]" if rules else "")
