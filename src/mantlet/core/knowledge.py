"""Answering the policy's questions about secrets, for one call."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from typing import TYPE_CHECKING

from mantlet.detect.span import SECRET_TYPES, KnownValue
from mantlet.mask.entry import Entry
from mantlet.mask.placeholders import clean_label
from mantlet.policy.destinations import Sensitive
from mantlet.policy.effects import paths

if TYPE_CHECKING:
    from mantlet.core.engine import Engine


class CallKnowledge:
    def __init__(self, engine: Engine, in_call: Mapping[str, Entry], contained: Callable[[], bool]) -> None:
        """`in_call` holds the values that stand in the masked call, by token."""
        self._engine = engine
        self._in_call = in_call
        self._detected: dict[str, list[Sensitive]] = {}
        self._bindings: dict[str, list[str]] | None = None
        self.contained = contained
        self.written_by_agent = engine.ledger.was_written

    def in_text(self, masked: str) -> list[Sensitive]:
        return self._sensitive(entry for token, entry in self._in_call.items() if token in masked)

    def in_variable(self, name: str) -> list[Sensitive]:
        if name.endswith("*"):
            named = (each for table in self._tables() for key, each in table.items() if key.startswith(name[:-1]))
            return self._sensitive(named)
        return self._sensitive(table[name] for table in self._tables() if name in table)

    def in_environment(self) -> list[Sensitive]:
        return self._sensitive(self._engine.sources.environment.values())

    def holders(self, path: str, *, received_only: bool = False) -> dict[str, Sequence[Sensitive]]:
        received = self._engine.ledger.received()
        if received_only and not received:
            return {}
        below = path.rstrip("/") + "/"
        entries: dict[str, list[Entry | None]] = {}
        for holder, table in () if received_only else self._engine.sources.by_real_path.items():
            if holder == path or holder.startswith(below):
                entries[holder] = list(table.values())
        for holder, ids in received.items():
            if holder == path or holder.startswith(below):
                entries.setdefault(holder, []).extend(map(self._engine.entry, sorted(ids)))
        return {holder: self._sensitive(filter(None, held)) for holder, held in entries.items()}

    def detected_in(self, path: str) -> list[Sensitive]:
        if path not in self._detected:
            text, detector = paths.text_of(path), self._engine.detector
            values = detector.secret_values(text) if text else []
            self._detected[path] = self._sensitive(map(self._entry_for, values))
        return self._detected[path]

    def _entry_for(self, value: KnownValue) -> Entry:
        """Nothing is stored: a value enters the vault when a text shows it."""
        entry_id = self._engine.vault.id_of(value.spelling)
        kind = value.kind._replace(label=clean_label(value.kind.label))
        return self._engine.entry(entry_id) or Entry(entry_id, value.spelling, kind, "here", value.decoded)

    def _tables(self) -> list[dict[str, Entry]]:
        return [self._engine.sources.environment, *self._engine.sources.files.values()]

    def _sensitive(self, entries: Iterable[Entry]) -> list[Sensitive]:
        found = {}
        for entry in entries:
            # What the model made up is no secret. A key in a vendor's format is one, wherever it came from.
            if not entry.from_model or (entry.kind.type in SECRET_TYPES and entry.kind.hosts):
                kind = entry.kind
                hosts = kind.hosts + self._bound_hosts(entry)
                found[entry.id] = Sensitive(
                    entry.id, entry.token, kind.type, kind.label, hosts, entry.value, entry.spelling
                )
        return list(found.values())

    def _bound_hosts(self, entry: Entry) -> tuple[str, ...]:
        if self._bindings is None:
            self._bindings = dict(self._engine.saved_bindings())
        hosts = list(self._bindings.get(entry.id, ()))
        for name, bound in self._engine.settings.bindings.items():
            is_named = any(name in table and table[name].id == entry.id for table in self._tables())
            if is_named or name.upper() == entry.kind.label:
                hosts += [host.lower().removeprefix("*.") for host in bound]
        return tuple(hosts)
