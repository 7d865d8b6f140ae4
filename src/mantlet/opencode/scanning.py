"""The scan of plugins: once a session, in the background, and told once."""

import threading
import time
from collections.abc import Mapping
from typing import TYPE_CHECKING

from mantlet.errors import MantletError
from mantlet.guard import Guard
from mantlet.opencode.exchange import Exchange

if TYPE_CHECKING:
    from mantlet.threats.scan import ScanReport

_FIRST_TURN_WAIT = 0.2
"""Seconds. A cached scan ends well within this, so its findings reach the model with the first prompt."""
_FINDINGS_TOLD = 5


class _Scan(threading.Thread):
    def __init__(self, guard: Guard, session_id: str) -> None:
        super().__init__(daemon=True)
        self._guard = guard
        self._session_id = session_id
        self.report: ScanReport | None = None
        self.failure = "an internal error"

    def run(self) -> None:
        try:
            self.report = self._guard.scan(self._session_id)
        except (MantletError, OSError) as error:
            self.failure = str(error)


class PluginScans:
    def __init__(self) -> None:
        self._untold: dict[str, _Scan] = {}
        self._told: dict[str, dict[str, str]] = {}

    def notes(self, exchange: Exchange, open_id: str) -> Mapping[str, str]:
        """What the model is told in this session, by the id of the message that carries it.

        A new finding goes with `open_id`, a message that was not sent yet, and stays there for good: the vault keeps
        its place, so that history is the same after a restart.
        """
        guard, session_id = exchange.guard, exchange.top_session
        if session_id not in self._told:
            self._told[session_id] = guard.vault.shelf("scan notes").get(session_id) or {}
            if guard.settings.enabled and guard.settings.scan_plugins:
                scan = self._untold[session_id] = _Scan(guard, session_id)
                scan.start()
                scan.join(_FIRST_TURN_WAIT)
        told = self._told[session_id]
        if open_id and open_id not in told and session_id in self._untold and not self._untold[session_id].is_alive():
            note = _describe(exchange, self._untold.pop(session_id))
            if note and note not in told.values():
                told[open_id] = note
                guard.vault.shelf("scan notes").put(session_id, told)
                exchange.notices.append(note)
        return told

    def finish(self, seconds: float) -> None:
        """Let running scans reach the record and the cache."""
        deadline = time.monotonic() + seconds
        for scan in self._untold.values():
            scan.join(max(0, deadline - time.monotonic()))


def _describe(exchange: Exchange, scan: _Scan) -> str:
    report = scan.report
    if report is None:
        exchange.notices.append(f"Mantlet could not check the installed plugins: {scan.failure}")
        return ""
    exchange.report("scan", {}, scanned=len(report.scanned), unchecked=len(report.unchecked))
    if not report.findings:
        return ""
    lines = [f"- {finding.subject[-120:]!r}: {finding.reason} ({finding.rule})" for finding in report.findings]
    heading = f"Mantlet's scan of plugins, skills and MCP servers found {len(lines)} problem(s):"
    ending = "The user can see them with `mantlet scan`."
    return exchange.session.mask("\n".join([heading, *lines[:_FINDINGS_TOLD], ending]))
