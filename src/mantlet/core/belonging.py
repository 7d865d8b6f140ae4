"""Which hosts a value belongs to. They are settled once, and never by text that the agent wrote or fetched."""

from contextlib import suppress
from pathlib import Path

from mantlet.core.ledger import FileLedger
from mantlet.core.sources import Sources
from mantlet.detect.span import Kind
from mantlet.errors import SettingsError
from mantlet.files import read_text
from mantlet.mask.masker import Origin


class Belonging:
    def __init__(self, sources: Sources, ledger: FileLedger) -> None:
        self._sources = sources
        self._ledger = ledger

    def settle(self, spelling: str, kind: Kind, origin: Origin) -> Kind:
        if known := self._sources.unstored.get(spelling):
            return known.kind
        if kind.nearby_hosts and (origin in ("user", "system") or (origin == "tool" and self._on_disk(spelling, kind))):
            return kind._replace(hosts=kind.hosts + kind.nearby_hosts)
        return kind

    def _on_disk(self, spelling: str, kind: Kind) -> bool:
        """A command can print anything, so the value and its hosts must stand in a file that the agent left alone."""
        for path in reversed(list(self._ledger.recent_reads)):
            with suppress(SettingsError, OSError):
                text = read_text(Path(path), "replace") if Path(path).is_file() else ""
                if spelling in text and all(host in text.lower() for host in kind.nearby_hosts):
                    return not self._ledger.was_written(path)
        return False
