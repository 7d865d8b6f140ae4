"""Values in a sed script or a Perl substitution, which is how agents edit files from the shell."""

import re
from contextlib import suppress

from mantlet.policy.effects.model import Step
from mantlet.policy.effects.replay import UnreplayableError, replay
from mantlet.policy.restoring import files
from mantlet.policy.restoring.holes import Hole, Holes, has_holes

_UP_TO_MARK = r"(?:\\.|(?!(?P=mark)).)*+"
_SUBSTITUTION = (
    rf"s(?P<mark>[^\w\s\\])(?P<pattern>{_UP_TO_MARK})(?P=mark)(?P<new>{_UP_TO_MARK})(?P=mark)(?P<flags>\w*+)"
)
_PIECE = re.compile(
    rf"(?s){_SUBSTITUTION}|/(?P<address>(?:\\.|[^/])*+)/?|[aic](?P<text>(?:\\.|[^\n])*+)|(?P<other>[^s/aic]++|s)"
)
_IN_PERL = re.compile(rf"(?s)(?:\A|(?<=[;~{{]))\s*+(?=s[/|#!,@%:]){_SUBSTITUTION}")


def escape(script: str, holes: Holes, *, extended: bool, path: str) -> None:
    """`path` is the file that the script works on, if there is one."""
    for piece in _PIECE.finditer(script):
        mark = piece["mark"] or "/"
        for hole in holes.within(piece["pattern"] or piece["address"] or ""):
            _as_pattern(hole, mark, extended)
        if piece["new"]:
            _escape_for_file(piece, holes, "E" * extended, path)
        elif piece["text"]:
            files.escape(path, piece["text"].lstrip("\\\n "), holes)
        for hole in holes.within(piece["new"] or piece["text"] or ""):
            hole.escape(f"\\\n&{mark}" if piece["new"] else "\\\n")
    holes.require_plain(_PIECE.sub(lambda piece: piece["other"] or "", script), "into this part of a sed script")


def escape_in_perl(code: str, holes: Holes, path: str) -> str:
    """Returns the code without its substitutions."""
    for piece in _IN_PERL.finditer(code):
        if "e" in piece["flags"]:
            holes.require_plain(piece[0], "into a substitution that is run as code")
        for hole in holes.within(piece["pattern"]):
            hole.text = _by_number(hole.spelling)
        _escape_for_file(piece, holes, "P", path)
        for hole in holes.within(piece["new"]):
            hole.text = _by_number(hole.text)
    return _IN_PERL.sub("", code)


def _by_number(text: str) -> str:
    """The one escape that Perl reads alike whatever the delimiter."""
    return re.sub(r"[^\w\x80-\U0010ffff]", lambda found: f"\\x{ord(found[0]):02x}", text)


def _escape_for_file(substitution: re.Match[str], holes: Holes, flags: str, path: str) -> None:
    """The first line that would change shows where in the file's own syntax the values land."""
    new, mark = substitution["new"], substitution["mark"]
    if not has_holes(new):
        return
    file = files.File(path, holes)
    step = Step("sed", "sed", (flags, mark.join(["s", holes.fill(substitution["pattern"]), new, ""])))
    with suppress(UnreplayableError):
        for line in file.text.splitlines():
            changed = "\n".join(replay([line], step)[0])
            if changed != line:
                file.edit(line, changed)
                return
    for hole in holes.within(new):
        hole.text = hole.spelling


def _as_pattern(hole: Hole, mark: str, extended: bool) -> None:
    if "\n" in hole.spelling:
        raise hole.refusal("into a pattern of sed, which matches line by line", "Use the edit tool.")
    special = ".*[$" + ("+?(){}|" if extended else "")
    # An escaped delimiter keeps its special meaning in some seds, and one in brackets never does.
    hole.text = "".join(
        f"[{character}]" if character in special else f"\\{character}" if character in f"\\^{mark}" else character
        for character in hole.spelling
    )
