"""The answer to a tool call, and how it is put to a person and to the model."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any, NamedTuple

from mantlet.findings import Decision, Finding

if TYPE_CHECKING:
    from mantlet.policy.effects import Effects

_SHOWN_FINDINGS = 3
_SUBJECT_LENGTH = 120


class Verdict(NamedTuple):
    decision: Decision
    args: dict[str, Any] | None
    """The arguments to run with, restored. None unless the call is allowed."""
    findings: tuple[Finding, ...] = ()
    """They hold placeholders, never values."""
    effects: Effects | None = None
    """Of the restored call, so mask them before showing them."""
    exception: str = ""
    """The exception or approval that allowed the call."""
    action_id: str = ""
    """On ask: what a person approves."""
    restored: Mapping[str, int] = frozendict()
    """How many values of each type were restored."""

    @property
    def summary(self) -> str:
        return summarise(self._deciding())

    @property
    def message(self) -> str:
        """What the model is told about a call that did not run."""
        if self.decision == "allow":
            return ""
        findings = self._deciding()[:_SHOWN_FINDINGS]
        lines = [f"- {_explained(finding)} [{finding.rule}]" for finding in findings]
        lines += [f"Safer: {safer}" for safer in dict.fromkeys(finding.safer for finding in findings) if safer]
        if self.decision == "deny":
            advice = "Do not try to reach the same effect another way. If it is really needed, tell the user."
            fixable = all(finding.rule.startswith("placeholder.") for finding in findings)
            return "\n".join(["Mantlet refused this call, and it did not run.", *lines, *([] if fixable else [advice])])
        advice = (
            f"Action id: {self.action_id}. Do not work around this. If the call is needed, ask the user to run "
            f"`mantlet approve {self.action_id}` in a terminal, then repeat exactly the same call."
        )
        return "\n".join(["Mantlet held this call, which needs a person's approval. It did not run.", *lines, advice])

    def _deciding(self) -> list[Finding]:
        return [finding for finding in self.findings if finding.decision == self.decision]

    def __repr__(self) -> str:
        return f"Verdict({self.decision}, rules={[finding.rule for finding in self.findings]})"


def summarise(findings: Sequence[Finding]) -> str:
    """One line for a dialog."""
    reasons = list(dict.fromkeys(map(_explained, findings)))
    more = [f"And {len(reasons) - _SHOWN_FINDINGS} more."] if len(reasons) > _SHOWN_FINDINGS else []
    return " ".join(reasons[:_SHOWN_FINDINGS] + more)


def _explained(finding: Finding) -> str:
    subject = " ".join(finding.subject.split())
    if len(subject) > _SUBJECT_LENGTH:
        # At a space, so that no placeholder is cut in two.
        subject = subject[:_SUBJECT_LENGTH].rpartition(" ")[0] + " …"
    text = finding.reason if subject in finding.reason else f"{finding.reason} ({subject.strip()})"
    return "".join(char if char.isprintable() else " " for char in text)
