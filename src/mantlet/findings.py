"""One finding type for verdicts, inspections and scans. It feeds the terminal, JSON, SARIF and the record."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Decision = Literal["allow", "ask", "deny"]

STRICTNESS: dict[Decision, int] = {"allow": 0, "ask": 1, "deny": 2}


class Finding(NamedTuple):
    rule: str
    reason: str
    decision: Decision = "ask"
    """What the finding asks for. "allow" only informs, as "could not check" does."""
    safer: str = ""
    subject: str = ""
    """What matched: a command, path, host or package."""
    line: int = 0
    """The line within `subject`, when that is a scanned file."""
    binding: tuple[str, str] | None = None
    """The secret's id and the host that, bound together, would settle this finding."""

    def describe(self) -> dict[str, str]:
        """As JSON shows it."""
        return {name: getattr(self, name) for name in ("rule", "decision", "reason", "subject", "safer")}


def strictest(findings: Iterable[Finding]) -> Decision:
    decision: Decision = "allow"
    for finding in findings:
        if STRICTNESS[finding.decision] > STRICTNESS[decision]:
            decision = finding.decision
    return decision
