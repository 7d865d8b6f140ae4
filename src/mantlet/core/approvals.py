"""The life of an approval: waiting, then granted, then used once. "Always" saves the narrowest rule instead."""

import time
from collections.abc import Callable, Mapping
from typing import Any, NamedTuple

from mantlet.errors import MantletError
from mantlet.findings import Finding
from mantlet.state.store import USER, Store

CONTAINMENT_RULE = "injection.containment"
_WAITING_SECONDS = 24 * 3600


class Action(NamedTuple):
    """A call that a person was asked about. It holds placeholders, never values."""

    id: str
    project: str
    session: str
    tool: str
    call: Mapping[str, Any]
    cwd: str
    findings: tuple[Finding, ...]
    summary: str
    expires: float = 0


class Saved(NamedTuple):
    """What "always" left behind: one exact call, or one secret's binding to one host."""

    id: str
    project: str
    description: str
    secret: str = ""
    host: str = ""


class Approvals:
    def __init__(self, store: Store, record: Callable[[str, Mapping[str, Any]], None]) -> None:
        # The user's, not a project's, so that `mantlet approve` works from any folder.
        self._store = store
        self._waiting = store.shelf(USER, "waiting action")
        self._granted = store.shelf(USER, "granted action")
        self._saved = store.shelf(USER, "saved approval")
        self._record = record
        self._swept = 0.0
        self.minutes = 0
        """How long a grant lasts."""

    def hold(self, action: Action) -> None:
        now = time.time()
        if now - self._swept > _WAITING_SECONDS:
            self._swept = now
            self._waiting.expire(days=2)
            self._granted.expire(days=2)
        self._waiting.put(action.id, action._replace(expires=now + _WAITING_SECONDS)._asdict())

    def pending(self, action_id: str) -> Action | None:
        record = self._waiting.get(action_id.strip().lower())
        return _action(record) if record and record["expires"] > time.time() else None

    def all_pending(self) -> list[Action]:
        return [_action(record) for record in self._waiting.values() if record["expires"] > time.time()]

    def grant(self, action_id: str, *, by: str, always: bool = False) -> None:
        """Only for a person's answer: this is the one way in which an ask becomes an allow."""
        action = self.pending(action_id)
        if action is None:
            raise MantletError("No call is waiting under that id. It may have expired; have the agent try it again.")
        self._note(action, "always" if always else "approved", by)
        with self._store.database.transaction():
            self._waiting.remove(action.id)
            lasting = self._narrowest(action) if always else []
            for saved in lasting:
                self._saved.put(saved.id, saved._asdict())
            # A grant beside a saved approval would go unused, and let the call through once that is revoked.
            if not lasting or any(finding.rule == CONTAINMENT_RULE for finding in action.findings):
                self._granted.put(action.id, time.time() + self.minutes * 60)

    def reject(self, action_id: str, *, by: str) -> None:
        """The call stays waiting, so that a person can still change their mind."""
        if action := self.pending(action_id):
            self._note(action, "rejected", by)

    def consume(self, action: Action) -> str:
        """Use up the approval of this exact call. Returns its name, or nothing if there is none."""
        expires = self._granted.get(action.id)
        if expires and self._granted.remove(action.id) and expires > time.time():
            self._note(action, "used", "")
            return f"approval {action.id}"
        if self._saved.get(action.id):
            self._note(action, "used", "saved")
            return f"saved approval {action.id}"
        return ""

    def saved(self) -> list[Saved]:
        return [Saved(**record) for record in self._saved.values()]

    def revoke(self, saved_id: str) -> bool:
        self._granted.remove(saved_id)
        removed = self._saved.remove(saved_id)
        if removed:
            self._record("approval", {"action": saved_id, "outcome": "revoked", "by": "terminal", "rules": []})
        return removed

    def _narrowest(self, action: Action) -> list[Saved]:
        # Containment is lifted by the approval itself, and a later injection has to be able to start it again.
        findings = [finding for finding in action.findings if finding.rule != CONTAINMENT_RULE]
        bindings = {finding.binding for finding in findings if finding.binding}
        if not all(finding.binding for finding in findings):
            return [Saved(action.id, action.project, action.summary)]
        return [
            Saved(self._store.hashed(f"{secret} {host}").hex()[:10], action.project, action.summary, secret, host)
            for secret, host in sorted(bindings)
        ]

    def _note(self, action: Action, outcome: str, by: str) -> None:
        rules = list(dict.fromkeys(finding.rule for finding in action.findings))
        fields = {"session": action.session, "project": action.project, "action": action.id, "outcome": outcome}
        self._record("approval", fields | {"rules": rules} | ({"by": by} if by else {}))


def _action(record: dict[str, Any]) -> Action:
    findings = (
        Finding(*fields[:-1])._replace(binding=fields[-1] and tuple(fields[-1])) for fields in record["findings"]
    )
    return Action(**record)._replace(findings=tuple(findings))
