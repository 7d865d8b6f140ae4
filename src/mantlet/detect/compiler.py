"""Rule files to plain data and Hyperscan databases. It takes seconds, so the result is cached."""

import re
from typing import Any

from mantlet.detect import catalog, separators
from mantlet.detect.personal import catalog as personal
from mantlet.detect.personal import gate
from mantlet.detect.personal.finder import ADDRESS_TYPES
from mantlet.detect.personal.triggers import Rare
from mantlet.detect.rulebook import FIRST_PERSONAL, KEYWORD, NUMBER
from mantlet.detect.scanner import compile_patterns

_LONGEST_TRIGGER_RUN = 16
_REGEX_PIECE = re.compile(r"\\.|\[\^?\]?(?:\\.|[^\]\\])*\]|\{(?P<least>\d+)(?:,\d*)?\}[+?]?|.", re.DOTALL)
_LOOKAROUND = re.compile(r"\(\?<?[=!](?:\\.|\[(?:\\.|[^\]\\])*\]|[^()\\\[])*\)")

_RANDOM_EVIDENCE = (
    "[A-Za-z][0-9]+[A-Za-z]+[0-9]",
    "[0-9][A-Za-z]+[0-9]+[A-Za-z]",
    "[A-Z0-9][a-z]{1,2}[A-Z0-9]+[a-z]{1,2}[A-Z0-9]",
    "[a-z][A-Z]{2,}[a-z]{1,3}[A-Z]{2}",
    "[A-Za-z][0-9]{5}|[0-9]{6}[A-Za-z]|[a-z][0-9]+[a-z]{5}|[A-Z][0-9]+[A-Z]{5}",
    "[0-9]{8}-[0-9]{4}-",
)
_RANDOM = rf"(?:{'|'.join(_RANDOM_EVIDENCE)})[\w+/.~%-]*(?:[^\w+/.~%-]|\z)"
"""Ends one character after a run that may be random, so that each run costs one callback."""
_VENDORS_PER_TRIGGER = 40
"""Hyperscan refuses a pattern with many more."""

Entries = list[tuple[str, int]]


def compile_rules() -> dict[str, Any]:
    recognizers = catalog.recognizers()
    patterns = catalog.pattern_tables()
    return {
        "databases": {name: compile_patterns(entries) for name, entries in triggers().items()},
        "personal": [each.confirm for each in personal.RECOGNIZERS],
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


def triggers() -> dict[str, Entries]:
    """Each database's triggers, with their ids."""
    stages: dict[str, Entries] = {
        "words": [("PII_", KEYWORD), *((each, NUMBER) for each in gate.AFTER_OTHER_SCRIPT)],
        "runs": [],
        "grouped-numbers": [(each, NUMBER) for each in gate.GROUPED],
        "unbroken-numbers": [(each, NUMBER) for each in gate.UNBROKEN],
        "near-numbers": [],
        "addresses": [],
    }
    for index, rule in enumerate(catalog.recognizers()):
        own = [filled for each in rule.triggers for filled in _filled(each)]
        if rule.has_literal:
            stages["words"] += [(trigger, index) for trigger in own]
        else:
            stages["runs"] += [(trigger + gate.ONE_ENGINE, index) for trigger in own]
    for index, table in enumerate(catalog.pattern_tables(), len(catalog.recognizers())):
        stages["words"].append((table.get("trigger") or derive_trigger(table["pattern"]), index))
    for index, recognizer in enumerate(personal.RECOGNIZERS, FIRST_PERSONAL):
        usual = "addresses" if recognizer.type in ADDRESS_TYPES else "near-numbers"
        for trigger in recognizer.triggers:
            stages["words" if isinstance(trigger, Rare) else usual].append((trigger, index))
    return stages


def _filled(trigger: str) -> list[str]:
    pieces = {
        "<PASSWORD_WORD>": separators.PASSWORD_WORD,
        "<TOKEN_WORD>": separators.TOKEN_WORD,
        "<SEPARATOR>": separators.SEPARATOR,
        "<BRAND>": "|".join(catalog.read("context/words.toml")["brands"].split()),
        "<RANDOM>": _RANDOM,
    }
    filled = re.sub("|".join(pieces), lambda name: pieces[name[0]], trigger)
    if "<VENDOR>" not in filled:
        return [filled]
    names = sorted(word for vendor in catalog.vendors() for word in vendor["words"] if not _is_ordinary(vendor, word))
    groups = (names[start : start + _VENDORS_PER_TRIGGER] for start in range(0, len(names), _VENDORS_PER_TRIGGER))
    return [filled.replace("<VENDOR>", "|".join(group)) for group in groups]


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
