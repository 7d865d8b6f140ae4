"""Spellings such as `999-99-9999`, where 9 is any digit and A any capital."""

import string

SPACE = r" \xa0\u2009\u202f"
DASH = r"\-\u2010-\u2013\u2212"

# Word processors and web pages part digits with these.
_SPACES_AND_DASHES = str.maketrans("\xa0\u2009\u202f\u2010\u2011\u2012\u2013\u2212", "   -----")
_SHAPES = _SPACES_AND_DASHES | str.maketrans(string.digits + string.ascii_uppercase, "9" * 10 + "A" * 26)


def spelling_of(value: str) -> str:
    return value.translate(_SHAPES)


def with_plain_separators(value: str) -> str:
    return value.translate(_SPACES_AND_DASHES)
