"""Which secrets a source holds, and which of them arrive in a form that masking would miss."""

import os
import re
import string
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from fnmatch import fnmatchcase

from mantlet.policy.destinations.knowledge import Knowledge, Sensitive
from mantlet.policy.destinations.presumed import presumed_in
from mantlet.policy.effects import paths
from mantlet.policy.effects.model import Source, Step
from mantlet.policy.effects.parameters import HARMLESS_PREFIX
lazy from mantlet.policy.effects.replay import UnreplayableError, replay

DISGUISED = "/(disguised)"
"""After a path, the name under which a file is remembered to hold a secret in a form that masking would miss."""

_ALPHABETS = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_SHIFTED = str.maketrans("".join(_ALPHABETS), "".join(letters[1:] + letters[0] for letters in _ALPHABETS))
_MOST_REPLAYED = 200
# Agents slice and rewrite source files all day, and a guess that this may touch a key in one would nag.
_SOURCE_CODE = r"\.(?:py|[cm]?[jt]sx?|rb|php|go|rs|java|kt|cs|swift|c|cpp|h|md|rst|html|vue)$"
_EDITS_CODE = r"(?:python|node|bun|deno|perl|ruby|awk|sed)[\d.]*$|\S+\.\w+$"

Load = Mapping[Sensitive, str]
"""Each value with the program that disguised it, or nothing."""


class Carried:
    def __init__(self, knowledge: Knowledge, held: Mapping[str, Sensitive]) -> None:
        """`held` has the values whose tokens stand in the call."""
        self._knowledge = knowledge
        self._held = held
        self._loads: dict[tuple[Source, bool], Load] = {}
        self._texts: dict[str, str] = {}

    def load(self, source: Source, *, leaving: bool = False) -> Load:
        """A file is scanned only when its content is `leaving` the machine, or masking's sight."""
        scans = leaving or source.may_be_disguised
        if (source, scans) not in self._loads:
            load = self._loads[source, scans] = {}
            for count, (holder, secret) in enumerate(self._origins(source, scans)):
                is_replayed = source.steps and count < _MOST_REPLAYED and not holder.endswith(DISGUISED)
                lines = self._lines(source, holder, secret) if is_replayed else None
                if lines is None and source.kind == "setting":
                    lines = (
                        [] if secret.value not in (paths.setting_in(holder, source.steps[0].words[0]) or "") else None
                    )
                changer = _fate(secret, lines, source.steps)
                if changer is not None:
                    changer = source.disguised_by or changer
                    is_code_edit = re.search(_SOURCE_CODE, holder) and re.match(_EDITS_CODE, changer)
                    load[secret] = load.get(secret) or ("" if is_code_edit else changer)
        return self._loads[source, scans]

    def leaving(self, source: Source) -> Sequence[Sensitive]:
        """The agent's shell has variables that Mantlet never saw, and a file may be made just before it is sent."""
        return list(self.load(source, leaving=True)) or presumed_in(source)

    def disguised_earlier(self, source: Source) -> Sequence[Sensitive]:
        """The secrets that a file shows because an earlier call put them there in disguise."""
        return [
            secret
            for holder, secrets in self._knowledge.holders(source.name, received_only=True).items()
            if holder.endswith(DISGUISED) and self._shows_any(source, holder.removesuffix(DISGUISED))
            for secret in secrets
        ]

    def _shows_any(self, source: Source, path: str) -> bool:
        """A search of a folder passes over binary files, and over those in which nothing matches."""
        if path == source.name:
            return True
        text = self._text_of(path)
        lines = [] if "\0" in text else text.splitlines()
        with suppress(UnreplayableError):
            for step in source.steps:
                lines, _ = replay(lines, step)
        return bool(lines)

    def _origins(self, source: Source, scans: bool) -> Iterator[tuple[str, Sensitive]]:
        """Each secret with the file that holds it."""
        secrets: Sequence[Sensitive] = ()
        if source.kind == "placeholder":
            secrets = [self._held[source.name]]
        elif source.kind == "variable":
            secrets = self._knowledge.in_variable(source.name)
        elif source.kind == "environment":
            secrets = self._knowledge.in_environment()
        elif source.kind in ("file", "setting"):
            folder, below, pattern = source.name.partition(paths.BELOW)
            holders = self._knowledge.holders(folder)
            if below:
                holders = {path: held for path, held in holders.items() if fnmatchcase(_name(path), pattern)}
            yield from ((holder, secret) for holder, held in holders.items() for secret in held)
            secrets = self._knowledge.detected_in(source.name) if scans else ()
        yield from ((source.name, secret) for secret in secrets)

    def _lines(self, source: Source, holder: str, secret: Sensitive) -> list[str] | None:
        """The lines on which a secret enters the first step. None if they are not at hand."""
        if source.kind == "placeholder":
            return [secret.value]
        if source.kind == "variable":
            return [self._value_of(source.name, secret)]
        if source.kind == "environment":
            text = "\n".join(f"{name}={value}" for name, value in os.environ.items())
        elif (text := self._text_of(holder)) and fragment(secret) not in text:
            return []
        if secret.spelling not in text or ("\n" in secret.spelling and source.kind == "setting"):
            return None
        pieces = set(secret.spelling.splitlines())
        return [line for line in text.split("\n") if any(piece in line for piece in pieces if piece)]

    def _text_of(self, path: str) -> str:
        if path not in self._texts:
            self._texts[path] = paths.text_of(path)
        return self._texts[path]

    def _value_of(self, name: str, secret: Sensitive) -> str:
        """The whole value of a variable, of which the secret may be a part."""
        values = [os.environ.get(name, "")]
        values += [
            paths.setting_in(path, name) or "" for path, held in self._knowledge.holders("/").items() if secret in held
        ]
        return next((value for value in values if secret.value in value), secret.value)


def _name(holder: str) -> str:
    return holder.removesuffix(DISGUISED).rpartition("/")[2]


def fragment(secret: Sensitive) -> str:
    """A part of the value that no quoting or escaping changes."""
    return max(re.findall(r"[A-Za-z0-9]+", secret.value), key=len, default="")


def _fate(secret: Sensitive, lines: list[str] | None, steps: Sequence[Step]) -> str | None:
    """The program that disguises a secret, nothing if it stays whole, and None if the steps drop it.

    The steps are replayed on its lines and on twins with another value. What differs in the results tells of it.
    """
    if lines is not None:
        pieces = [piece for piece in {*secret.value.splitlines(), *secret.spelling.splitlines()} if piece]
        left, twins = lines, _twins(lines, pieces)
        has_twin = twins != lines
        with suppress(UnreplayableError):
            for step in steps:
                left, twins = replay(left, step, twins)
                if not left or (has_twin and left == twins):
                    return None
            return "" if _twins(left, pieces) == twins else next((s.program for s in reversed(steps) if s.alters), "")
    return next((step.program for step in steps if step.suspect), "")


def _twins(lines: list[str], pieces: list[str]) -> list[str]:
    pattern = "|".join(map(re.escape, sorted(pieces, key=len, reverse=True)))
    return [re.sub(pattern, _other_value, line) for line in lines]


def _other_value(found: re.Match[str]) -> str:
    shown = min(HARMLESS_PREFIX, len(found[0]) // 3)
    return found[0][:shown] + found[0][shown:].translate(_SHIFTED)
