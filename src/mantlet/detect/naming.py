"""What a name says about the value that it holds, and whose secret that is."""

from collections.abc import Sequence
from enum import IntEnum
from functools import cache, lru_cache
from typing import NamedTuple

from mantlet.detect.rulebook import Vendor, rulebook
from mantlet.detect.shapes import words_of
from mantlet.detect.span import Kind

_LONGEST_LABEL = 40
_ENDINGS = ("apikey", "token", "key", "secret", "api", "search", "client", "app", "io")
"""What people join to a vendor's name."""


class Secrecy(IntEnum):
    NONE = 0
    KEY = 1
    """Secret if the value is long and random."""
    TOKEN = 2
    """Secret if the value looks made by a machine."""
    SHORT_PASSWORD = 3
    """A password, unless the value is a plain word."""
    PASSWORD = 4


class Name(NamedTuple):
    secrecy: Secrecy
    harmless: bool
    """It has a secret word, but names something else: `public_key`, `token_url`."""
    vendor: Vendor | None


@lru_cache(maxsize=2048)
def read_name(name: str) -> Name:
    parts = words_of(name)
    words = rulebook().words
    # Words have no digits, but names such as Auth0 do.
    vendor = vendor_among(parts) or rulebook().vendor(name.lower().partition("_")[0])
    graded = [(secrecy, index) for index in range(len(parts)) if (secrecy := secrecy_at(parts, index))]
    if not graded:
        return Name(Secrecy.NONE, False, vendor)
    secrecy, index = graded[-1]
    before, after = parts[max(0, index - 1) : index], parts[index + 1 :]
    if words["harmless_before"].intersection(before) or words["harmless_after"].intersection(after):
        return Name(Secrecy.NONE, True, vendor)
    if secrecy is Secrecy.KEY and (vendor or max(graded)[0] > Secrecy.KEY):
        secrecy = Secrecy.TOKEN
    if after:  # As in `PASSWORD_PROD`, but also `passwordTooShort`.
        secrecy = min(secrecy, Secrecy.TOKEN)
    return Name(secrecy, False, vendor)


def secrecy_at(parts: Sequence[str], index: int) -> Secrecy:
    """The secrecy of one word. Long words count at the end of a joined one too, as in `PGPASSWORD`."""
    part = parts[index]
    words = rulebook().words
    if part == "key" and index and parts[index - 1] in words["key_kinds"]:
        return Secrecy.TOKEN
    if secrecy := _secrecies().get(part):
        return secrecy
    if part.endswith(("password", "passwd", "secret")):
        return Secrecy.PASSWORD
    if part.endswith(("token", "apikey")):
        return Secrecy.TOKEN
    if part.endswith("key") and (part[:-3] in words["key_kinds"] or rulebook().vendor(part[:-3])):
        return Secrecy.TOKEN
    if part.endswith(("pass", "pwd")) and part[:-4] not in ("by", "com", "sur", "low", "high", "band", "ol", ""):
        return Secrecy.SHORT_PASSWORD
    return Secrecy.NONE


def vendor_among(parts: Sequence[str]) -> Vendor | None:
    """The vendor that these words name, alone or joined. The last one counts, and a distinctive one above all."""
    found = None
    for start in range(len(parts)):
        vendor = _vendor_starting(*parts[start : start + 3])
        if vendor and (found is None or found.ordinary or not vendor.ordinary):
            found = vendor
    return found


@lru_cache(maxsize=2048)
def _vendor_starting(*parts: str) -> Vendor | None:
    joined = ["".join(parts[:count]) for count in (3, 2, 1)]
    stems = [parts[0].removesuffix(ending) for ending in _ENDINGS if parts[0].endswith(ending)]
    return next(filter(None, map(rulebook().vendor, joined + stems)), None)


def label_of(name: str) -> str:
    """A name as the middle of a placeholder: `dbPassword` gives `DB_PASSWORD`."""
    plain = name.isascii() and name.isupper() and name.replace("_", "").isalnum()
    label = name if plain else "_".join(words_of(name)).upper()
    return label[-_LONGEST_LABEL:].lstrip("_0123456789").rstrip("_") or "SECRET"


def context_kind(rule: str, name: str, vendor: Vendor | None) -> Kind:
    """The kind of a value that only its surroundings give away."""
    if vendor is None:
        return Kind("ENV_VAR_SECRET" if name.isupper() else "CONFIG_SECRET", rule, label_of(name))
    label = label_of(name if read_name(name).vendor else f"{vendor.id}_{name}")
    type_ = "AWS_CREDENTIALS" if vendor.id == "aws" else "API_KEY"
    return Kind(type_, f"{vendor.id}.context", label, vendor.hosts, vendor.programs)


@cache
def _secrecies() -> dict[str, Secrecy]:
    lists = {
        "key": Secrecy.KEY,
        "token": Secrecy.TOKEN,
        "short_token": Secrecy.TOKEN,
        "short_password": Secrecy.SHORT_PASSWORD,
        "password": Secrecy.PASSWORD,
    }
    return {word: secrecy for name, secrecy in lists.items() for word in rulebook().words[name]}
