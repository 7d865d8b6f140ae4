"""What is scanned, and what a scan says about it."""

from pathlib import Path
from typing import Literal, NamedTuple

from mantlet.findings import Finding

Kind = Literal["plugin", "dependency", "skill", "mcp", "path"]


class Target(NamedTuple):
    kind: Kind
    name: str
    path: Path
    """A file or a folder. For a command, the settings file that holds it."""
    command: str = ""
    """An MCP server's command line or address, which is scanned in place of the path."""
    line: int = 0


class Mark(NamedTuple):
    """A finding apart from where its target lies, so that it can be cached by content."""

    rule: str
    reason: str
    file: str
    line: int


class ScanReport(NamedTuple):
    scanned: tuple[Target, ...]
    findings: tuple[Finding, ...]
    unchecked: tuple[Finding, ...]
    acceptances: tuple[tuple[str, str], ...] = ()
    """What `accept` writes down: it holds for the content that this report saw, and no other."""


def unchecked(subject: object, why: str) -> Finding:
    return Finding("scan.unchecked", f"Could not check: {why.rstrip('.')}.", "allow", subject=str(subject))
