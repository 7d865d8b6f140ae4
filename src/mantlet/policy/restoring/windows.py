"""Values in PowerShell and cmd commands."""

from mantlet.policy.restoring.holes import Holes


def escape_powershell(source: str, holes: Holes) -> None:
    holes.require_plain(source, "into PowerShell")


def escape_cmd(source: str, holes: Holes) -> None:
    holes.require_plain(source, "into a cmd command")
