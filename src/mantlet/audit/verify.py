"""Checking the whole record, and saying where it was altered."""

import json
from bisect import bisect_right
from typing import NamedTuple

from mantlet.audit.chain import NO_MAC, Link
from mantlet.audit.head import Head
from mantlet.audit.log import AuditLog
from mantlet.audit.recovery import HEAD_LOST, is_unfinished
from mantlet.audit.snapshot import lines_forwards, snapshot


class Problem(NamedTuple):
    kind: str
    """One of edited, missing, reordered, cut, head and alert."""
    file: str
    line: int
    message: str


class Verification(NamedTuple):
    entries: int
    files: int
    problems: list[Problem]
    last_mac: str
    """Kept elsewhere, it proves later that the record up to here is unchanged, even to someone who holds the key."""
    unfinished: bool
    """The record ends with a line that its writer never finished."""


def verify(log: AuditLog) -> Verification:
    walk = _Walk()
    files = 0
    unfinished = False
    with snapshot(log) as record:
        for path, file, size in record.files():
            files += size > 0
            name = str(path)
            for number, line in enumerate(lines_forwards(file, size), 1):
                if link := log.chain.check(line):
                    walk.take(link, line, name, number)
                elif path == record.live and is_unfinished(line):
                    unfinished = True
                else:
                    walk.reject(name, number)
    problems = walk.finish(record.head, str(record.live), str(log.layout.head))
    return Verification(walk.entries, files, problems, walk.last.mac.decode() if walk.entries else "", unfinished)


class _Gap(NamedTuple):
    first: int
    last: int
    file: str
    line: int


class _Walk:
    """Follows the chain line by line. A gap is judged at the end: its entries may turn up later, or have expired."""

    def __init__(self) -> None:
        self.entries = 0
        self.last = Link(0, "", "", NO_MAC, NO_MAC)
        self._problems: list[Problem] = []
        self._gaps: list[_Gap] = []
        self._found_late: dict[_Gap, set[int]] = {}
        self._expired = 0
        self._rejected: list[tuple[str, int]] = []
        self._late = -1

    def reject(self, file: str, line: int) -> None:
        self._rejected.append((file, line))

    def take(self, link: Link, content: bytes, file: str, line: int) -> None:
        self.entries += 1
        if link.event == "expired":
            self._expired = max(self._expired, json.loads(content)["through"])
        elif link.event == "alert":
            self._problems.append(Problem("alert", file, line, f"At {link.time}: {json.loads(content)['message']}"))
        if link.prev == self.last.mac and not self._rejected:
            self.last = link
            return
        accounted_for = self.last.seq + self._settle_rejected()
        if link.seq <= self.last.seq:
            self._take_late(link.seq, file, line)
            return
        if link.seq > accounted_for + 1:
            self._gaps.append(_Gap(accounted_for + 1, link.seq - 1, file, line))
        elif link.seq == self.last.seq + 1 and link.prev != self.last.mac:
            self._problems.append(Problem("edited", file, line, f"Entry {link.seq} does not follow the one before it."))
        self.last = link

    def finish(self, head: Head | None, live: str, head_file: str) -> list[Problem]:
        accounted_for = self.last.seq + self._settle_rejected()
        for gap in self._gaps:
            first = max(gap.first, self._expired + 1)
            if gap.last - first + 1 > len(self._found_late.get(gap, ())):
                message = f"Missing before this line, removed or in a deleted file: {_span(first, gap.last)}."
                self._problems.append(Problem("missing", gap.file, gap.line, message))
        if head is None and (self.entries or self._problems):
            self._problems.append(Problem("head", head_file, 0, HEAD_LOST))
        elif head and head.seq > accounted_for:
            message = f"Cut from the end, or in a deleted file: {_span(accounted_for + 1, head.seq)}."
            self._problems.append(Problem("cut", live, 0, message))
        elif head and head.seq == self.last.seq and head.mac != self.last.mac:
            self._problems.append(Problem("edited", live, 0, "The last entry is not the one that the head names."))
        return self._problems

    def _take_late(self, seq: int, file: str, line: int) -> None:
        index = bisect_right(self._gaps, seq, key=lambda gap: gap.first) - 1
        if index >= 0 and seq <= self._gaps[index].last:
            self._found_late.setdefault(self._gaps[index], set()).add(seq)
        if seq != self._late + 1:
            message = f"Entry {seq} stands after entry {self.last.seq}: it was moved or copied."
            self._problems.append(Problem("reordered", file, line, message))
        self._late = seq

    def _settle_rejected(self) -> int:
        """Report the lines since the last authentic one as one problem, and return their number."""
        count = len(self._rejected)
        if count:
            lines = "This line was" if count == 1 else f"{count:,} lines from here on were"
            message = f"{lines} edited, added or written with another key, after entry {self.last.seq}."
            self._problems.append(Problem("edited", *self._rejected[0], message))
            self._rejected.clear()
        return count


def _span(first: int, last: int) -> str:
    return f"entry {first}" if first == last else f"entries {first} to {last}"
