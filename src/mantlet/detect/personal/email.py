"""Email addresses, apart from the many other things that are written `a@b.c`."""

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from pathlib import Path

lazy from publicsuffixlist import PSLFILE

from mantlet.cache import cached
from mantlet.detect.personal.surroundings import escape_end, line_before
from mantlet.detect.personal.triggers import Rare
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

KIND = Kind("EMAIL", "email", "EMAIL")
TRIGGERS = (Rare(r"[\w?\xc0-\xff](?:@|%40)[-A-Za-z0-9?\xc0-\xff]{1,63}\.[A-Za-z0-9?\xc0-\xff]"),)

# Latin, Greek and Cyrillic. Scripts without spaces are left out, or a sentence would join the address.
_LETTER = r"A-Za-z0-9\xc0-\xd6\xd8-\xf6\xf8-\u024f\u0370-\u04ff"
# Matched on reversed text. The apostrophe is that of O'Brien and D'Angelo, not of a string such as f'...'.
_LOCAL_BACKWARDS = re.compile(rf"(?:[{_LETTER}_+-]|\.(?!\.)|'(?=[OoDd])){{1,64}}")
_DOMAIN = re.compile(rf"[{_LETTER}-]{{1,63}}(?:\.[{_LETTER}-]{{1,63}}){{1,8}}")
_RESERVED = re.compile(r"(?:\A|\.)example\.(?:com|org|net)\Z")
_LOGIN = re.compile(r"""(?:://[^\s/"',?]*|\b(?:ssh|scp|sftp|rsync|mosh|ssh-copy-id) (?:\S*[-./0-9]\S* ){0,6})\Z""")
_LOGIN_SIGN = re.compile("://|ssh|scp|sftp|rsync|mosh")
_PRIVATE_ENDINGS = frozenset({"local", "lan", "corp", "internal", "intranet"})
_NOT_PEOPLE = frozenset({"git", "hg", "noreply", "no-reply", "donotreply", "do-not-reply"})
# SSH names its algorithms like addresses, and `a@self.data` is a matrix product.
_NOT_MAIL_HOSTS = ("openssh.com", "libssh.org", "self.", "np.", "torch.")


def confirm(text: str, end: int, settings: Settings) -> Iterator[Span]:
    earliest = max(end - 70, 0)
    at = max(text.rfind("@", earliest, end), text.rfind("%40", earliest, end))
    encoded = text[at] == "%"
    domain = _DOMAIN.match(text, at + (3 if encoded else 1))
    host = domain and _mail_host(domain[0])
    start = _local_start(text, at)
    if not domain or not host or start == at or text[start:at].lower() in _NOT_PEOPLE:
        return
    stop = domain.start() + len(host)
    if text.startswith((":/", ":~", "(", "_"), stop) or (not encoded and _is_login(text, start)):
        return
    yield Span(start, stop, KIND, "pattern", f"{text[start:at]}@{host}" if encoded else None)


@lru_cache(maxsize=256)
def _mail_host(domain: str) -> str:
    """The domain without a sentence or file ending that ran on from it; "" if it could not receive mail."""
    labels = domain.rstrip("-").split(".")
    known = _top_level_domains()
    if labels[-1].lower() not in known and labels[-1].istitle():
        labels.pop()
    host = ".".join(labels)
    lowered = host.lower()
    if len(labels) < 2 or labels[-1].lower() not in known:
        return ""
    return "" if _RESERVED.search(lowered) or lowered.startswith(_NOT_MAIL_HOSTS) else host


def _local_start(text: str, at: int) -> int:
    local = _LOCAL_BACKWARDS.match(text[max(at - 64, 0) : at][::-1])
    start = at - local.end() if local else at
    if text[start - 1 : start] in ("\\", "[", ";", "%"):
        start = next((after for after in range(start + 1, min(start + 6, at)) if escape_end(text, after)), start)
    return at - len(text[start:at].lstrip(".+-"))


def _is_login(text: str, start: int) -> bool:
    """`ssh deploy@host` and `https://user@host` name a machine, which the model needs to see."""
    before = line_before(text, start, 120)
    return _LOGIN_SIGN.search(before) is not None and _LOGIN.search(before) is not None


@cache
def _top_level_domains() -> frozenset[str]:
    return cached("top-level-domains", [Path(__file__)], _read_top_level_domains)


def _read_top_level_domains() -> frozenset[str]:
    lines = Path(PSLFILE).read_text(encoding="utf-8").splitlines()
    endings = {line.rpartition(".")[2] for line in lines if line and not line.startswith("//")}
    return _PRIVATE_ENDINGS | endings | {ending.encode("idna").decode() for ending in endings if not ending.isascii()}
