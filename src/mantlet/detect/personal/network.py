"""IP addresses and URLs. Both are off by default, and those of the machine itself are never masked."""

import ipaddress
import re
from collections.abc import Iterator

from mantlet.detect.personal import surroundings as around
from mantlet.detect.span import Kind, Span
from mantlet.settings.model import Settings

IP_ADDRESS = Kind("IP_ADDRESS", "ip-address", "IP_ADDRESS")
URL = Kind("URL", "url", "URL")

IP_TRIGGERS = (r"\d\.\d{1,3}\.\d{1,3}\.\d", r"(?i)[\da-f]{4}:[\da-f]{0,4}::?[\da-f]")
URL_TRIGGERS = (r"(?i)(?:https?|ftps?|wss?)://[\w\[]", r"\bwww\.\w")

_IP_CANDIDATE = re.compile(
    r"(?<![\w.])(?:[0-9]{1,3}(?:\.[0-9]{1,3}){3}|(?:[0-9A-Fa-f]{0,4}:){2,7}[0-9A-Fa-f]{1,4}(?:(?:\.[0-9]{1,3}){3})?)"
    r"(?!\w|\.[0-9])"
)
_URL_START = re.compile(r"(?:https?|ftps?|wss?)://[\w\[]|(?<![/\w])www\.\w", re.IGNORECASE)
_URL_REST = re.compile(r"""(?:[^\s<>"'`\\()\[\]{}\x00-\x1f]|\([^\s()]{0,200}\)|\[[^\s\[\]]{0,200}\]){0,8192}+""")
_LOCAL_URL = re.compile(r"\w+://(?:[^/@]*@)?(?:(?:[\w-]+\.)*localhost|127(?:\.\d+){3}|0\.0\.0\.0|\[::1?\])(?![\w.@-])")


def confirm_ip_address(text: str, end: int, settings: Settings) -> Iterator[Span]:
    found = around.match_around(_IP_CANDIDATE, text, end)
    if not found or around.words(around.line_before(text, found.start(), 12))[-1:] == ["version"]:
        return
    try:
        address = ipaddress.ip_address(found[0])
    except ValueError:
        return
    is_netmask = found[0].startswith("255.")
    if not (address.is_loopback or address.is_unspecified or is_netmask):
        yield Span(*found.span(), IP_ADDRESS)


def confirm_url(text: str, end: int, settings: Settings) -> Iterator[Span]:
    opening = _URL_START.search(text, max(end - 9, 0), end)
    rest = opening and _URL_REST.match(text, opening.start())
    if rest and not _LOCAL_URL.match(rest[0]):
        yield Span(rest.start(), rest.start() + len(rest[0].rstrip(".,;:!?*")), URL)
