"""`mantlet scan`."""

import sys
import time
from collections import Counter
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import click

from mantlet.cli.context import open_guard, require_terminal
from mantlet.cli.output import json_option, print_json
from mantlet.findings import Finding
from mantlet.printable import printable
from mantlet.threats import scan as scanning
from mantlet.threats.scan import ScanReport, Target
lazy from mantlet.threats.scan.sarif import to_sarif

_QUIET_SECONDS = 1.0
_NOUNS = {
    "plugin": ("plugin", "plugins"),
    "dependency": ("dependency", "dependencies"),
    "skill": ("skill", "skills"),
    "mcp": ("MCP server", "MCP servers"),
    "path": ("path", "paths"),
}


@click.command()
@click.argument("paths", nargs=-1, type=click.Path(exists=True, resolve_path=True, path_type=Path))
@json_option
@click.option("--sarif", is_flag=True, help="Print SARIF 2.1.0.")
@click.option("--accept", is_flag=True, help="Show the findings, and offer to accept this exact content.")
def scan(paths: tuple[Path, ...], as_json: bool, sarif: bool, accept: bool) -> None:
    """Scan the installed plugins, skills and MCP settings, or the PATHS given. Nothing is loaded or run.

    Exits with 1 if there are findings.
    """
    if as_json + sarif + accept > 1:
        raise click.UsageError("Give only one of --json, --sarif and --accept.")
    if accept:
        require_terminal("scan --accept")
    guard = open_guard()
    report = scanning.scan(guard.project, guard.home, guard.settings, paths, thorough=True, progress=_with_progress)
    guard.record_scan("cli", report)
    if sarif:
        print_json(to_sarif(report, guard.project))
    elif as_json:
        print_json(_as_json(report))
    else:
        _print_text(report)
    if accept and report.findings and click.confirm("Accept these, until their content changes?"):
        scanning.accept(guard.home, report)
    elif report.findings:
        raise SystemExit(1)


def _with_progress(targets: Sequence[Target]) -> Iterator[Target]:
    """One line that is rewritten on a terminal, and a line now and then in a log."""
    is_terminal = sys.stderr.isatty()
    due = time.monotonic() + _QUIET_SECONDS
    for number, target in enumerate(targets, 1):
        if time.monotonic() >= due:
            line = f"Scanning {number} of {len(targets)}: {printable(target.name, keep='')[:50]}"
            click.echo(f"{line:79}\r" if is_terminal else line, err=True, nl=not is_terminal)
            due = time.monotonic() + (0.1 if is_terminal else 5)
        yield target
    if is_terminal:
        click.echo(" " * 79 + "\r", err=True, nl=False)


def _as_json(report: ScanReport) -> dict[str, Any]:
    return {
        "scanned": [{"kind": each.kind, "name": each.name, "path": str(each.path)} for each in report.scanned],
        "findings": [
            {"rule": each.rule, "reason": each.reason, "path": each.subject, "line": each.line or None}
            for each in report.findings
        ],
        "unchecked": [{"subject": each.subject, "reason": each.reason} for each in report.unchecked],
    }


def _print_text(report: ScanReport) -> None:
    for finding in report.findings:
        click.echo(f"{click.style(_place(finding), bold=True)}  {click.style(finding.rule, fg='red')}")
        click.echo(f"  {printable(finding.reason, keep='')}")
    for finding in report.unchecked:
        click.echo(f"{click.style(_place(finding), bold=True)}\n  {printable(finding.reason, keep='')}")
    counts: Counter[str] = Counter(
        kind for kind, _ in {(each.kind, each.name if each.kind == "mcp" else each) for each in report.scanned}
    )
    scanned = ", ".join(f"{counts[kind]} {nouns[counts[kind] > 1]}" for kind, nouns in _NOUNS.items() if counts[kind])
    count = len(report.findings)
    outcome = f"{count or 'no'} finding{'' if count == 1 else 's'}"
    if report.unchecked:
        outcome += f"; could not check {len(report.unchecked)}"
    click.echo(f"Scanned {scanned or 'nothing'}: {outcome}.")


def _place(finding: Finding) -> str:
    path = Path(finding.subject)
    shown = path.relative_to(Path.cwd()) if path.is_relative_to(Path.cwd()) else finding.subject
    return printable(f"{shown}:{finding.line}" if finding.line else str(shown), keep="")
