"""From a tool call to its verdict: restore, judge, look for an approval, and record."""

import json
import traceback
from collections import Counter
from operator import attrgetter
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mantlet.core.approvals import CONTAINMENT_RULE, Action
from mantlet.core.containment import Containment
from mantlet.core.engine import Engine, Record
from mantlet.core.knowledge import CallKnowledge
from mantlet.core.prepared_call import PreparedCall
from mantlet.errors import MantletError, RestoreError
from mantlet.findings import Finding, strictest
from mantlet.policy.effects.shapes import COSMETIC, shape_of
from mantlet.verdict import Verdict, summarise

if TYPE_CHECKING:
    from mantlet.policy import Judgement

__all__ = ["Judge", "PreparedCall"]

_VALUE = attrgetter("value")
_MOST_FINDINGS = 50
_FILE_TOOLS = ("write", "edit", "apply_patch")


class Judge:
    def __init__(self, engine: Engine, session_id: str, containment: Containment, record: Record) -> None:
        self._engine = engine
        self._session_id = session_id
        self._containment = containment
        self._record = record

    def judge(self, call: PreparedCall, call_id: str, dry_run: bool) -> Verdict:
        """With `dry_run` the verdict is only explained: no approval is used up, and no file is marked."""
        try:
            return self._judge(call, call_id, dry_run)
        except MantletError:
            raise
        except Exception as fault:
            # Its message may quote the call, so only its kind and place are told.
            place = traceback.extract_tb(fault.__traceback__)[-1]
            where = f"{type(fault).__name__} in {Path(place.filename).name}, line {place.lineno}"
            raise MantletError(f"Mantlet failed to judge this call ({where}). Please report this fault.") from None

    def _judge(self, call: PreparedCall, call_id: str, dry_run: bool) -> Verdict:
        engine = self._engine
        try:
            call.restore()
        except RestoreError as hint:
            call.mask()
            verdict = Verdict("deny", None, (Finding("placeholder.unrestorable", call.hide(str(hint)), "deny"),))
            self._record_verdict(call, call_id, verdict)
            return verdict
        if not engine.settings.enabled:
            return Verdict("allow", call.restored)
        call.mask()

        knowledge = CallKnowledge(engine, call.held, self._containment.is_active)
        judgement = engine.policy.judge(call.tool, call.restored, call.masked, call.cwd, knowledge)
        findings = judgement.findings
        if judgement.decision != "deny":
            findings += tuple(engine.lookups.review(judgement.effects, list(map(_VALUE, call.held.values()))))
        verdict = Verdict("allow", call.restored, (), judgement.effects, judgement.exception)
        if findings:
            enforcing = engine.settings.mode == "enforce" or bool(judgement.enforced)
            verdict = self._decided(call, verdict, findings, enforcing, dry_run)
        self._record_verdict(call, call_id, verdict)
        if verdict.decision != "allow" or dry_run:
            return verdict
        self._note_effects(call, call_id, judgement)
        if not call.placed:
            return verdict
        call.remember()
        if judgement.effects.kind not in _FILE_TOOLS:
            call.expect_in_output()
        return verdict._replace(restored=dict(Counter(entry.kind.type for entry in call.placed.values())))

    def _decided(
        self, call: PreparedCall, allowed: Verdict, found: tuple[Finding, ...], enforcing: bool, dry_run: bool
    ) -> Verdict:
        decision = strictest(found)
        deciding_first = sorted(found, key=lambda finding: finding.decision != decision)[:_MOST_FINDINGS]
        findings = tuple(
            finding._replace(reason=call.hide(finding.reason), subject=call.hide(finding.subject))
            for finding in deciding_first
        )
        allowed = allowed._replace(findings=findings)
        if decision == "allow" or not enforcing:
            return allowed
        stopped = allowed._replace(decision=decision, args=None, exception="")
        if decision == "deny":
            return stopped

        action = self._action(call, tuple(finding for finding in findings if finding.decision == "ask"))
        if not dry_run and (approval := self._engine.approvals.consume(action)):
            if any(finding.rule == CONTAINMENT_RULE for finding in found):
                self._containment.lift()
            return allowed._replace(exception=approval)
        self._engine.approvals.hold(action)
        return stopped._replace(action_id=action.id)

    def _action(self, call: PreparedCall, findings: tuple[Finding, ...]) -> Action:
        # Only for tools that we know: to another, a `description` may be the very thing that it sends.
        cosmetic = COSMETIC if shape_of(call.tool).kind in ("bash", "webfetch") else ()
        essence = {key: value for key, value in call.masked.items() if key not in cosmetic}
        rules = sorted({finding.rule for finding in findings})
        action_id = self._engine.vault.digest(
            json.dumps([call.tool, essence, call.cwd, rules], sort_keys=True, default=str)
        )
        project = str(self._engine.project)
        return Action(action_id, project, self._session_id, call.tool, essence, call.cwd, findings, summarise(findings))

    def _note_effects(self, call: PreparedCall, call_id: str, judgement: Judgement) -> None:
        ledger = self._engine.ledger
        for access in judgement.effects.accesses:
            if access.action == "read":
                ledger.recent_reads.append(access.path)
        if judgement.written or judgement.received:
            ledger.note(judgement.written, [(path, secret.id) for path, secret in judgement.received])
        if judgement.deliveries or call.placed:
            routes = [(self._engine.entry(secret.id), call.hide(where)) for secret, where in judgement.deliveries]
            followed = [entry for entry, _ in routes]
            routes += [(entry, call.tool) for entry in call.placed.values() if entry not in followed]
            secrets = [entry.delivered_to(where) for entry, where in routes if entry]
            self._record("restore", {"tool": call.tool, "callId": call_id, "secrets": secrets})

    def _record_verdict(self, call: PreparedCall, call_id: str, verdict: Verdict) -> None:
        fields: dict[str, Any] = {
            "tool": call.tool,
            "call": call.for_record(),
            "decision": strictest(verdict.findings) if self._engine.settings.mode == "advisory" else verdict.decision,
            "rules": [],
            "reasons": [],
        }
        for finding in verdict.findings:
            fields["rules"].append(finding.rule)
            fields["reasons"].append(finding.reason)
        if call_id:
            fields["callId"] = call_id
        if verdict.exception:
            fields["exception"] = verdict.exception
        if verdict.action_id:
            fields["action"] = verdict.action_id
        if fields["decision"] != verdict.decision:
            fields["advisory"] = True
        self._record("verdict", fields)
