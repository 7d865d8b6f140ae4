"""Reading entries: all, the latest, or as they arrive."""

import json
import time
from collections.abc import Iterable, Iterator
from fnmatch import fnmatchcase
from itertools import islice, takewhile
from typing import Any, NamedTuple

from mantlet.audit.chain import Chain
from mantlet.audit.log import AuditLog
from mantlet.audit.snapshot import lines_backwards, lines_forwards, snapshot

Entry = dict[str, Any]

UNREADABLE = "unreadable"
"""The event under which a line is shown when its hash does not hold."""

_FOLLOW_SECONDS = 0.2
_SHOWN_BYTES = 2000


class Selection(NamedTuple):
    """An empty field selects everything. Times are UTC, spelled as in the entries."""

    since: str = ""
    until: str = ""
    project: str = ""
    session: str = ""
    events: tuple[str, ...] = ()
    verdicts: tuple[str, ...] = ()
    rule: str = ""
    """An id, a pack, or a pattern with `*`."""

    def holds(self, entry: Entry) -> bool:
        return (
            entry["time"] >= self.since
            and (not self.until or entry["time"] < self.until)
            and (not self.project or entry.get("project") == self.project)
            and (not self.session or entry.get("session") == self.session)
            and (not self.events or entry["event"] in self.events)
            and (not self.verdicts or entry.get("decision") in self.verdicts)
            and (not self.rule or any(map(self._names, entry.get("rules", ()))))
        )

    def _names(self, rule: str) -> bool:
        return fnmatchcase(rule, self.rule) or rule.startswith(f"{self.rule}.")


def entries(log: AuditLog, selection: Selection) -> Iterator[Entry]:
    """Oldest first."""
    with snapshot(log) as record:
        for _, file, size in record.files():
            yield from filter(selection.holds, _parsed(lines_forwards(file, size), log.chain))


def latest(log: AuditLog, selection: Selection, count: int | None) -> list[Entry]:
    """The last `count` entries, oldest first."""
    return list(islice(filter(selection.holds, _newest_first(log)), count))[::-1]


def follow(log: AuditLog, selection: Selection, count: int | None) -> Iterator[Entry]:
    """The last `count` entries, then each new one, without end."""
    seen = log.health()["entries"]
    yield from (entry for entry in latest(log, selection, count) if entry["seq"] <= seen)
    while True:
        time.sleep(_FOLLOW_SECONDS)
        new = _after(log, seen)
        seen = new[0]["seq"] if new else seen
        yield from filter(selection.holds, reversed(new))


def _after(log: AuditLog, seq: int) -> list[Entry]:
    authentic = (entry for entry in _newest_first(log) if entry["seq"])
    return list(takewhile(lambda entry: entry["seq"] > seq, authentic))


def _newest_first(log: AuditLog) -> Iterator[Entry]:
    with snapshot(log) as record:
        for _, file, size in record.files(newest_first=True):
            yield from _parsed(lines_backwards(file, size), log.chain)


def _parsed(lines: Iterable[bytes], chain: Chain) -> Iterator[Entry]:
    """A line that is not authentic is shown as the text that it is, so that a forgery never passes for an entry."""
    for line in lines:
        if chain.check(line):
            yield json.loads(line.decode())
        elif line.endswith(b"\n") and line.strip():
            yield {"seq": 0, "time": "", "event": UNREADABLE, "message": line[:_SHOWN_BYTES].decode(errors="replace")}
