"""Dates of birth. Only a label tells one from any other date."""

import re
from collections.abc import Iterator

from mantlet.detect.personal import surroundings as around
from mantlet.detect.personal import triggers as trigger
from mantlet.detect.personal.labels import Labels
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("DATE_OF_BIRTH", "date-of-birth", "DATE_OF_BIRTH")

LABELS = Labels.parse(
    """dob, d o b, date of birth, birth date, birthday, bday, born, geboren, geb, geburtsdatum, geburtstag,
    date de naissance, né le, née le, fecha de nacimiento, nacido, nacida, data de nascimento, nascido, nascida,
    data di nascita, nato il, nata il, geboortedatum, födelsedatum, data urodzenia, дата рождения, 生年月日,
    出生日期, 生日, 생년월일"""
)
_YEAR = r"(?:19|20)[0-9]{2}"
_DAY = r"[0-3]?[0-9]"
_MONTH_NAME = (
    r"(?:jan|ene|gen|f[eé][bv]|m[aä][ryi]|mrt|a[pbv]r|mag|mei|ju[nli]|giu|lug|aug|ago|aoû|se[pt]|o[ckut]t|nov|d[eéi][cz])"
    r"[a-zé]{0,7}\.?"
)
DATE = re.compile(
    rf"""(?<![0-9A-Za-z])(?:
        {_YEAR}[-./][01]?[0-9][-./]{_DAY} | {_YEAR}[01][0-9][0-3][0-9]
      | {_DAY}([-./ ])\ ?{_DAY}\1\ ?(?:{_YEAR}|[0-9]{{2}})
      | {_DAY}(?:st|nd|rd|th|er|\.)?[-/ ]?(?:of\ |de\ )?{_MONTH_NAME},?[-/ ]?(?:de\ )?(?:{_YEAR}|[0-9]{{2}})
      | {_MONTH_NAME}\ {_DAY}(?:st|nd|rd|th)?,?\ {_YEAR}
    )(?![0-9]) | {_YEAR}[年년]\ ?[01]?[0-9][月월]\ ?{_DAY}[日일]""",
    re.IGNORECASE | re.VERBOSE,
)


def triggers() -> tuple[str, ...]:
    return (*trigger.for_labels(LABELS.phrases, r"\d"), trigger.for_other_scripts(r"\d\d(?:\d\d)?[-./?] ?\d"))


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    found = around.match_around(DATE, text, end)
    label = found and LABELS.before(text, found.start())
    # `Happy Birthday Ann (2014-01-22)` is a greeting.
    if found and label and not (label.phrase == "birthday" and text[found.start() - 1] == "("):
        # Other things happened on that day too, so the date is masked only here.
        yield Span(*found.span(), KIND)
