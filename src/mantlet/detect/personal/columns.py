"""Tables such as CSV files and query results, where one heading labels every value below it."""

import re
from collections.abc import Callable, Iterator

from mantlet.detect.personal import bank, birth_date, card, ids, phone, phone_words
from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.schemes import load_schemes
from mantlet.detect.personal.triggers import Rare
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

_HEADINGS = (
    "phone", "mobile", "telefon", ",ssn", "ssn,", " ssn", "ssn\t", "social.security", "card.?n", "credit.?card",
    "account.?n", "birth", ",dob", "dob,", " dob",
    "passport", "national.?id", "tax_id",
)  # fmt: skip
TRIGGERS = tuple(
    Rare(rf"(?i){heading}[a-z_ \d]{{0,16}}\"? *(?:[,;|\t][\w ,;|\t\".-]*)?\r?\n[^\n]*[,;|\t+]") for heading in _HEADINGS
)

_LONGEST_ROW = 4096
_DELIMITERS = ",;|\t"
_HEADING_ROW = re.compile(r"[\w ,;|\t\".:#/-]+\r?")
_RULE = re.compile(r"(?:\s*[0-9]+[:\t])?[-=+|: ]{5,}\r?")
_CELLS = {mark: re.compile(rf'(?:\A|{re.escape(mark)})((?:"[^"]*"|[^{re.escape(mark)}])*+)') for mark in _DELIMITERS}
_VALUE = re.compile(r"""(?:\s*[0-9]+:[ \t])?[ "']*+(.*[^\s"'])""")
_NUMBER = re.compile(r"[-+()./ 0-9]+(?:x[0-9]+)?")

Judge = Callable[[str], Kind | None]
"""What a cell's value is, if it fits its heading."""


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    heading_end = text.rfind("\n", max(end - _LONGEST_ROW, 0), end)
    heading = around.line_before(text, heading_end, _LONGEST_ROW) if heading_end > 0 else ""
    if not _HEADING_ROW.fullmatch(heading):
        return
    cells = _CELLS[max(_DELIMITERS, key=heading.count)]
    names = cells.findall(heading)
    judges = {index: judge for index, name in enumerate(names) if (judge := _judge_for(name))}
    for start, row in _rows(text, heading_end + 1) if judges and len(names) > 1 else ():
        found = list(cells.finditer(row))
        if len(found) != len(names) or not around.digits_of(row):
            return
        for index, judge in judges.items():
            value = _VALUE.match(row, *found[index].span(1))
            if value and (kind := judge(value[1])):
                first, last = start + value.start(1), start + value.end(1)
                yield (
                    Span(first, last, kind) if kind is birth_date.KIND else around.span_from_context(first, last, kind)
                )
            elif value and _judge_for(value[1]):  # Another table begins.
                return


def _rows(text: str, start: int) -> Iterator[tuple[int, str]]:
    while row := text[start : start + _LONGEST_ROW].partition("\n")[0]:
        if not _RULE.fullmatch(row):
            yield start, row
        start += len(row) + 1


def _judge_for(heading: str) -> Judge | None:
    def names(labels: Labels) -> str:
        label = labels.before(heading, len(heading))
        return label.phrase if label and {"number", "no", "num"}.issuperset(label.gap) else ""

    heading = heading.strip()
    if names(birth_date.LABELS):
        return lambda value: birth_date.KIND if birth_date.DATE.fullmatch(value) else None
    if phrase := names(load_schemes().labels):
        return lambda value: ids.kind_of_labelled(value, phrase)
    if names(card.LABELS):
        return lambda value: card.KIND if card.is_card_number(_digits(value)) else None
    if names(bank.ACCOUNT_LABELS):
        return lambda value: bank.ACCOUNT if len(_digits(value)) >= 6 else None
    if names(phone_words.LABELS):
        return lambda value: phone.KIND if _digits(value) and phone.is_plausible(value.partition("x")[0]) else None
    return None


def _digits(value: str) -> str:
    return around.digits_of(value) if _NUMBER.fullmatch(value) else ""
