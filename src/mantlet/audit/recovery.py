"""What it means when the live file does not end where the head says: a crash, which is mended, or damage."""

from pathlib import Path
from typing import NamedTuple

from mantlet.audit.chain import OPENING, Chain, Link
from mantlet.audit.head import Head
from mantlet.audit.layout import Layout, last_lines, lines_from, size_of

HEAD_LOST = "The head was missing or damaged, so entries may have been cut from the end."


class Diagnosis(NamedTuple):
    head: Head
    """Where the chain goes on. Bytes past its `size` are an entry that a writer never finished."""
    damage: str = ""


def diagnose(layout: Layout, live: Path, chain: Chain, head: Head | None) -> Diagnosis:
    """Changes nothing. After damage the chain goes on from the head, so the gap stays for `verify` to find."""
    size = size_of(live)
    if head is None:
        parts = layout.parts()
        if not size and not parts:
            return Diagnosis(Head())
        last = last_link([*parts, live], chain)
        return Diagnosis(Head(last.seq, last.mac, size) if last else Head(size=size), HEAD_LOST)
    if size >= head.size:
        return _past_the_head(live, chain, head, size)
    if not size and (last := last_link(layout.parts()[-1:], chain)) and last.mac == head.mac:
        # A writer died between rotating the file and saying so.
        return Diagnosis(head._replace(size=0))
    what = f"had lost {head.size - size} bytes" if live.exists() else "was missing"
    return Diagnosis(head._replace(size=size), f"{live.name} {what} after entry {head.seq} was written.")


def _past_the_head(live: Path, chain: Chain, head: Head, size: int) -> Diagnosis:
    """A writer that dies leaves whole entries that continue the chain, or the start of one."""
    for line in lines_from(live, head.size):
        link = chain.check(line)
        if link and link.prev == head.mac:
            head = head._replace(seq=link.seq, mac=link.mac, size=head.size + len(line))
        elif not is_unfinished(line):
            damage = f"{live.name} had gained {size - head.size} bytes after entry {head.seq} was written."
            return Diagnosis(head._replace(size=size), damage)
    return Diagnosis(head)


def is_unfinished(line: bytes) -> bool:
    return not line.endswith(b"\n") and OPENING.startswith(line.rstrip(b"\0")[: len(OPENING)])


def last_link(paths: list[Path], chain: Chain) -> Link | None:
    """The last authentic entry near the end of the last file that has one."""
    for path in reversed(paths):
        for line in reversed(last_lines(path)):
            if link := chain.check(line):
                return link
    return None
