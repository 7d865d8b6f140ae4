"""Payment card numbers. One number in ten passes the Luhn check, so the issuer's prefix or a label must agree."""

import re
from collections.abc import Iterator

lazy from stdnum import luhn

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.spellings import DASH, SPACE, spelling_of
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("CREDIT_CARD", "credit-card", "CREDIT_CARD")

LABELS = Labels.parse(
    """card, cards, credit card, debit card, card number, card no, cc, ccn, ccnum, cc number, pan, visa, mastercard,
    amex, american express, maestro, diners, jcb, unionpay, kreditkarte, kartennummer, karte, carte, tarjeta, cartão,
    carta, карта, карты, 卡号, 信用卡, カード, 카드"""
)
_COMMON = re.compile(
    r"""4\d{12}(?:\d{3}){0,2}                                     # Visa
    | (?:5[0-8]|2[2-7]|6[0-7]|35|81)\d{14} | (?:6[025]|35)\d{17}  # Mastercard, Maestro, Mir, Discover, UnionPay, JCB
    | 3[47]\d{13} | (?:1800|2131)\d{11}                           # American Express, early JCB
    | 3[0689]\d{12}                                              # Diners Club""",
    re.VERBOSE,
)
_MAESTRO = re.compile(r"(?:5[06-8]|6|0604)\d+")
"""Of any length, so too many other numbers fit: it counts only where a person wrote it."""
_GROUPED_STARTS = ("9999 9999 9999", "9999 9999 99999", "9999 999999 9999", "9999 999999 99999")
_GROUPED = re.compile(r"9999(?:(?:[-. ]9999){2,3}(?:[-. ]9{1,5})?|[-. ]9{4,6}[-. ]9{4,5})")
_CANDIDATE = re.compile(rf"[0-9]+(?:[{SPACE}{DASH}.][0-9]+)*+")
_EXPIRY = re.compile(r"""["']?[\s,;|]+["']?(?i:exp\w*\W{0,3})?[01]\d/\d\d(?:\d\d)?(?![\d/])""")
_BARE_NUMBER_IN_CODE = re.compile(r"""(?:[=(\[*+/<>~^&-]|["']:|\d,|\breturn)\s*\Z""")


def triggers() -> tuple[str, ...]:
    return (
        *trigger.for_spellings(start.replace(" ", mark) for start in _GROUPED_STARTS for mark in " -."),
        # Not after `=` or a key's colon, where logs keep their long ids.
        r"(?:^|[\n\t\"'`,;|>#]|\\n|[^\":=] |[A-Za-z]:)"
        r"(?:(?:4\d|5[0-8]|2[2-7]|6[0-7]|3[04-9]|81)\d{12,14}|(?:1800|2131)\d{11}|4\d{12}|[46]\d{18})(?:\W|$)",
        r"\d{12}[\"']?[\s,;|]{1,3}[\"']?[01]\d/\d\d",
        r"^\d{12,19} [a-z]",
        trigger.IN_SENTENCE,
        trigger.WHOLE_MESSAGE,
        *trigger.for_labels(LABELS.phrases, trigger.digits(12)),
        trigger.for_other_scripts(trigger.digits(12)),
    )


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    end = around.last_digit_end(text, end)
    if text[end - 3 : end - 2] == "/":  # Back over the expiry date.
        end = around.last_digit_end(text, end - 5)
    found = around.match_around(_CANDIDATE, text, end)
    if not found or len(found[0]) < 12:
        return
    for start, stop in around.pieces(text, found, end):
        number = around.digits_of(text[start:stop])
        if not is_card_number(number) or not around.is_whole(text, start, stop):
            continue
        if _is_evident(text, start, stop, number) or LABELS.before(text, start):
            yield around.span_from_context(start, stop, KIND)
            return


def is_card_number(digits: str) -> bool:
    if not 12 <= len(digits) <= 19 or len(set(digits)) == 1:
        return False
    return bool(luhn.is_valid(digits))


def _is_evident(text: str, start: int, end: int, number: str) -> bool:
    """Whether it looks like a card with no label to say so."""
    is_common = _COMMON.fullmatch(number) is not None
    if not (is_common or _MAESTRO.fullmatch(number)):
        return False
    if _EXPIRY.match(text, end):
        return True
    if around.is_technical(text, start, end):
        return False
    spelling = spelling_of(text[start:end])
    if len(spelling) > len(number):
        in_table = " " in spelling and around.is_in_row_of_numbers(text, start, end)
        return _GROUPED.fullmatch(spelling) is not None and not in_table
    if around.is_written_by_hand(text, start, end):
        return True
    in_code = _BARE_NUMBER_IN_CODE.search(around.line_before(text, start, 12))
    return is_common and not in_code and not around.is_in_log(text, start)
