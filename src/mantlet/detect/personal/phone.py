"""Phone numbers: by an international prefix, by a spelling that only they have, or by the words around them."""

import re
from collections.abc import Iterator

lazy import phonenumbers

from mantlet.detect.personal import phone_words
from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.spellings import DASH, SPACE, with_plain_separators
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("PHONE", "phone", "PHONE")

_SPELLINGS = """999-999-9999, 999.999.9999, 9.999.999.9999, 999 999 9999, 999 999-9999,
    099 9999 9999, 099-9999-9999, 09-9999-9999, 0999-99-9999, 09 9999 9999, 099 999 9999, 0999 999 9999, 09 999 9999,
    0999 999 999, 0999-999-999, 09999 999 999, 09999 999999, 09 99 99 99 99, 09.99.99.99.99, 099 999 99 99,
    099-999 99 99, 09-999 999 99, 0999-99 99 99, 0999 99 99 99, 0999/99.99.99, 099 9999999, 099 99999999, 0999 9999999,
    0999 99999999, 099/9999999, 099/99999999, 0999/9999999, 099-9999999, 09-99999999, 0999-999 99"""
_COMMON_REGIONS = ("US", "GB", "FR", "DE", "AU", "JP", "BR", "CH", "BE", "NL", "SE", "IN", "ZA", "KR", "TR", "IL")

_GROUP = r"(?:\([0-9]{1,5}\)|[0-9]+)"
_CANDIDATE = re.compile(rf"(?:\(\+[0-9]{{1,3}}\)|(?:\+ ?)?{_GROUP})(?:(?: [-/] |[{SPACE}{DASH}./])?{_GROUP})*+")
_EXTENSION = re.compile(r"(?:,? ?(?:x|ext\.?|extension) ?[0-9]{1,6})?", re.IGNORECASE)
_EXTENSION_BEFORE = re.compile(r"(?<=[0-9]{2})x[0-9]{1,6}\Z")
_NORTH_AMERICAN = re.compile(
    r"(?:(?:00|\+)?1[-. ]?)?(?:\([0-9]{3}\)[- ]?[0-9]{3}[-. ]|[0-9]{3}[- ][0-9]{3}-|[0-9]{3}\.[0-9]{3}\.)[0-9]{4}"
)
_AREA_CODE_IN_BRACKETS = re.compile(r"(?:[08] ?)?\(\d{2,5}\)[- ]?\d{2,}(?:[-. ]\d{2,}){0,3}")
# An IP address, a decimal, a version or a social security number.
_OTHER_NUMBER = re.compile(r"\d{1,3}(?:\.\d{1,3}){3}(?:/\d+)?|\d+\.\d+|\d\.\d+\.\d{1,2}(?:\D.*)?|\d{3}-\d\d-\d{4}")
_NEXT_IN_LIST = re.compile(r"""["']?(?:,\s{0,12}|; | / |,? or |,? and )["']?""")


def triggers() -> tuple[str, ...]:
    return (
        *trigger.for_spellings(spelling.strip() for spelling in _SPELLINGS.split(",")),
        r"\d\d\)[- ]?\d\d(?:[-. ]?\d){4}",
        r"\d[-. ]\d{4}x\d",
        rf"\+ ?[1-9][-./ ()\xa0?]{{0,3}}{trigger.digits(7)}",
        r"[,:;>\"\n] ?\d{2,4}(?:[- ]\d{2,4}){2,4}[,;<\"\r\n]",  # A field, for the user's locale to judge.
        trigger.IN_SENTENCE,
        trigger.WHOLE_MESSAGE,
        *phone_words.triggers(),
    )


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    end = around.last_digit_end(text, end)
    if extension := _EXTENSION_BEFORE.search(text, max(end - 9, 0), end):
        end = extension.start()
    found = around.match_around(_CANDIDATE, text, end)
    span = found and _phone_in(text, found, end, around.region_of(settings))
    while span:
        yield span
        span = _next_in_list(text, span)


def is_plausible(number: str) -> bool:
    if not 7 <= len(around.digits_of(number)) <= 15 or not number[-1].isdigit() or number[0] in "-/":
        return False
    return not (_OTHER_NUMBER.fullmatch(number) or around.is_date(number) or around.is_timestamp(number))


def _phone_in(text: str, found: re.Match[str], at: int, region: str) -> Span | None:
    if len(found[0]) < 7:
        return None
    unconfirmed = None
    for start, stop in around.pieces(text, found, at):
        number = with_plain_separators(text[start:stop])
        if not is_plausible(number):
            continue
        last = _extension_end(text, stop)
        if not around.is_whole(text, start, last):
            continue
        is_all = (start, stop) == found.span()
        if "+" in number:
            # +1.5707963267 is a valid number in Pennsylvania, and far more often half of pi.
            if number.count(".") == 1 or text[start - 1 : start] in (")", "]", "+"):
                continue
            if (is_all or len(around.digits_of(number)) >= 10) and _is_valid(number, None):
                return Span(start, last, KIND, "pattern")
            if not unconfirmed and _could_be_international(text, start, last, number):
                unconfirmed = around.span_from_context(start, last, KIND)
        elif unconfirmed:
            continue
        elif _NORTH_AMERICAN.fullmatch(number) and not around.is_technical(text, start, last):
            return Span(start, last, KIND, "pattern")
        elif phone_words.announce(text, start, last, number) or _is_local(text, start, last, number, region):
            return around.span_from_context(start, last, KIND)
    return unconfirmed


def _extension_end(text: str, end: int) -> int:
    extension = _EXTENSION.match(text, end)
    return extension.end() if extension else end


def _could_be_international(text: str, start: int, end: int, number: str) -> bool:
    """No numbering plan knows it, but a mistyped or newly issued number still points at its owner."""
    if phone_words.announce(text, start, end, number):
        return True
    # In a diff, `+` is the sign of an added line.
    is_spelled = not number[1:].isdigit() and not number.startswith("+ ")
    if len(around.digits_of(number)) < 10 or not (is_spelled or around.is_written_by_hand(text, start, end)):
        return False
    return phonenumbers.is_possible_number_string(number, "ZZ")


def _is_local(text: str, start: int, end: int, number: str, region: str) -> bool:
    """Whether a numbering plan has this number: the user's own, or a common one if the spelling is typical."""
    if len(around.digits_of(number)) < 8 or around.is_made_up(number):
        return False
    if around.is_technical(text, start, end) or around.is_in_row_of_numbers(text, start, end):
        return False
    if _AREA_CODE_IN_BRACKETS.fullmatch(number):
        return len(around.digits_of(number)) >= 9 or around.is_written_by_hand(text, start, end)
    by_hand = around.is_written_by_hand(text, start, end)
    if region and (by_hand or not number.isdigit()) and _is_valid(number, region):
        return True
    if re.fullmatch(r"\d{3} \d{3} \d{4}", number) and _is_valid(number, "US"):
        return True
    has_trunk_prefix = number[0] == "0" and len(around.digits_of(number)) >= 9
    if not has_trunk_prefix or (number.isdigit() and not by_hand):
        return False
    return (by_hand and not number.isdigit()) or any(_is_valid(number, common) for common in _COMMON_REGIONS)


def _next_in_list(text: str, span: Span) -> Span | None:
    """One label serves `555 0100 or 555 0101`."""
    link = _NEXT_IN_LIST.match(text, span.end)
    found = link and _CANDIDATE.match(text, link.end(), link.end() + 40)
    if not found or not is_plausible(found[0]) or not around.is_whole(text, *found.span()):
        return None
    previous = text[span.start : span.end]
    alike = abs(len(found[0]) - len(previous)) <= 1 and found[0].isdigit() == previous.isdigit()
    return around.span_from_context(*found.span(), KIND) if alike else None


def _is_valid(number: str, region: str | None) -> bool:
    try:
        return phonenumbers.is_valid_number(phonenumbers.parse(number, region))
    except phonenumbers.NumberParseException:
        return False
