"""Which language each argument of each tool is written in."""

import re
from collections.abc import Mapping
from typing import Any

from mantlet.json_walk import map_strings, strings
from mantlet.policy.effects.shapes import NEW_TEXT, OLD_TEXT, WORKING_FOLDER, Shape, shape_of
from mantlet.policy.restoring.holes import Holes, Value, has_holes

# Most values need no escaping, and their calls should not pay for these.
lazy from mantlet.policy.restoring import code, data, files, patches, programs


def restore_call(tool: str, args: Mapping[str, Any], cwd: str, entries: Mapping[str, Value]) -> dict[str, Any]:
    """`entries` are the values by plain placeholder. Raises RestoreError where one could not arrive exactly."""
    holes = Holes(entries, cwd)
    marked: dict[str, Any] = map_strings(args, holes.mark)
    if not any(map(has_holes, strings(marked))):
        return marked
    _escape(tool, marked, holes)
    restored: dict[str, Any] = map_strings(marked, holes.fill)
    return restored


def _escape(tool: str, args: dict[str, Any], holes: Holes) -> None:
    shape = shape_of(tool)
    if shape.kind in ("mcp", "unknown") and re.search(r"shell|bash|terminal|command|process|exec", tool.lower()):
        shape = shape_of("bash")
    subject = args.get(shape.key(args) or "")
    if shape.kind == "bash" and subject is not None:
        _escape_command(shape, subject, args, holes)
    elif shape.kind in ("write", "edit") and isinstance(subject, str):
        file = files.File(subject, holes)
        edits = args.get("edits")
        for edit in [args, *(edits if isinstance(edits, list) else ())]:
            if isinstance(edit, dict):
                file.edit(_text_under(edit, OLD_TEXT), _text_under(edit, NEW_TEXT))
    elif shape.kind == "apply_patch":
        for text in strings(subject):
            patches.escape(text, holes)
    elif shape.kind == "execute" and isinstance(subject, str):
        code.escape("javascript", subject, holes)
    elif shape.kind == "grep":
        for hole in holes.within(_text_under(args, ("pattern",))):
            hole.text = hole.spelling
            hole.escape("\\.+*?()|[]{}^$")
    else:
        for text in filter(has_holes, strings(args)):
            data.escape(text, holes)


def _escape_command(shape: Shape, command: object, args: dict[str, Any], holes: Holes) -> None:
    if folder := _text_under(args, WORKING_FOLDER):
        holes.enter(folder)
    if isinstance(command, list):
        programs.escape_arguments([str(word) for word in command], holes)
    elif isinstance(command, str) and has_holes(command):
        programs.escape_command(command, holes, shape.dialect)
        for hole in holes.within(command):
            if re.search(r"[\0\ud800-\udfff]", hole.text):
                raise hole.refusal("into a command", "Put it into a file with the write tool.")


def _text_under(args: Mapping[str, Any], keys: tuple[str, ...]) -> str:
    return next((args[key] for key in keys if isinstance(args.get(key), str)), "")
