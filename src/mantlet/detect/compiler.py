"""Rule files to plain data and Hyperscan databases. It takes seconds, so the result is cached."""

import re
from typing import Any

from mantlet.detect import catalog, separators
from mantlet.detect.scanner import compile_patterns

OPT_IN_TYPES = ("URL", "IP_ADDRESS")
"""Off by default and frequent in ordinary text, so their triggers have a database of their own."""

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
    main, opt_in = triggers()
    return {
        "database": _database(main),
        "opt_in_database": _database(opt_in) if opt_in else b"",
        "recognizers": [(each.id, each.type, each.confirm) for each in recognizers],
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


def triggers() -> tuple[list[tuple[str, int]], list[tuple[str, int]]]:
    """Each trigger with its id: those that always run, and those of the opt-in types."""
    names = sorted(word for vendor in catalog.vendors() for word in vendor["words"] if not _is_ordinary(vendor, word))
    pieces = {
        "<PASSWORD_WORD>": separators.PASSWORD_WORD,
        "<TOKEN_WORD>": separators.TOKEN_WORD,
        "<SEPARATOR>": separators.SEPARATOR,
        "<VENDOR_WORD>": "|".join(names) or "mantlet",
        "<RANDOM>": _RANDOM,
    }
    main: list[tuple[str, int]] = []
    opt_in: list[tuple[str, int]] = []
    recognizers = catalog.recognizers()
    for index, recognizer in enumerate(recognizers):
        for trigger in recognizer.triggers:
            filled = re.sub("|".join(pieces), lambda name: pieces[name[0]], trigger)
            (opt_in if recognizer.type in OPT_IN_TYPES else main).append((filled, index))
    for index, table in enumerate(catalog.pattern_tables(), len(recognizers)):
        main.append((table.get("trigger") or derive_trigger(table["pattern"]), index))
    return main, opt_in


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


def _database(entries: list[tuple[str, int]]) -> bytes:
    return compile_patterns([trigger for trigger, _ in entries], [index for _, index in entries])
