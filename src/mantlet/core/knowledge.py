"""Answering the policy's questions about secrets, for one call."""

from collections.abc import Callable, Iterable, Mapping
from typing import TYPE_CHECKING

from mantlet.detect.span import SECRET_TYPES
from mantlet.mask.entry import Entry
from mantlet.policy.knowledge import Sensitive

if TYPE_CHECKING:
    from mantlet.core.engine import Engine


class CallKnowledge:
    def __init__(self, engine: "Engine", in_call: Mapping[str, Entry], contained: Callable[[], bool]) -> None:
        """`in_call` holds the values that stand in the masked call, by token."""
        self._engine = engine
        self._in_call = in_call
        self.contained = contained
        self.written_by_agent = engine.ledger.was_written

    def in_text(self, masked: str) -> list[Sensitive]:
        return self._sensitive(entry for token, entry in self._in_call.items() if token in masked)

    def in_variable(self, name: str) -> list[Sensitive]:
        tables = [self._engine.sources.environment, *self._engine.sources.files.values()]
        return self._sensitive(table[name] for table in tables if name in table)

    def in_environment(self) -> list[Sensitive]:
        return self._sensitive(self._engine.sources.environment.values())

    def in_file(self, path: str) -> list[Sensitive]:
        below = path.rstrip("/") + "/"
        entries: list[Entry | None] = []
        for real_path, table in self._engine.sources.by_real_path.items():
            if (real_path + "/").startswith(below):
                entries += table.values()
        for receiver, ids in self._engine.ledger.received().items():
            if (receiver + "/").startswith(below):
                entries += [self._engine.entry(entry_id) for entry_id in sorted(ids)]
        return self._sensitive(entry for entry in entries if entry)

    def _sensitive(self, entries: Iterable[Entry]) -> list[Sensitive]:
        found = {}
        for entry in entries:
            # What the model made up is no secret. A key in a vendor's format is one, wherever it came from.
            if not entry.from_model or (entry.kind.type in SECRET_TYPES and entry.kind.hosts):
                kind = entry.kind
                hosts = kind.hosts + self._bound_hosts(entry)
                found[entry.id] = Sensitive(
                    entry.id, entry.token, kind.type, kind.label, hosts, kind.programs, entry.value
                )
        return list(found.values())

    def _bound_hosts(self, entry: Entry) -> tuple[str, ...]:
        hosts = list(self._engine.saved_bindings().get(entry.id, ()))
        tables = [self._engine.sources.environment, *self._engine.sources.files.values()]
        for name, bound in self._engine.settings.bindings.items():
            if name.upper() == entry.kind.label or any(
                name in table and table[name].id == entry.id for table in tables
            ):
                hosts += [host.lower().removeprefix("*.") for host in bound]
        return tuple(hosts)
