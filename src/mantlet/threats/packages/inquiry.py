"""Looks packages up side by side under one deadline, and turns the answers into findings."""

import os
import sqlite3
import threading
import time
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from mantlet.files import stamp
from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.settings import Settings
from mantlet.threats.packages.client import Answers, Client
from mantlet.threats.packages.defaults import npm_defaults, python_defaults
from mantlet.threats.packages.model import Ecosystem, Install, Package, Registry
from mantlet.threats.packages.npm_settings import npm_registries
from mantlet.threats.packages.osv import OsvApi, OsvExport
from mantlet.threats.packages.python_settings import python_registries
from mantlet.threats.packages.registries import Release, look_up
from mantlet.threats.packages.versions import exact_version
from mantlet.threats.web import UncheckedError, is_web_address

LOOKUP_SECONDS = 1.4
_PARALLEL_LOOKUPS = 12
_DAY_SECONDS = 86_400
_NEW_DAYS = 7
_NAMES_SHOWN = 5


class _Outcome:
    """Filled in by a worker as it goes, so that an early answer counts even if a later one never comes."""

    def __init__(self, install: Install, work: Callable[[_Outcome, Client], None]) -> None:
        self.install = install
        self.work = work
        self.findings: list[Finding] = []
        self.problem = ""
        self.done = False

    @contextmanager
    def noting_problems(self) -> Iterator[None]:
        try:
            yield
        except UncheckedError as error:
            self.problem = str(error)
        except OSError, ValueError, TypeError, sqlite3.Error:
            self.problem = "a setting or an answer cannot be read"


class Inquiry:
    def __init__(self, settings: Settings, home: Home, project: Path) -> None:
        self._project = project
        self._answers = Answers(home.cache / "packages.v1")
        self._osv: OsvApi | OsvExport | None = None
        if settings.osv:
            self._osv = OsvApi(settings.osv) if is_web_address(settings.osv) else OsvExport(Path(settings.osv), home)

    def findings(self, installs: Sequence[Install]) -> list[Finding]:
        client = Client(self._answers, LOOKUP_SECONDS)
        # OSV needs no registry for an exact version, and then neither can hold the other up.
        pinned = [install for install in installs if self._osv and exact_version(install.package)]
        outcomes = [_Outcome(install, self._check_pinned) for install in pinned]
        outcomes += [_Outcome(install, self._check) for install in installs]
        queue = deque(outcomes)
        # Daemon threads, because nothing can interrupt a name lookup that hangs.
        workers = [
            threading.Thread(target=self._work, args=(queue, client), daemon=True) for _ in outcomes[:_PARALLEL_LOOKUPS]
        ]
        for worker in workers:
            worker.start()
        for worker in workers:
            worker.join(max(0, client.deadline - time.monotonic()))
        queue.clear()
        client.finish()
        findings = [finding for outcome in outcomes for finding in outcome.findings]
        return list(dict.fromkeys(findings)) + _unchecked(outcomes)

    def _work(self, queue: deque[_Outcome], client: Client) -> None:
        with suppress(IndexError):
            while outcome := queue.popleft():
                outcome.work(outcome, client)
                outcome.done = True

    def _check_pinned(self, outcome: _Outcome, client: Client) -> None:
        self._ask_osv(outcome, exact_version(outcome.install.package), client)

    def _check(self, outcome: _Outcome, client: Client) -> None:
        package = outcome.install.package
        release = Release(exists=False)
        with outcome.noting_problems():
            if outcome.install.own_source:
                raise UncheckedError("the call names its own source, which is not contacted")
            registries = self._registries(outcome.install, client)
            if not registries:
                return
            release = look_up(package, registries, client)
            outcome.findings += _doubts(package, release)
        if not exact_version(package):
            self._ask_osv(outcome, release.version, client)

    def _ask_osv(self, outcome: _Outcome, version: str, client: Client) -> None:
        package = outcome.install.package
        with outcome.noting_problems():
            if self._osv and (report := self._osv.report(package, version, client)):
                reason = f"OSV lists {f'{package.name} {version}'.strip()} as malicious ({report:.40})."
                safer = "Use a version that is not affected, or another package."
                outcome.findings.append(Finding("package.malicious", reason, "deny", safer, package.name))

    def _registries(self, install: Install, client: Client) -> list[Registry]:
        ecosystem = install.package.ecosystem
        find = npm_registries if ecosystem == "npm" else python_registries
        return find(install, lambda: client.once(ecosystem, lambda: self._defaults(ecosystem)))

    def _defaults(self, ecosystem: Ecosystem) -> dict[str, str]:
        key = ("defaults", ecosystem, os.get_exec_path(), stamp(Path.home() / ".npmrc"))
        defaults: dict[str, str] | None = self._answers.get(*key)
        if defaults is None:
            defaults = npm_defaults(self._project) if ecosystem == "npm" else python_defaults(self._project)
            if not any("@" in url for url in defaults.values()):  # A login is never written down.
                self._answers.put(*key, value=defaults, seconds=_DAY_SECONDS if defaults else 60)
        return defaults


def _doubts(package: Package, release: Release) -> list[Finding]:
    name = package.name
    if not release.exists:
        reason = f"Your registry has no package named {name}, and anyone could publish one under that name."
        return [Finding("package.missing", reason, "ask", "Check the name in the project's own documentation.", name)]
    if release.first_published is None:
        raise UncheckedError("the registry does not say when it was first published")
    days = int((time.time() - release.first_published) // _DAY_SECONDS)
    if days >= _NEW_DAYS:
        return []
    age = {0: "less than a day", 1: "a day"}.get(days, f"{days} days")
    reason = f"The package {name} was first published {age} ago."
    return [Finding("package.new", reason, "ask", "Check that this is the package you mean.", name)]


def _unchecked(outcomes: Sequence[_Outcome]) -> list[Finding]:
    names_by_problem: dict[str, list[str]] = {}
    for outcome in outcomes:
        if problem := outcome.problem or ("" if outcome.done else "no answer came in time"):
            names_by_problem.setdefault(problem, []).append(outcome.install.package.name)
    findings = []
    for problem, repeated in names_by_problem.items():
        names = list(dict.fromkeys(repeated))
        shown = ", ".join(names[:_NAMES_SHOWN])
        if len(names) > _NAMES_SHOWN:
            shown += f" and {len(names) - _NAMES_SHOWN} more"
        findings.append(Finding("package.unchecked", f"Could not check {shown}: {problem}.", "allow", subject=shown))
    return findings
