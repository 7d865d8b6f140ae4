"""A tool call in its three forms: as the model wrote it, masked for the record, and restored for the tool."""

import json
import re
from collections.abc import Callable, Container, Mapping
from fnmatch import fnmatchcase
from operator import attrgetter
from typing import Any

from mantlet.core.engine import KEY_RULE, Engine
from mantlet.errors import RestoreError
from mantlet.json_walk import map_strings, strings
from mantlet.mask.entry import Entry
from mantlet.mask.masker import Origin
from mantlet.mask.restorer import Restorer
from mantlet.policy.effects.shapes import ARGUMENTS, shape_of
lazy from mantlet.policy.restoring import restore_call

_RECORDED_LENGTH = 4000
_ENTRIES = attrgetter("entries")
_SCALARS = frozenset({str, int, bool})


class PreparedCall:
    def __init__(self, engine: Engine, restorer: Restorer, tool: str, args: Mapping[str, Any], cwd: str) -> None:
        self._engine = engine
        self._restorer = restorer
        self.tool = tool
        self.cwd = cwd
        self.written = args
        self.restored = self.masked = dict(args)
        self._is_flat = ARGUMENTS.issuperset(args) and _SCALARS.issuperset(map(type, args.values()))
        """Nearly every call is, and then only its values are texts."""
        self._texts = self._texts_of(args)
        self.placed: dict[str, Entry] = {}
        """The values that the model asked for with placeholders, by token."""
        self.held: dict[str, Entry] = {}
        """Those, and the values that stood in the call in the clear."""

    def mask(self) -> None:
        """Mask what stands in the clear, so that the call can be recorded and its secrets followed."""
        items: list[tuple[str, Origin]] = [(text, "model") for text in self._texts]
        if shape_of(self.tool).kind in ("mcp", "unknown"):
            # Its key may be all that marks a value as a secret. Found there, it is masked in the texts too.
            items.append((json.dumps(self.masked, ensure_ascii=False, default=str), "model"))
        results = self._engine.masker.mask(items, self._restorer, plain=True)
        if any(map(_ENTRIES, results)):
            self.held.update((entry.token, entry) for result in results for entry in result.entries)
            masked = iter([result.text for result in results])
            self.masked = self._changed(self.masked, lambda _: next(masked))

    def restore(self) -> None:
        """Raises RestoreError, with a hint for the model, where a value could not arrive exactly."""
        settings = self._engine.settings
        may_hold_placeholder = self._restorer.placeholders.uses_tags or "pii" in "".join(self._texts).lower()
        if not (may_hold_placeholder and settings.restore_tool_args):
            return
        if any(fnmatchcase(self.tool, name) for name in settings.redact_tools):
            return
        skip = settings.skip_keys + settings.extra_skip_keys
        plain = self._changed(self.written, lambda text: self._restorer.plain_tokens(text, self.placed), skip)
        if not self.placed:
            return
        if any(entry.kind.rule == KEY_RULE for entry in self.placed.values()):
            raise RestoreError("The call holds the placeholder of Mantlet's own key, which is never restored.")

        self.masked = plain
        self._texts = self._texts_of(plain)
        self.held.update(self.placed)
        restored = restore_call(self.tool, plain, self.cwd, self.placed)
        self.restored = _with_skipped_kept(plain, restored, skip) if skip else restored

    def for_record(self) -> dict[str, Any]:
        """The record shows what was called; it is no copy of every file that was written."""
        is_short = sum(map(len, self._texts)) <= _RECORDED_LENGTH
        return self.masked if is_short and self._is_flat else self._changed(self.masked, _shortened)

    def _texts_of(self, args: Mapping[str, Any]) -> list[str]:
        return [text for text in args.values() if type(text) is str] if self._is_flat else strings(args)

    def _changed(
        self, args: Mapping[str, Any], change: Callable[[str], str], skip: Container[str] = ()
    ) -> dict[str, Any]:
        if self._is_flat:
            return {key: change(item) if type(item) is str and key not in skip else item for key, item in args.items()}
        changed: dict[str, Any] = map_strings(args, change, skip)
        return changed

    def remember(self) -> None:
        """Have each restored string go back to the provider as the model wrote it."""
        for restored, written in zip(strings(self.restored), strings(self.written), strict=False):
            if restored != written:
                self._engine.history.remember(restored, written)

    def expect_in_output(self) -> None:
        """A tool may print a value without the context that got it masked. Only short values and words stay weak."""
        shortest = self._engine.settings.min_value_length
        weak = [entry for entry in self.placed.values() if entry.reach == "here" and not entry.from_model]
        if distinct := [entry for entry in weak if len(entry.value) >= shortest and not entry.value.isalpha()]:
            self._engine.vault.keep(entry._replace(reach="everywhere") for entry in distinct)

    def hide(self, text: str) -> str:
        """Text made from the restored call, such as a reason, without the call's values or any others."""
        tokens = {form: token for token, entry in self.held.items() for form in (entry.value, entry.spelling)}
        # Host and program names are reported in lower case.
        tokens |= {form.lower(): token for form, token in tokens.items()} | {token: token for token in self.held}
        if present := sorted((form for form in tokens if form and form in text), key=len, reverse=True):
            text = re.sub("|".join(map(re.escape, present)), lambda found: tokens[found[0]], text)
        return self._engine.masker.mask([(text, "model")], self._restorer, plain=True)[0].text


def _shortened(text: str) -> str:
    return text if len(text) <= _RECORDED_LENGTH else text[:_RECORDED_LENGTH] + "…"


def _with_skipped_kept(original: Any, restored: Any, skip: Container[str]) -> Any:
    if isinstance(original, list):
        return [_with_skipped_kept(*pair, skip) for pair in zip(original, restored, strict=True)]
    if isinstance(original, dict):
        return {
            new_key: item if key in skip else _with_skipped_kept(item, new_item, skip)
            for (key, item), (new_key, new_item) in zip(original.items(), restored.items(), strict=True)
        }
    return restored
