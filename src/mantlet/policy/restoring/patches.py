"""Values in a patch, in the `*** Begin Patch` format or as a unified diff."""

import re

from mantlet.policy.restoring import files
from mantlet.policy.restoring.holes import Holes, has_holes

_HEADER = re.compile(r"(?m)^(?:[ \t]*\*\*\* (Add|Update|Delete) File:|--- [^\n]*\n\+\+\+ (?:b/)?)([^\t\n]*).*\n?")


def escape(patch: str, holes: Holes) -> None:
    _, *sections = _HEADER.split(patch)
    for action, path, body in zip(sections[::3], sections[1::3], sections[2::3], strict=True):
        if has_holes(body):
            file = files.File(path.strip(), holes)
            for hunk in filter(has_holes, re.split(r"(?m)^(?=@@)", body)):
                _escape_hunk(hunk.split("\n"), file, holes, is_counted=action is None)


def _escape_hunk(lines: list[str], file: files.File, holes: Holes, *, is_counted: bool) -> None:
    """A unified diff counts its lines, so a value may not add any."""
    for line in lines:
        if line.startswith("@@"):
            for hole in holes.within(line):
                hole.text = hole.spelling.partition("\n")[0]
    changes = [line for line in lines if line[:1] in (" ", "+", "-")]
    old = "\n".join(line[1:] for line in changes if line[0] != "+")
    new = "\n".join(line[1:] if line[0] == "+" else holes.spelled(line[1:]) for line in changes if line[0] != "-")
    file.edit(old, new)
    for line in changes:
        for hole in holes.within(line):
            if is_counted and "\n" in hole.text:
                raise hole.refusal("into a unified diff", "Use the edit or write tool.")
            hole.text = hole.text.replace("\n", "\n" + line[0])
