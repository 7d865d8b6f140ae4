"""The files that a patch changes, in the `*** Begin Patch` format of OpenCode and Codex or as a unified diff."""

import re

from mantlet.policy.effects.data import Data, as_data, merge
from mantlet.policy.effects.model import Edits
from mantlet.policy.effects.recorder import Recorder
from mantlet.policy.effects.scope import Scope

_HEADER = r"(?m)^[ \t]*\*\*\* (Add|Update|Delete) File:(.*)$"
_DIFF_HEADER = r"(?m)^--- (?:a/)?([^\t\n]*).*\n\+\+\+ (?:b/)?([^\t\n]*).*$"


def apply_patch(recorder: Recorder, text: str, scope: Scope, program: str) -> None:
    _, *sections = re.split(_HEADER, text)
    for action, name, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        path = name.strip()
        if action == "Delete":
            recorder.delete(path, scope, program)
            continue
        added = _added(recorder, body)
        if moved := re.search(r"(?m)^[ \t]*\*\*\* Move to:(.*)$", body):
            kept = recorder.read(path, scope, program)
            recorder.write(path, scope, program)
            path, added = moved[1].strip(), Data(added.text, merge((added.sources, kept.sources)))
        recorder.write(path, scope, program, added, replaces=action == "Add", edits=_hunks(body))
    if not sections:
        _apply_diff(recorder, text, scope, program)


def _apply_diff(recorder: Recorder, text: str, scope: Scope, program: str) -> None:
    _, *sections = re.split(_DIFF_HEADER, text)
    for old, new, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if new.strip() == "/dev/null":
            recorder.delete(old.strip(), scope, program)
        else:
            recorder.write(new.strip(), scope, program, _added(recorder, body), edits=_hunks(body))


def _added(recorder: Recorder, body: str) -> Data:
    return as_data(recorder.mark(_lines(body, ("+",))))


def _hunks(body: str) -> Edits:
    hunks = [(_lines(hunk, (" ", "-")), _lines(hunk, (" ", "+"))) for hunk in re.split(r"(?m)^@@.*$", body)]
    return tuple(hunk for hunk in hunks if any(hunk))


def _lines(body: str, marks: tuple[str, ...]) -> str:
    return "".join(line[1:] + "\n" for line in body.split("\n") if line.startswith(marks))
