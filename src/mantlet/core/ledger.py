"""What allowed calls did to files: which they wrote, which received a secret, and which they just read."""

from collections import deque
from collections.abc import Iterable

from mantlet.mask.vault import Vault

_RECENT_READS = 32


class FileLedger:
    def __init__(self, vault: Vault) -> None:
        self._written = vault.shelf("written")
        self._received = vault.shelf("received")
        self._received_ids: dict[str, set[str]] | None = None
        self.recent_reads: deque[str] = deque(maxlen=_RECENT_READS)

    def note(self, written: Iterable[str], received: Iterable[tuple[str, str]]) -> None:
        for path in written:
            self._written.add(path)
        for path, entry_id in received:
            if self._received.add(f"{path}\n{entry_id}", [path, entry_id]):
                self.invalidate()

    def was_written(self, path: str) -> bool:
        return bool(self._written.get(path))

    def received(self) -> dict[str, set[str]]:
        """The ids of the values that each file received, in any session of the project."""
        by_path = self._received_ids
        if by_path is None:
            by_path = {}
            for path, entry_id in self._received.values():
                by_path.setdefault(path, set()).add(entry_id)
            self._received_ids = by_path
        return by_path

    def invalidate(self) -> None:
        self._received_ids = None
