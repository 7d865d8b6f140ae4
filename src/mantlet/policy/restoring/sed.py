"""Values in a sed script, which is how agents edit files from the shell."""

import re

from mantlet.policy.restoring.holes import Hole, Holes

_PIECE = re.compile(
    r"(?s)s(?P<mark>[^\w\s\\])(?P<pattern>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)(?P<new>(?:\\.|(?!(?P=mark)).)*+)(?P=mark)\w*+"
    r"|/(?P<address>(?:\\.|[^/])*+)/?|[aic](?P<text>(?:\\.|[^\n])*+)|(?P<other>[^s/aic]++|s)"
)


def escape(script: str, holes: Holes, *, extended: bool) -> None:
    for piece in _PIECE.finditer(script):
        mark = piece["mark"] or "/"
        for hole in holes.within(piece["pattern"] or piece["address"] or ""):
            _as_pattern(hole, mark, extended)
        for hole in holes.within(piece["new"] or piece["text"] or ""):
            hole.text = hole.spelling
            hole.escape(f"\\\n&{mark}" if piece["new"] else "\\\n")
    holes.require_plain(_PIECE.sub(lambda piece: piece["other"] or "", script), "into this part of a sed script")


def _as_pattern(hole: Hole, mark: str, extended: bool) -> None:
    if "\n" in hole.spelling:
        raise hole.refusal("into a pattern of sed, which matches line by line", "Use the edit tool.")
    special = ".*[$" + ("+?(){}|" if extended else "")
    # An escaped delimiter keeps its special meaning in some seds, and one in brackets never does.
    hole.text = "".join(
        f"[{character}]" if character in special else f"\\{character}" if character in f"\\^{mark}" else character
        for character in hole.spelling
    )
