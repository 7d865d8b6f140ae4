"""Payment card numbers. One number in ten passes the Luhn check, so the issuer's prefix or a label must agree."""

import re
from collections.abc import Iterator

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.spellings import DASH, SPACE, digits_trigger, label_triggers, spelling_of
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("CREDIT_CARD", "credit-card", "CREDIT_CARD")

_LABELS = Labels.parse(
    """card, cards, credit card, debit card, card number, card no, cc, ccn, ccnum, pan, visa, mastercard, amex,
    american express, maestro, diners, jcb, unionpay, kreditkarte, kartennummer, karte, carte, tarjeta, cartão,
    carta, карта, карты, 卡号, 信用卡, カード, 카드"""
)
_ISSUED = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                                  # Visa
    | (?:5[0-8]|2[2-7]|6[0-7]|35|81)\d{14} | (?:6[025]|35)\d{17}  # Mastercard, Maestro, Mir, Discover, UnionPay, JCB
    | 3[47]\d{13} | (?:1800|2131)\d{11}                        # American Express, early JCB
    | 3(?:0[0-59]|[689]\d)\d{11}                               # Diners Club""",
    re.VERBOSE,
)
_GROUPED = ("9999 9999 9999 9999", "9999 9999 9999 9999 999", "9999 999999 99999", "9999 999999 9999",
            "9999 9999 9999 999", "9999 9999 9999 99", "9999 9999 9999 9", "9999 9999 99999")  # fmt: skip
_CANDIDATE = re.compile(rf"[0-9]+(?:[{SPACE}{DASH}.][0-9]+)*+")
_EXPIRY = re.compile(r"\s+[01]\d/\d\d")
_LOG_LINE = re.compile(r"\d\d:\d\d:\d\d|\b(?:INFO|DEBUG|WARN|TRACE)\b")
_BARE_NUMBER_IN_CODE = re.compile(r"""(?:[=(\[*+/<>~^&-]|["']:|\d,|\breturn)\s*\Z""")


def triggers() -> tuple[str, ...]:
    return (
        r"(?:^|[^\d.])(?:[2-6]\d{3}[-. \xa0?]\d{4}(?:[-. \xa0?]\d{4}|\d\d[-. \xa0?]\d{3})[-. \xa0?\d]\d"
        r"|(?:4\d|5[0-8]|2[2-7]|6[0-7]|3[04-9]|81)\d{12,14}\b|(?:1800|2131)\d{11}\b)",
        r"[a-z] 4\d{12}(?:\d{6})?\b",
        r"^\s*\d{13,19}\s*$",
        *label_triggers(_LABELS.phrases, digits_trigger(12)),
    )


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    found = around.match_around(_CANDIDATE, text, end)
    if not found:
        return
    for start, stop in around.pieces(text, *found.span()):
        number = around.digits_of(text[start:stop])
        if not 12 <= len(number) <= 19 or len(set(number)) == 1 or not around.is_whole(text, start, stop):
            continue
        if (_is_evident(text, start, stop, number) or _LABELS.before(text, start)) and _passes_luhn(number):
            yield around.span_from_context(start, stop, KIND)
            return


def _is_evident(text: str, start: int, end: int, number: str) -> bool:
    """Whether it looks like a card with no label to say so."""
    if around.is_whole_message(text, start, end):
        return len(number) >= 13 and _ISSUED.fullmatch(number) is not None
    if not _ISSUED.fullmatch(number) or around.is_technical(text, start, end):
        return False
    spelling = spelling_of(text[start:end])
    if len(spelling) > len(number):
        in_table = " " in spelling and around.is_in_row_of_numbers(text, start, end) and not _EXPIRY.match(text, end)
        return re.sub("[-.]", " ", spelling) in _GROUPED and not in_table
    line = around.line_before(text, start, 160)
    return not (_LOG_LINE.search(line) or _BARE_NUMBER_IN_CODE.search(line[-12:]))


def _passes_luhn(number: str) -> bool:
    from stdnum import luhn

    return bool(luhn.is_valid(number))
