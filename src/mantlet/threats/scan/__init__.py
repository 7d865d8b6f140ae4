"""The scan of plugins, skills and MCP servers. It reads them, and never loads or runs one."""

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path

from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.settings import Settings
from mantlet.threats.disabled import is_disabled
from mantlet.threats.scan import rules
from mantlet.threats.scan.installed import installed
from mantlet.threats.scan.model import ScanReport, Target, unchecked
from mantlet.threats.scan.rules import ScanRule
from mantlet.threats.scan.scanner import Scanner, versions_seen
from mantlet.threats.scan.targets import at_path, dependencies
lazy from mantlet.threats.feeds import Feeds

__all__ = ["ScanReport", "ScanRule", "Target", "accept", "list_rules", "scan"]


def scan(
    project: Path,
    home: Home,
    settings: Settings,
    paths: Sequence[Path] = (),
    *,
    thorough: bool = False,
    progress: Callable[[Sequence[Target]], Iterable[Target]] = iter,
) -> ScanReport:
    """Scan the paths, or else what OpenCode would load in the project. `Scanner` explains `thorough`."""
    targets, findings = _find(project, paths)
    feeds = None
    if settings.url_feeds:
        feeds = Feeds(settings.url_feeds, home, project)
        findings += [unchecked(f"the feed {name}", problem) for name, problem in feeds.prepare().items()]
    scanner = Scanner(home, feeds, thorough)
    for target in progress(targets):
        findings += scanner.findings(target)
    scanner.save()
    findings = [finding for finding in dict.fromkeys(findings) if not is_disabled(finding.rule, settings)]
    return ScanReport(
        tuple(targets),
        tuple(finding for finding in findings if finding.decision != "allow"),
        tuple(finding for finding in findings if finding.decision == "allow"),
        tuple(scanner.acceptances),
    )


def accept(home: Home, report: ScanReport) -> None:
    """Have later scans pass over the report's findings, for as long as the content stays the same."""
    memory = versions_seen(home)
    for key, value in report.acceptances:
        memory.put(key, value)
    memory.save()


def list_rules() -> list[ScanRule]:
    return list(rules.load().rules.values())


def _find(project: Path, paths: Sequence[Path]) -> tuple[list[Target], list[Finding]]:
    found: list[Target | Finding] = []
    for place, source in [(path, at_path(path)) for path in paths] or [(project, installed(project))]:
        try:
            found.extend(source)
        except OSError as error:
            found.append(unchecked(error.filename or place, str(error.strerror)))
    targets = [each for each in found if isinstance(each, Target)]
    packages = [target.path for target in targets if target.kind in ("plugin", "mcp") and target.path.is_dir()]
    targets += dependencies(packages)
    distinct: dict[tuple[Path, int, str], Target] = {}
    for target in targets:
        distinct.setdefault((target.path, target.line, target.command), target)
    return list(distinct.values()), [each for each in found if isinstance(each, Finding)]
