"""IBANs, bank codes and domestic account numbers."""

import re
from collections.abc import Iterator

lazy from stdnum import bic, iban
lazy from stdnum.iso7064 import mod_97_10

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.spellings import DASH, SPACE
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

IBAN = Kind("IBAN", "iban", "IBAN")
BIC = Kind("BIC_SWIFT", "bic", "BIC")
ACCOUNT = Kind("ACCOUNT_NUMBER", "account-number", "ACCOUNT_NUMBER")

IBAN_TRIGGERS = (
    r"[A-Z]{2}\d\d(?:[-. \xa0?]?[A-Z\d]){5}[-. \xa0?]?(?:\d[A-Z\d]|[A-Z]\d)[A-Z\d]",
    r"[A-Z]{2}\d\d ?[A-Z]{4} ?[A-Z]{4} ?[A-Z\d]{4}",
    r"(?:^|\W)[a-z]{2}\d\d ?(?:[a-z]{4}|\d{4}|[a-z]\d{3}) ?\d{4} ?\d\d",
    trigger.Rare(r"(?i)iban\D{0,24}\d\d(?:[-. \xa0?]?[a-z\d]){8}"),
)
_IBAN_START = re.compile(r"[A-Za-z]{2} ?[0-9]{2}")
_IBAN_GROUP = re.compile(rf"(?:[{SPACE}{DASH}.]|  )?([A-Za-z0-9]+)")
_HEX_ID = re.compile(r"[a-f]{2}[0-9]+[a-f][0-9a-f]*\b")
_IBAN_LENGTHS = range(14, 35)
_IBAN_LABELS = Labels(["iban"])
_IBAN_SPELLING = re.compile(r"[A-Z]{2}[0-9]{2}(?: ?[A-Z0-9]{4}){2,7}(?:[A-Z0-9]{1,3}| [0-9]{1,3})?\b")
_UNREGISTERED_IBAN = re.compile(r"(?![A-F0-9]+\Z)[A-Z]{2}[0-9]{2}[A-Z]{0,4}[0-9]{9,}")

_BIC_LABELS = Labels.parse("bic, swift, swift code, bic code, swift bic, bank code, bank identifier code")
_BIC_CANDIDATE = re.compile(r"\b[A-Z]{4} ?[A-Z]{2} ?[A-Z0-9]{2}(?:[A-Z0-9]{3}| XXX| [0-9]{3})?\b")

ACCOUNT_LABELS = Labels.parse(
    """account number, account no, account num, account nr, acct, acc no, a c no, bank account, checking account,
    savings account, current account, routing number, routing no, routing, aba, sort code, transit number, bsb, bban,
    clabe, kontonummer, konto nr, bankleitzahl, blz, numéro de compte, número de cuenta, número da conta,
    conta corrente, numero di conto, rekeningnummer, numer konta, 账号, 口座番号, 계좌"""
)
_ACCOUNT_CANDIDATE = re.compile(rf"[0-9]+(?:[{SPACE}{DASH}][0-9]+)*+")


def bic_triggers() -> tuple[str, ...]:
    return trigger.for_labels(_BIC_LABELS.phrases, r"[A-Z]{4} ?[A-Z]{2} ?[A-Z0-9]{2}", gap=r"[^\d\n]{0,20}")


def account_triggers() -> tuple[str, ...]:
    return (
        *trigger.for_labels(ACCOUNT_LABELS.phrases, trigger.digits(6)),
        trigger.for_other_scripts(trigger.digits(6)),
    )


def confirm_iban(text: str, end: int, settings: Settings) -> Iterator[Span]:
    for opening in _IBAN_START.finditer(text, max(end - 24, 0), end):
        start = opening.start()
        if text[start - 1 : start].isalnum() and text[start - 1].isascii() and not around.escape_end(text, start):
            continue
        if _HEX_ID.match(text, start):
            continue
        readings = list(_iban_readings(text, start))
        for is_iban in (_is_registered, _has_check_digits):
            if stop := next((stop for stop, compact in readings if is_iban(compact)), None):
                yield Span(start, stop, IBAN, "pattern")
                return
        # A mistyped IBAN still points at its owner.
        if _IBAN_LABELS.before(text, start) and (spelled := _IBAN_SPELLING.match(text, start)):
            yield around.span_from_context(*spelled.span(), IBAN)
            return


def _iban_readings(text: str, start: int) -> Iterator[tuple[int, str]]:
    """Each place where an IBAN that begins at `start` could end, with its characters up to there."""
    compact, position = "", start
    while len(compact) < _IBAN_LENGTHS.stop and (group := _IBAN_GROUP.match(text, position, start + 80)):
        compact, position = compact + group[1], group.end()
        if len(compact) in _IBAN_LENGTHS:
            yield position, compact


def _is_registered(compact: str) -> bool:
    # National check digits are left out: the IBAN's own two are proof enough.
    return bool(iban.is_valid(compact, check_country=False))


def _has_check_digits(compact: str) -> bool:
    """Many countries use IBANs without being in the registry."""
    return _UNREGISTERED_IBAN.fullmatch(compact) is not None and bool(mod_97_10.is_valid(compact[4:] + compact[:4]))


def confirm_bic(text: str, end: int, settings: Settings) -> Iterator[Span]:
    found = around.match_around(_BIC_CANDIDATE, text, end)
    label = found and _BIC_LABELS.before(text, found.start())
    # Many capitalised words have a country in the right place, such as COMPILER and PACKAGES.
    if not found or not label or not {"is", "number", "no"}.issuperset(label.gap):
        return
    if label.phrase == "swift" and around.line_before(text, found.start()).endswith(("Swift ", "swift ")):
        return
    if bic.is_valid(found[0]):
        yield Span(*found.span(), BIC)


def confirm_account(text: str, end: int, settings: Settings) -> Iterator[Span]:
    found = around.match_around(_ACCOUNT_CANDIDATE, text, end)
    if not found or not 6 <= len(around.digits_of(found[0])) <= 26 or not around.is_whole(text, *found.span()):
        return
    before = around.line_before(text, found.start()).lower()
    label = ACCOUNT_LABELS.before(text, found.start())
    announced = (label and len(label.gap) <= 3) or before.rstrip(": ").endswith(("account #", "account#"))
    # A cloud account's number is in every resource name, and the model has to read those.
    if announced and "aws" not in before and not around.is_date(found[0]):
        yield around.span_from_context(*found.span(), ACCOUNT)
