"""Rule files to plain data and Hyperscan databases. It takes seconds, so the result is cached."""

import re
from typing import Any

from mantlet.detect import catalog, separators
from mantlet.detect.scanner import compile_patterns

_LONGEST_TRIGGER_RUN = 16
_REGEX_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(?P<least>\d+)(?:,\d*)?\}[+?]?|.", re.DOTALL)
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\\\[])*\)")

_RANDOM_EVIDENCE = (
    "[A-Za-z][0-9]+[A-Za-z]+[0-9]",
    "[0-9][A-Za-z]+[0-9]+[A-Za-z]",
    "[A-Z0-9][a-z]{1,2}[A-Z0-9]+[a-z]{1,2}[A-Z0-9]",
    "[a-z0-9]{16}|[A-Z0-9]{16}|[A-Za-z0-9]{28}",
    "-[0-9a-f]{4}-[0-9a-f]{4}-",
)
_RANDOM = rf"(?:{'|'.join(_RANDOM_EVIDENCE)})[\w+/.~%-]*(?:[^\w+/.~%-]|\z)"
"""Ends one character after a run that may be random, so that each run costs one callback."""


def compile_rules() -> dict[str, Any]:
    recognizers = catalog.recognizers()
    patterns = catalog.pattern_tables()
    return {
        "database": compile_patterns(triggers()),
        "recognizers": [(each.id, each.confirm) for each in recognizers],
        "patterns": [
            (tuple(catalog.kind_of(table)), table["pattern"], table["value"], table.get("look_back", 256))
            for table in patterns
        ],
        "vendors": {
            word: (vendor["id"], tuple(vendor["hosts"]), tuple(vendor["programs"]), _is_ordinary(vendor, word))
            for vendor in reversed(catalog.vendors())
            for word in vendor["words"]
        },
        "words": {name: frozenset(words.split()) for name, words in catalog.read("context/words.toml").items()},
    }


def triggers() -> list[tuple[str, int]]:
    """Each trigger with the index of its rule."""
    pieces = {
        "<PASSWORD_WORD>": separators.PASSWORD_WORD,
        "<TOKEN_WORD>": separators.TOKEN_WORD,
        "<SEPARATOR>": separators.SEPARATOR,
        "<RANDOM>": _RANDOM,
    }
    by_rule = [
        [re.sub("|".join(pieces), lambda name: pieces[name[0]], trigger) for trigger in recognizer.triggers]
        for recognizer in catalog.recognizers()
    ]
    by_rule += [[table.get("trigger") or derive_trigger(table["pattern"])] for table in catalog.pattern_tables()]
    return [(trigger, index) for index, own in enumerate(by_rule) for trigger in own]


def derive_trigger(pattern: str) -> str:
    """The pattern up to its first long repeat. Hyperscan is slow to compile long counts, and reports every end."""
    plain = _LOOKAROUND.sub("", pattern).replace("(?P<secret>", "(?:")
    branches, kept, depth, cut = [], "", 0, False
    for piece in _REGEX_PIECE.finditer(plain):
        depth += (piece[0] == "(") - (piece[0] == ")")
        if piece[0] == "|" and depth == 0:
            branches.append(kept)
            kept, cut = "", False
        elif cut:
            continue
        elif depth == 0 and int(piece["least"] or 0) >= 8:
            kept += f"{{{min(int(piece['least']), _LONGEST_TRIGGER_RUN)}}}"
            cut = True
        else:
            kept += piece[0]
    return "|".join([*branches, kept])


def _is_ordinary(vendor: dict[str, Any], word: str) -> bool:
    return bool(vendor.get("ordinary")) or word != vendor["words"][0] or len(word) < 4
