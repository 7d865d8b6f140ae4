"""A scan's report as SARIF 2.1.0, for code scanning services."""

import hashlib
from pathlib import Path
from typing import Any
from urllib.parse import quote

from mantlet.findings import Finding
from mantlet.threats.scan import rules
from mantlet.threats.scan.model import ScanReport
from mantlet.version import __version__

_INJECTION_SEVERITY = 7.0
_ERROR_SEVERITY = 7.0


def to_sarif(report: ScanReport, project: Path) -> dict[str, Any]:
    described = {finding.rule: _rule(finding) for finding in report.findings}
    notifications = [
        {"level": "warning", "message": {"text": f"{finding.subject}: {finding.reason}"}}
        for finding in report.unchecked
    ]
    run = {
        "tool": {"driver": {"name": "Mantlet", "version": __version__, "rules": list(described.values())}},
        "originalUriBaseIds": {"PROJECT": {"uri": project.as_uri().rstrip("/") + "/"}},
        "invocations": [{"executionSuccessful": True, "toolExecutionNotifications": notifications}],
        "results": [_result(finding, described[finding.rule], project) for finding in report.findings],
    }
    return {"$schema": "https://json.schemastore.org/sarif-2.1.0.json", "version": "2.1.0", "runs": [run]}


def _rule(finding: Finding) -> dict[str, Any]:
    rule = rules.load().rules.get(finding.rule) or rules.ScanRule(finding.rule, finding.reason, _INJECTION_SEVERITY)
    return {
        "id": rule.id,
        "shortDescription": {"text": rule.reason},
        "defaultConfiguration": {"level": "error" if rule.severity >= _ERROR_SEVERITY else "warning"},
        "properties": {"tags": ["security"], "security-severity": str(rule.severity)},
    }


def _result(finding: Finding, rule: dict[str, Any], project: Path) -> dict[str, Any]:
    path = Path(finding.subject)
    artifact = {"uri": path.as_uri()}
    if path.is_relative_to(project):
        artifact = {"uri": quote(path.relative_to(project).as_posix(), errors="replace"), "uriBaseId": "PROJECT"}
    # Without the line, so that a finding stays the same one when code above it moves.
    fingerprint = hashlib.sha256(ascii((finding.rule, finding.reason, artifact["uri"])).encode()).hexdigest()[:32]
    return {
        "ruleId": finding.rule,
        "level": rule["defaultConfiguration"]["level"],
        "message": {"text": finding.reason},
        "locations": [{"physicalLocation": {"artifactLocation": artifact, "region": {"startLine": finding.line or 1}}}],
        "partialFingerprints": {"mantlet/v1": fingerprint},
    }
