"""Phone numbers: by a label, by an international prefix, or by a spelling that only phone numbers have."""

import re
from collections.abc import Iterator

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal.labels import Labels
from mantlet.detect.personal.spellings import (
    DASH,
    SPACE,
    digits_trigger,
    label_triggers,
    spelling_triggers,
    with_plain_separators,
)
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("PHONE", "phone", "PHONE")

_LABELS = Labels.parse(
    """phone, phones, telephone, cellphone, tel, ph, mobile, mob, cell, fax, telefax, whatsapp, sms, msisdn, landline,
    hotline, helpline, voicemail, contact number, contact no, callback number, telefon, telefonnummer, rufnummer,
    handy, handynummer, mobil, téléphone, teléfono, telefone, telefoon, telefoonnummer, telefonu, móvil, celular,
    cellulare, puhelin, tlf, телефон, тел, 电话, 手机, 電話, 携帯, 전화, 휴대폰"""
)
_HINTS = Labels.parse(
    """call, called, calling, dial, ring, text, texted, reach, reached, reachable, contact, message, messages,
    answering, number, office, desk, home, work, direct, registered, erreichbar, anrufen, appelez, appeler,
    joindre, llamar, llámame, ligue, chiamare"""
)
"""Common words, which count only when they lead straight to something that is spelled like a phone number."""
_LINKS = frozenset(
    """me us him her them you back at on to is via under directly anytime now please
    unter au moi al para il""".split()  # noqa: SIM905
)
_SUFFIX_WORDS = "office|fax|mobile|cell|home|work|phone|tel|desk|direct"

_SPELLINGS = """999-999-9999, 999.999.9999, 9.999.999.9999, 999 999 9999, 999 999-9999, 999) 999-9999, 999)999-9999,
    999) 999 9999, 999)-999-9999, 99) 9999 9999, 99) 9999-9999, 99) 99999-9999, 099) 9999 9999,
    0999) 999 9999, 09999) 999999, 099 9999 9999, 099-9999-9999, 09-9999-9999, 09 9999 9999, 0999 999 9999,
    0999 999 999, 09999 999 999, 09999 999999, 09 99 99 99 99, 09.99.99.99.99, 099 999 99 99, 0999 99 99 99,
    099 9999999, 099 99999999, 0999 9999999, 0999 99999999, 099/9999999, 099/99999999, 0999/9999999, 09-99999999,
    0999999999, 09999999999, 999 999 999, 999 99 99 99, 99999 99999"""
_COMMON_REGIONS = ("US", "GB", "FR", "DE", "AU", "JP", "BR", "CH", "BE", "NL")

_GROUP = r"(?:\([0-9]{1,5}\)|[0-9]+)"
_EXTENSION = r"(?i:,? ?(?:x|ext\.?|extension) ?[0-9]{1,6})"
_CANDIDATE = re.compile(
    rf"(?P<number>(?:\(\+[0-9]{{1,3}}\)|(?:\+ ?)?{_GROUP})(?:(?: [-/] |[{SPACE}{DASH}./])?{_GROUP})*+){_EXTENSION}?"
)
_NORTH_AMERICAN = re.compile(
    r"(?:(?:00|\+)?1[-. ]?)?(?:\([0-9]{3}\)[- ]?[0-9]{3}[-. ]|[0-9]{3}[- ][0-9]{3}-|[0-9]{3}\.[0-9]{3}\.)[0-9]{4}"
)
# An IP address, a decimal, a version or a social security number.
_OTHER_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}|\d+\.\d+|\d\.\d+\..*|\d{3}-\d\d-\d{4}")
_SUFFIX = re.compile(rf"[ -]\(?(?:{_SUFFIX_WORDS})\b(?![:=]| [a-z0-9])", re.IGNORECASE)
_NEXT_IN_LIST = re.compile(r"""["']?(?:, ?|; | / |,? or |,? and )["']?""")


def triggers() -> tuple[str, ...]:
    spellings = [spelling.strip() for spelling in _SPELLINGS.split(",")]
    return (
        *spelling_triggers(spellings),
        r"\d[-.]\d{4}x\d",
        r"\+ ?[1-9](?:[-./ ()\xa0?]{0,3}\d){7}",
        *label_triggers(_LABELS.phrases, digits_trigger(7)),
        *label_triggers(_HINTS.phrases, digits_trigger(7), gap=r"[-A-Za-z :.?#(\n\"']{1,24}"),
        rf"(?i)\d\d[ -]\(?(?:{_SUFFIX_WORDS})\b",
    )


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    while text[end - 1].isalpha() or text[end - 1] in "(- ":  # Back over a label that follows its number.
        end -= 1
    found = around.match_around(_CANDIDATE, text, end)
    span = found and _phone_in(text, found, around.region_of(settings))
    while span:
        yield span
        span = _next_in_list(text, span)


def _phone_in(text: str, found: re.Match[str], region: str) -> Span | None:
    start, end = found.span("number")
    number = with_plain_separators(found["number"])
    if not number.lstrip("(").startswith("+") and (known := _NORTH_AMERICAN.search(number)):
        first, last = start + known.start(), start + known.end()
        last = found.end() if last == end else last
        if around.is_whole(text, first, last) and not around.is_technical(text, first, last):
            return Span(first, last, KIND, "pattern")
    for stop in around.shorter_ends(text, start, end):
        piece, last = number[: stop - start], found.end() if stop == end else stop
        if not _is_plausible(piece) or not around.is_whole(text, start, last):
            continue
        if _is_international(text, start, piece, whole=stop == end):
            return Span(start, last, KIND, "pattern")
        if "+" not in piece and (
            _is_announced(text, start, last, piece) or _is_local(text, start, last, piece, region)
        ):
            return around.span_from_context(start, last, KIND)
    # No numbering plan knows it, but a mistyped number still points at its owner.
    if "+" in number and _is_plausible(number) and around.is_whole(text, *found.span()):
        spaced = " " in number.strip("+ ") or number.count("-") > 1
        if (spaced and _has_phone_length(number)) or _is_announced(text, start, found.end(), number):
            return around.span_from_context(start, found.end(), KIND)
    return None


def _is_plausible(number: str) -> bool:
    if not 7 <= len(around.digits_of(number)) <= 15 or not number[-1].isdigit():
        return False
    return not (_OTHER_NUMBER.fullmatch(number) or around.is_date(number))


def _is_international(text: str, start: int, number: str, whole: bool) -> bool:
    # +1.5707963267 is a valid number in Pennsylvania, and far more often half of pi.
    if "+" not in number or number.count(".") == 1 or text[start - 1 : start] in (")", "]", "+"):
        return False
    return (whole or len(around.digits_of(number)) >= 10) and _is_valid(number, None)


def _is_announced(text: str, start: int, end: int, number: str) -> bool:
    if around.is_timestamp(number):
        return False
    if _LABELS.before(text, start):
        return True
    spelled = not number.isdigit() or number.startswith("0")
    if _SUFFIX.match(text, end):
        return spelled or len(number) >= 10
    hint = _HINTS.before(text, start)
    if not hint or not _LINKS.issuperset(hint.gap) or around.is_technical(text, start, end):
        return False
    if hint.phrase == "number":
        return bool({"my", "her", "his", "our", "your", "their"} & {*around.words(around.line_before(text, start, 24))})
    return spelled or (bool(hint.gap) and hint.phrase != "message") or hint.phrase in ("office", "desk")


def _is_local(text: str, start: int, end: int, number: str, region: str) -> bool:
    """Whether a numbering plan has this number: the user's own, or a common one if the spelling is typical."""
    typical = not number.isdigit() and (number[0] in "0(" or re.fullmatch(r"\d{3} \d{3} \d{4}", number))
    regions = ((region,) if region else ()) + (_COMMON_REGIONS if typical else ())
    if not regions or len(around.digits_of(number)) < 9:
        return False
    if around.is_technical(text, start, end) or around.is_in_row_of_numbers(text, start, end):
        return False
    return any(_is_valid(number, candidate) for candidate in (regions if number[0] in "0(" else regions[:2]))


def _next_in_list(text: str, span: Span) -> Span | None:
    """One label serves `555 0100 or 555 0101`."""
    link = _NEXT_IN_LIST.match(text, span.end)
    found = link and _CANDIDATE.match(text, link.end(), link.end() + 40)
    if not found or not _is_plausible(found["number"]) or not around.is_whole(text, *found.span()):
        return None
    alike = (
        abs(len(found[0]) - (span.end - span.start)) <= 1
        and found[0].isdigit() == text[span.start : span.end].isdigit()
    )
    return around.span_from_context(*found.span(), KIND) if alike else None


def _is_valid(number: str, region: str | None) -> bool:
    import phonenumbers

    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False


def _has_phone_length(number: str) -> bool:
    import phonenumbers

    return len(around.digits_of(number)) >= 10 and phonenumbers.is_possible_number_string(number, "ZZ")
