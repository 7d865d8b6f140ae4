"""An entry in one line, for the terminal, the report and the CSV export."""

import json
from collections.abc import Callable, Mapping
from datetime import datetime
from typing import Any

from mantlet.audit.reading import Entry

_MAIN_ARGUMENTS = ("command", "filePath", "path", "url", "query", "pattern")


def outcome(entry: Entry) -> str:
    """A verdict's decision, or else the event."""
    return str(entry.get("decision") or entry["event"])


def local_time(time: str) -> str:
    return datetime.fromisoformat(time).astimezone().strftime("%Y-%m-%d %H:%M:%S") if time else ""


def describe(entry: Entry) -> str:
    wording = _WORDINGS.get(entry["event"])
    return wording(entry) if wording else str(entry.get("message", ""))


def describe_call(entry: Entry) -> str:
    call = entry.get("call")
    arguments = call if isinstance(call, Mapping) else {}
    main = next((arguments[name] for name in _MAIN_ARGUMENTS if name in arguments), call)
    return f"{entry.get('tool', '')}: {main if isinstance(main, str) else json.dumps(main, ensure_ascii=False)}"


def masked_labels(entry: Entry) -> dict[str, int]:
    """Here and in `deliveries`, a very long list was stored with a note in place of its end."""
    return {label: count for label, count in entry["labels"].items() if isinstance(count, int)}


def deliveries(entry: Entry) -> list[Mapping[str, Any]]:
    return [secret for secret in entry.get("secrets", ()) if isinstance(secret, Mapping)]


def _verdict(entry: Entry) -> str:
    remarks = [f"allowed by {entry['exception']}"] if entry.get("exception") else []
    remarks += ["advisory, so it ran"] if entry.get("advisory") else []
    return describe_call(entry) + "".join(f" ({remark})" for remark in remarks)


def _mask(entry: Entry) -> str:
    return ", ".join(f"{count} {label}" for label, count in masked_labels(entry).items()) + f" ({entry['origin']})"


def _restore(entry: Entry) -> str:
    return ", ".join(f"{secret['placeholder']} to {secret['destination']}" for secret in deliveries(entry))


def _approval(entry: Entry) -> str:
    return f"action {entry['action']} {entry['outcome']}" + (f" ({entry['by']})" if entry.get("by") else "")


def _scan(entry: Entry) -> str:
    found = f"findings in {', '.join(dict.fromkeys(entry['subjects']))}" if entry["subjects"] else "no findings"
    return found + (f"; could not check {', '.join(entry['unchecked'])}" if entry["unchecked"] else "")


_WORDINGS: dict[str, Callable[[Entry], str]] = {
    "session": lambda entry: f"{entry['session']} started in {entry['project']} ({entry['interface']})",
    "mask": _mask,
    "verdict": _verdict,
    "restore": _restore,
    "approval": _approval,
    "injection": lambda entry: f"{entry['tool'] or entry['origin']}: {' '.join(dict.fromkeys(entry['reasons']))}",
    "scan": _scan,
    "tool_error": lambda entry: f"{entry['tool']}: {entry['message']}",
    "trust": lambda entry: f"trusted {entry['source']}",
    "forget": lambda entry: f"values forgotten: {entry['count']}",
    "expired": lambda entry: f"entries up to {entry['through']} passed their retention and were deleted",
}

EVENTS = (*_WORDINGS, "error", "alert")
