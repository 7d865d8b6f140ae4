"""One conversation under a guard."""

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

from mantlet.core.containment import Containment
from mantlet.core.engine import Engine
from mantlet.core.screening import Screening, screen
from mantlet.errors import MantletError
from mantlet.findings import Finding
from mantlet.json_walk import map_strings
from mantlet.mask.masker import Masked, Origin
from mantlet.mask.restorer import Restorer
from mantlet.mask.stream import ReplyStream
from mantlet.verdict import Verdict

# The first answer that a host waits for is masked text, which needs no shell parser or rules.
lazy from mantlet.core.judge import Judge, PreparedCall

if TYPE_CHECKING:
    from mantlet.guard import Guard


class Session:
    """Safe to share between threads. Get one from `Guard.session`."""

    def __init__(self, guard: Guard, session_id: str, scope: str | None, conversation: str) -> None:
        self.id = session_id
        self.conversation = conversation
        """The id of the session from which this one descends, or its own."""
        self._guard = guard
        self._scope = scope
        self._bound: tuple[Engine, Restorer, Containment] | None = None

    def mask(self, text: str) -> str:
        """The text with a placeholder for each secret and each piece of personal data."""
        return self._mask(((text, "user"),))[0].text

    def mask_texts(self, items: Sequence[tuple[str, Origin]]) -> list[Masked]:
        """Mask texts together. What the model wrote ("model") goes back as it wrote it."""
        return self._mask([(self.original(item[0]), "model") if item[1] == "model" else item for item in items])

    def restore(self, text: str) -> str:
        """The text with each placeholder's value spelled as it was found. For a tool call, use `check`."""
        return self.restore_counting(text)[0]

    def restore_counting(self, text: str) -> tuple[str, int]:
        """The same, and how many distinct values it restored."""
        restored, entries = self._current()[1].restore(text)
        if entries:
            secrets = [entry.delivered_to(self._guard.interface) for entry in entries]
            self._append("restore", {"tool": "restore", "secrets": secrets})
        return restored, len(entries)

    def restore_reply(self, text: str, *, as_json: bool = False) -> str:
        """Restore a reply for display, except inside links that a viewer would fetch from another machine."""
        stream = self.reply_stream(as_json=as_json)
        return stream.feed(text) + stream.finish()

    def reply_stream(self, *, as_json: bool = False) -> ReplyStream:
        engine, restorer, _ = self._current()
        return ReplyStream(restorer, engine.history.remember, as_json=as_json)

    def remember(self, restored: str, original: str) -> None:
        """Have replayed text that equals `restored` go back to the provider as `original`."""
        if restored != original:
            self._current()[0].history.remember(restored, original)

    def original(self, replayed: str) -> str:
        """What the model wrote, if this is a text that was restored."""
        return self._current()[0].history.as_written(replayed)

    def outdated_reasoning(self, messages: Sequence[tuple[str, Sequence[str]]]) -> set[str]:
        """Given each message's marks and signed reasoning, the reasoning that a value learned late has voided."""
        return self._current()[0].history.outdated_reasoning(messages)

    def screen(self, text: str, origin: Origin, tool: str = "") -> Screening:
        """Look for injected instructions, and act on them."""
        engine, _, containment = self._current()
        return screen(engine, containment, self._append, text, origin, tool)

    def check(
        self, tool: str, args: Mapping[str, Any], *, cwd: str | None = None, call_id: str = "", dry_run: bool = False
    ) -> Verdict:
        """Judge and record a tool call. This never runs it and never waits for a person.

        When Mantlet cannot do its job, the verdict is deny and says why.
        """
        try:
            if not isinstance(args, Mapping):
                raise MantletError("A tool's arguments must be an object.")
            engine, restorer, containment = self._current()
            call = PreparedCall(engine, restorer, tool, args, cwd or self._guard.project_path)
            return Judge(engine, self.id, containment, self._append).judge(call, call_id, dry_run)
        except MantletError as error:
            self._guard.record_error(self.id, error)
            return Verdict("deny", None, (Finding("mantlet.error", str(error), "deny"),))

    def stats(self) -> dict[str, int]:
        """How many values of each type this session can restore."""
        return self._current()[1].counts()

    def record(self, event: str, **fields: Any) -> None:
        """Add an entry to the audit record, masking its text."""
        engine, restorer, _ = self._current()
        self._append(event, map_strings(fields, lambda text: engine.masker.mask([(text, "tool")], restorer)[0].text))

    def _current(self) -> tuple[Engine, Restorer, Containment]:
        engine = self._guard.engine()
        bound = self._bound
        if bound is None or bound[0] is not engine:
            restorer = Restorer(engine.vault, engine.placeholders, self._scope)
            bound = self._bound = engine, restorer, Containment(engine.vault, self.conversation)
        return bound

    def _append(self, event: str, fields: dict[str, Any]) -> None:
        self._guard.record(event, {"session": self.id, **fields})

    def _mask(self, items: Sequence[tuple[str, Origin]]) -> list[Masked]:
        engine, restorer, _ = self._current()
        if not engine.settings.enabled:
            return [Masked(text) for text, _ in items]
        results = engine.masker.mask(items, restorer)
        for result in results:
            if result.entries:
                self._record_masking(items, results)
                break
        return results

    def _record_masking(self, items: Sequence[tuple[str, Origin]], results: list[Masked]) -> None:
        by_origin: dict[Origin, tuple[dict[str, int], dict[str, int]]] = {}
        for (_, origin), result in zip(items, results, strict=True):
            for entry in result.entries:
                types, labels = by_origin.setdefault(origin, ({}, {}))
                types[entry.kind.type] = types.get(entry.kind.type, 0) + 1
                labels[entry.kind.label] = labels.get(entry.kind.label, 0) + 1
        for origin, (types, labels) in by_origin.items():
            self._append("mask", {"origin": origin, "counts": types, "labels": labels})
