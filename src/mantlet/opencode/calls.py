"""Tool calls: verdicts, approvals in the host's dialog, and Mantlet's own tools."""

import json
from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path
from typing import Any

from mantlet.opencode.exchange import Exchange, RefusedError
from mantlet.opencode.fields import OWN_TOOLS

FASTEST_PERSON_MS = 500
"""`--auto` and blanket permissions answer within milliseconds, and often nothing else tells them from a person."""

_AUTOMATIC_FLAGS = {"--auto", "--yolo", "--dangerously-skip-permissions"}
_DIALOG_CHARS = 600
_REJECTED = "Mantlet: the user rejected this call. Do not try it again, or in another way, unless they ask you to."
_APPROVED = "The user approved. Make the same call again."
_NOT_PENDING = "Mantlet holds no call with this action id. Make the call again to get a new one."
# OpenCode 1.x shows this below its own words, which say that "always" lasts until a restart.
_WHAT_ALWAYS_MEANS = "Just what Mantlet asked about. Mantlet keeps that after a restart too: see `mantlet approvals`."
_HOST_FEEDBACK = "with the following feedback: "


def check(exchange: Exchange) -> dict[str, Any] | None:
    """Nothing if the call runs as it is; else its restored arguments, or a question for a person."""
    tool, args, call_id = exchange.request["tool"], exchange.request.get("args") or {}, exchange.request["callId"]
    if tool in OWN_TOOLS:
        return None
    if not isinstance(args, dict):
        raise RefusedError("Mantlet refused this call: its arguments are not a JSON object.")
    verdict = exchange.session.check(tool, args, cwd=exchange.host["directory"], call_id=call_id)
    if verdict.restored or verdict.decision != "allow" or exchange.guard.settings.debug:
        exchange.report("tool", verdict.restored, tool=tool, callID=call_id, decision=verdict.decision)
    if verdict.decision == "deny":
        raise RefusedError(verdict.message)
    if verdict.decision == "ask":
        return _question(exchange, verdict.action_id, verdict.summary, verdict.message)
    return None if verdict.args == args else {"args": verdict.args}


def answer(exchange: Exchange) -> str:
    """Settle a question with what came of its dialog. Only a person's answer counts, either way."""
    guard, action_id = exchange.guard, exchange.request["actionId"]
    given = exchange.request.get("answer") or {}
    by_person = given.get("milliseconds", 0) >= FASTEST_PERSON_MS and not _is_unattended(exchange.host)
    if given.get("allowed") and by_person:
        guard.approvals.grant(action_id, by="dialog", always=bool(given.get("always")))
    elif given.get("allowed") and guard.settings.accept_automatic_approval:
        guard.approvals.grant(action_id, by="automatic")
    elif by_person:
        guard.approvals.reject(action_id, by="dialog")
        feedback = (given.get("feedback") or "").rpartition(_HOST_FEEDBACK)[2]
        raise RefusedError(f"{_REJECTED} {feedback}".strip())
    else:
        raise RefusedError(exchange.request["unanswered"])
    return _APPROVED


def run_tool(exchange: Exchange) -> str | dict[str, Any]:
    """OpenCode 1.x does not validate the arguments of a plugin's tool."""
    guard, tool, args = exchange.guard, exchange.request["tool"], exchange.request.get("args") or {}
    if tool == "mantlet_status":
        return json.dumps(guard.status(), indent=2)
    if tool == "mantlet_check_text":
        if not isinstance(args.get("text"), str):
            raise RefusedError("mantlet_check_text needs the argument `text`, a string.")
        return json.dumps(guard.describe_text(args["text"]), indent=2)
    action = guard.approvals.pending(str(args.get("actionId", "")))
    if action is None:
        raise RefusedError(_NOT_PENDING)
    unanswered = f"Mantlet: nobody answered. The user can run `mantlet approve {action.id}` in a terminal."
    return _question(exchange, action.id, action.summary, unanswered)


def record_failure(exchange: Exchange) -> None:
    request = exchange.request
    # OpenCode 1.x reports Mantlet's own refusals as failures too, and those have a verdict in the record already.
    if exchange.guard.settings.enabled and not request["error"].startswith("Mantlet"):
        exchange.session.record("tool_error", tool=request["tool"], callId=request["callId"], message=request["error"])


def _is_unattended(host: Mapping[str, Any]) -> bool:
    """Whether OpenCode was started to answer by itself. On a busy machine, that answer can be as slow as a person's."""
    words = host.get("arguments", [])
    if host["major"] == 1:
        is_plain_run = words[:1] == ["run"] and {"-i", "--interactive"}.isdisjoint(words)
        return is_plain_run or not _AUTOMATIC_FLAGS.isdisjoint(words)
    # A standalone OpenCode 2 runs its plugins in a child, whose parent's arguments only Linux shows.
    with suppress(OSError):
        if "--stdio" in words:
            return Path(f"/proc/{host['parentProcess']}/cmdline").read_bytes().split(b"\0")[1:2] == [b"run"]
    return False


def _question(exchange: Exchange, action_id: str, summary: str, unanswered: str) -> dict[str, Any]:
    # Both majors show only the name of a permission, so the reason has to be the name.
    title = "".join(char if char.isprintable() else " " for char in f"Mantlet: {summary}"[:_DIALOG_CHARS])
    # Half of the action's life is left for `mantlet approve`.
    wait_ms = exchange.guard.settings.approval_minutes * 60_000 // 2
    question = {"title": title, "subject": _WHAT_ALWAYS_MEANS, "waitMs": wait_ms}
    return {"question": question, "actionId": action_id, "unanswered": unanswered}
