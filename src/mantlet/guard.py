"""The entry to Mantlet: one project's guard, which keeps itself current as files change."""

import threading
from collections import Counter
from collections.abc import Mapping
from contextlib import ExitStack, suppress
from os import PathLike
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

from mantlet.audit import AuditLog
from mantlet.core import model_texts
from mantlet.core.approvals import Approvals
from mantlet.core.configuration import Options, load_configuration, settings_files
from mantlet.core.engine import KEY_RULE, Engine
from mantlet.core.trust import Trust
from mantlet.detect.span import Kind, KnownValue, Span
from mantlet.errors import MantletError, StateError
from mantlet.findings import Finding
from mantlet.home import Home
from mantlet.limits import within_limit
from mantlet.mask.vault import Vault
from mantlet.session import Session
from mantlet.settings import Settings
from mantlet.state.key import Key
from mantlet.state.store import Store
from mantlet.version import __version__
from mantlet.watch import Watch
lazy from mantlet.threats.scan import scan

if TYPE_CHECKING:
    from mantlet.policy import Policy
    from mantlet.threats.scan import ScanReport

_OPEN_SESSIONS = 1000


class Guard:
    """Raises MantletError, which says why, whenever it cannot do its job."""

    def __init__(
        self,
        project: str | PathLike[str] = ".",
        options: Options = None,
        *,
        repository_options: Options = None,
        interface: str = "python",
    ) -> None:
        """`options` are settings of the user's. `repository_options` only tighten until they are trusted."""
        self.project = Path(project).expanduser().resolve()
        if not self.project.is_dir():
            raise MantletError(f"The project {self.project} is not a folder.")
        self.project_path = str(self.project)
        self.interface = interface
        self.home = Home.locate()
        self._options = options, repository_options
        self._lock = threading.RLock()
        self._sessions: dict[tuple[str, str | None], Session] = {}
        self._key = Key.load(self.home)
        self._store = Store(self.home, self._key)
        self._of_engine = ExitStack()
        self._is_current = False
        try:
            self.trust = Trust(self._store, self.project)
            self.approvals = Approvals(self._store, self.record)
            self.vault = Vault(self._store, self._key, self.project_path)
            self._build_engine()
        except BaseException:
            self.close()
            raise

    @property
    def settings(self) -> Settings:
        return self._engine.settings

    @property
    def policy(self) -> Policy:
        return self._engine.policy

    @property
    def notices(self) -> tuple[str, ...]:
        """What the user should know about their settings."""
        return self._engine.configuration.notices

    @property
    def guidance(self) -> str:
        return model_texts.guidance(self.settings)

    @property
    def note(self) -> str:
        """Tells the model how to use placeholders. It travels with the first message that holds one."""
        return model_texts.placeholder_note(self.settings)

    def session(self, session_id: str, *, scope: str | None = None, parent: str | None = None) -> Session:
        """A conversation. With a `scope`, it restores only what was masked under the same scope."""
        with self._lock:
            session = self._sessions.pop((session_id, scope), None)
            conversation = self.session(parent, scope=scope).conversation if parent else session_id
            if session is None:
                session = Session(self, session_id, scope, conversation)
                self.record("session", {"session": session_id})
            elif parent and session.conversation != conversation:
                session = Session(self, session_id, scope, conversation)
            self._sessions[session_id, scope] = session
            if len(self._sessions) > _OPEN_SESSIONS:
                del self._sessions[next(iter(self._sessions))]
            return session

    def detect(self, text: str) -> list[Span]:
        """Where the text holds secrets and personal data. Nothing is remembered."""
        return self.engine().detector.scan(within_limit(text))

    def inspect(self, text: str) -> list[Finding]:
        """The injected instructions in a text; none for ordinary text."""
        return self.engine().inspect(text)

    def describe_text(self, text: str) -> dict[str, Any]:
        """What a text holds, without quoting it."""
        return {
            "injection": [{"rule": finding.rule, "reason": finding.reason} for finding in self.inspect(text)],
            "sensitive": dict(Counter(span.type for span in self.detect(text))),
        }

    def status(self) -> dict[str, Any]:
        engine = self.engine()
        loaded = {entry.id for table in engine.sources.files.values() for entry in table.values()}
        return {
            "version": __version__,
            "enabled": engine.settings.enabled,
            "mode": engine.settings.mode,
            "sensitivity": engine.settings.sensitivity,
            "project": self.project_path,
            "policySources": list(engine.policy.sources),
            "rules": engine.rule_counts(),
            "envFiles": [str(path) for path, table in engine.sources.files.items() if table],
            "knownValues": {"envFiles": len(loaded), "environment": len(engine.sources.environment)},
            "audit": self.audit.health(),
            "notices": list(self.notices),
        }

    def scan(self, session_id: str) -> ScanReport:
        """Scan the installed plugins, skills and MCP commands, and record the result."""
        report = scan(self.project, self.home, self.settings)
        self.record_scan(session_id, report)
        return report

    def record_scan(self, session_id: str, report: ScanReport) -> None:
        self.session(session_id).record(
            "scan",
            rules=[finding.rule for finding in report.findings],
            subjects=[finding.subject for finding in report.findings],
            unchecked=[finding.subject for finding in report.unchecked],
        )

    def secret(self, purpose: str) -> bytes:
        """A lasting key for one purpose, derived from the user's."""
        return self._key.derive(f"secret for {purpose}")

    @property
    def epoch(self) -> int:
        """Changes only when earlier text may now be masked otherwise."""
        return self.vault.epoch

    def refresh(self) -> int:
        """Take up changes, and return the epoch."""
        return self.engine().vault.epoch

    def engine(self) -> Engine:
        """The engine for the settings, `.env` files and vault as they are now."""
        with self._lock:
            # Until an update has gone through, every call starts afresh, and so fails again for the same cause.
            was_current, self._is_current = self._is_current, False
            changed = self._watch.changed()
            if self.vault.sync():
                self._engine.ledger.invalidate()
                was_current = was_current and not self.trust.has_changed()
            if not was_current or self._engine.known is not self.vault.known or changed & self._settings_paths:
                self._build_engine()
            elif changed:
                self._engine.sources.update(changed)
            self._is_current = True
            return self._engine

    def record(self, event: str, fields: Mapping[str, Any]) -> None:
        """The one path into the audit record. The fields must be masked already."""
        if not self.settings.enabled:
            return
        try:
            self.audit.append(event, {"project": self.project_path, "interface": self.interface, **fields})
        except StateError:
            if self.settings.strict:
                raise

    def record_error(self, session_id: str, error: MantletError) -> None:
        with suppress(StateError):  # The record may be the very thing that failed.
            self.record("error", {"session": session_id, "message": str(error)})

    def close(self) -> None:
        self._of_engine.close()
        self._store.database.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _build_engine(self) -> None:
        with ExitStack() as resources:
            watch = Watch()
            resources.callback(watch.close)
            files = settings_files(self.home, self.project)
            for path in files:
                watch.add_file(path)
            self.trust.asked.clear()
            configuration = load_configuration(self.home, self.project, *self._options, self.trust.covers)
            settings = configuration.settings
            paths = {*files, *configuration.imported.watched, *map(Path, settings.rule_files)}
            for path in paths.difference(files):
                watch.add_file(path)

            self.vault.apply_retention(settings.vault_retention_days)
            engine = Engine(configuration, self.home, self.project, self.vault, self.approvals, watch)
            engine.sources.load(settings, self.project, files)
            engine.sources.learn([KnownValue(self._key.text, Kind("PRIVATE_KEY", KEY_RULE, "MANTLET_KEY"))])
            audit_path = Path(settings.audit_path) if settings.audit_path else self.home.audit
            audit = AuditLog(audit_path, self.home.heads, self._key.derive("audit"), settings.audit_retention_days)
            resources.callback(audit.close)

            self._of_engine.close()
            self._of_engine = resources.pop_all()
        self.approvals.minutes = settings.approval_minutes
        self.audit = audit
        self._engine, self._watch, self._settings_paths = engine, watch, paths
        self._is_current = True
        self.vault.epoch += 1
