"""The words that show a number to be a phone's: a label before or after it, or a sentence about calling."""

import re

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.labels import Labels

LABELS = Labels.parse(
    """phone, phones, telephone, cellphone, tel, ph, mobile, mob, cell, fax, telefax, whatsapp, sms, msisdn, landline,
    hotline, helpline, voicemail, contact number, contact no, callback number, telefon, telefonnummer, rufnummer,
    handy, handynummer, mobil, téléphone, tél, teléfono, telefone, telefoon, telefoonnummer, telefonu, móvil, celular,
    cellulare, puhelin, tlf, телефон, тел, 电话, 手机, 電話, 携帯, 전화, 휴대폰"""
)
_AMBIGUOUS_LABELS = frozenset({"cell", "mobile", "mob", "ph", "handy", "sms"})
_HINTS = Labels.parse(
    """call, called, calling, dial, ring, text, reach, reached, reachable, contact, answering, office, desk, home, work,
    direct, my number, erreichbar, anrufen, appelez, appeler, joindre, llamar, llámame, ligue, chiamare"""
)
"""Common words, which count only when they lead straight to something that is spelled like a phone number."""
_RARE_HINTS = ("call me", "call us", "text me", "reach", "desk", "office", "my number")
_LINKS = frozenset(
    """me us him her them you back at on to is via under directly anytime now please number phone no
    unter au moi al para il""".split()  # noqa: SIM905
)
_ABOUT_CALLING = re.compile(
    r"\b(?:call(?:s|ed|ing)?|dial(?:s|l?ed|l?ing)?|ring|rang|text(?:s|ed|ing)?|reach(?:ed|able)?|contact\w*"
    r"|answer(?:s|ing)|picks? up|messages?|registered|sms|(?:tele)?phoned?|mobile|fax\w*|voicemail|in touch"
    r"|(?:my|her|his|our|your|their) (?:\w+ )?number)\b",
    re.IGNORECASE,
)
_RANGE_OR_AMOUNT = re.compile(r"\d{1,3}(?: \d{3})* 000|\d+0 ?- ?\d+[09]|\d+ / \d+|(?:\d )+\d")
_SUFFIXES = ("office", "fax", "mobile", "cell", "home", "work", "phone", "tel", "desk", "direct")
_SUFFIX = re.compile(rf"[ -]\(?(?:{'|'.join(_SUFFIXES)})\b(?![:=/]| [a-z0-9])", re.IGNORECASE)


def triggers() -> tuple[str, ...]:
    return (
        *trigger.for_labels(LABELS.phrases, trigger.digits(7)),
        *trigger.for_labels(_RARE_HINTS, trigger.digits(7), gap=r"[-A-Za-z :.?#(]{1,24}"),
        trigger.for_common_words(_HINTS.phrases, trigger.digits(7)),
        trigger.for_other_scripts(trigger.digits(7)),
        rf"(?i)\d\d[ -]\(?(?:{'|'.join(_SUFFIXES)})",
        *(trigger.Rare(rf"(?i)\d\d{mark}{suffix}\W") for mark in " -" for suffix in ("office", "fax", "mobile")),
    )


def announce(text: str, start: int, end: int, number: str) -> bool:
    is_spelled = not number.isdigit() or (number[0] == "0" and len(number) >= 9)
    if label := LABELS.before(text, start):
        return is_spelled or label.phrase not in _AMBIGUOUS_LABELS or _LINKS.issuperset(label.gap)
    if _SUFFIX.match(text, end):
        return is_spelled or len(number) >= 10
    if around.is_technical(text, start, end) or _RANGE_OR_AMOUNT.fullmatch(number):
        return False
    hint = _HINTS.before(text, start)
    if hint and _LINKS.issuperset(hint.gap) and (is_spelled or hint.gap or hint.phrase in ("office", "desk")):
        return True
    if not around.is_in_sentence(text, start, end) or around.is_made_up(number):
        return False
    before = around.line_before(text, start, 80)
    if not is_spelled and (len(number) < 9 or around.words(before)[-1:] in (["message"], ["call"])):
        return False
    return _ABOUT_CALLING.search(before + text[end : end + 48].partition("\n")[0]) is not None
