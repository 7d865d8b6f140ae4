"""Values that are known before any text shows them: from `.env` files, the environment and the settings."""

import os
from collections.abc import Iterable
from pathlib import Path

from mantlet.core.env_search import EnvSearch
from mantlet.core.ledger import FileLedger
from mantlet.detect import Detector
from mantlet.detect.span import KnownValue
from mantlet.files import read_text
from mantlet.mask.entry import Entry
from mantlet.mask.placeholders import clean_label
from mantlet.mask.vault import Vault
from mantlet.settings import Settings
from mantlet.watch import Watch


class Sources:
    def __init__(self, detector: Detector, vault: Vault, ledger: FileLedger, watch: Watch) -> None:
        self._detector = detector
        self._vault = vault
        self._ledger = ledger
        self._watch = watch
        self._searches: list[EnvSearch] = []
        self.files: dict[Path, dict[str, Entry]] = {}
        """The secrets of each `.env` file, by variable."""
        self.by_real_path: dict[str, dict[str, Entry]] = {}
        """The same, under the paths that effects use."""
        self.environment: dict[str, Entry] = {}
        self.unstored: dict[str, Entry] = {}
        """By spelling, the values that enter the vault only when a text shows them."""

    def load(self, settings: Settings, project: Path, settings_files: Iterable[Path]) -> None:
        self._searches = [EnvSearch(pattern, project, self._watch) for pattern in settings.env_files]
        for search in self._searches:
            for path in search.start():
                self._load_file(path)
        variables = self._detector.environment_values(os.environ)
        self.environment = {value.name: self._entry(value, trust_neighbours=True) for value in variables}
        listed = self._detector.literal_values(settings.redact_values)
        self.learn([*variables, *listed, *(value for path in settings_files for value in self._secrets_in(path))])

    def learn(self, values: list[KnownValue]) -> None:
        entries = [self._entry(value, trust_neighbours=True) for value in values]
        self.unstored.update((entry.spelling, entry) for entry in entries)
        self._vault.learn(value._replace(kind=entry.kind) for value, entry in zip(values, entries, strict=True))

    def update(self, changed: set[Path]) -> None:
        appeared = {path for search in self._searches for path in search.after(changed)} - self.files.keys()
        for path in sorted(appeared | (changed & self.files.keys())):
            self._load_file(path)

    def _load_file(self, path: Path) -> None:
        self._watch.add_file(path)
        # What Mantlet may not read, the agent may not read either.
        readable = path.is_file() and os.access(path, os.R_OK)
        values = self._detector.env_file_values(read_text(path, "replace")) if readable else []
        real_path = path.resolve().as_posix()
        trust_neighbours = bool(values) and not self._ledger.was_written(real_path)
        entries = [self._entry(value, trust_neighbours=trust_neighbours) for value in values]
        # Stored at once, so that their hosts are fixed before the agent can edit the file.
        if new := [entry for entry in entries if self._vault.lacks(entry)]:
            self._vault.keep(new)
        entries = [self._vault.get(entry.id) or entry for entry in entries]
        self._vault.learn(value._replace(kind=entry.kind) for value, entry in zip(values, entries, strict=True))
        by_name = {}
        for value, entry in zip(values, entries, strict=True):
            by_name[value.name if value.name not in by_name else f"{value.name} {entry.id}"] = entry
        # New tables, because other threads may be reading the old ones.
        self.files = self.files | {path: by_name}
        self.by_real_path = self.by_real_path | {real_path: by_name}

    def _secrets_in(self, path: Path) -> list[KnownValue]:
        return self._detector.secret_values(read_text(path)) if path.is_file() else []

    def _entry(self, value: KnownValue, *, trust_neighbours: bool) -> Entry:
        kind = value.kind
        hosts = kind.hosts + kind.nearby_hosts if trust_neighbours else kind.hosts
        kind = kind._replace(label=clean_label(kind.label), hosts=hosts, nearby_hosts=())
        entry_id = self._vault.id_of(value.spelling)
        return Entry(entry_id, value.spelling, kind, "everywhere" if value.strong else "here", value.decoded)
