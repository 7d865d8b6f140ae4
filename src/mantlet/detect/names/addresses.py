"""Street addresses, by their form. Most models know towns and countries, but not streets or house numbers."""

import re
from collections.abc import Iterator

_NAME = r"[A-ZÀ-ÞĀ-Ž][\w'’-]{0,30}\.?"
_HOUSE = r"[0-9]{1,5}(?:[A-Za-z]|[-/][0-9]{1,4})?\b"
_ENGLISH_STREET = (
    "Street|St|Avenue|Ave|Road|Rd|Lane|Ln|Drive|Dr|Boulevard|Blvd|Court|Ct|Place|Pl|Square|Sq|Terrace|Close|Crescent"
    "|Way|Parkway|Pkwy|Highway|Hwy|Circle|Trail|Gardens|Grove|Row|Mews|Plaza|Broadway"
)
_STREET_ENDING = "straße|strasse|str\\.|weg|platz|allee|gasse|straat|laan|gracht|plein|gatan|vägen|gade|vej|veien|katu"
_STREET_WORD = "Calle|Avenida|Plaza|Paseo|Carrer|Rua|Praça|Via|Viale|Piazza|Corso|ul\\."
_LATIN_NAME = rf"(?:(?:d[aeiou]s?|del|della|l[ae]s?) ){{0,2}}(?:[dl]['’])?{_NAME}"

_STREET = (
    rf"{_HOUSE} (?:(?:{_NAME}|[0-9]{{1,3}}(?:st|nd|rd|th)) ){{1,4}}(?:{_ENGLISH_STREET})\b(?: [NS][EW]\b)?",
    rf"(?:{_NAME}(?:{_STREET_ENDING})|{_NAME}[- ](?:Straße|Strasse|Str\.|Weg|Platz|Allee)) {_HOUSE}",
    rf"{_HOUSE}(?: bis)?,? (?i:rue|avenue|boulevard|place|chemin|allée|quai|impasse)(?: {_LATIN_NAME}){{1,3}}",
    rf"(?:{_STREET_WORD})(?: {_LATIN_NAME}){{1,4}},? {_HOUSE}",
    r"P\.? ?O\.? Box [0-9]{1,6}",
)
_BREAK = r"\.?(?:, ?|,?\r?\n *)"
_UNIT = rf"(?:{_BREAK}| )(?:(?:Apt|Apartment|Suite|Ste|Unit|Flat|Floor)\.? |#)\w{{1,6}}"
_TOWN = rf"{_NAME}(?: {_NAME}){{0,2}}"
_POSTCODE = r"(?:[0-9]{4,5}(?:-[0-9]{4})?|[A-Z]{1,2}[0-9][A-Z0-9]? [0-9][A-Z]{2}|[A-Z][0-9][A-Z] [0-9][A-Z][0-9])\b"
_PLACE = rf"{_BREAK}(?:{_TOWN},? (?:[A-Z]{{2,3}} )?{_POSTCODE}|[0-9]{{2,5}}(?:[- ][0-9]{{2,3}}| [A-Z]{{2}})? {_NAME})"
_ADDRESS = re.compile(rf"\b(?:{'|'.join(_STREET)})(?:{_UNIT})?(?:{_PLACE})?")


def addresses(passage: str) -> Iterator[tuple[int, int]]:
    for found in _ADDRESS.finditer(passage):
        yield found.start(), found.start() + len(found[0].rstrip("."))
