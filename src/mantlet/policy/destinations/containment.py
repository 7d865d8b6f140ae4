"""Which calls send data out. After injected instructions were seen, those ask."""

import re
from collections.abc import Iterator, Sequence

from mantlet.findings import Finding
from mantlet.policy.effects.hosts import is_loopback, split_url
from mantlet.policy.effects.model import Contact, Effects
from mantlet.policy.effects.remotes import remote_urls

RULE = "injection.containment"
_REASON = "Content that this session read held injected instructions, and this call would send data to {}."
_SAFER = "If the user asked for this, one approval lifts the restriction for the session."
_ONLY_READS = r"(?i)(?:^|[_.-])(?:get|list|read|search|find|view|show|describe|resolve|status|docs?)(?:[_.-]|$)"
_ALSO_WRITES = r"(?i)(?:^|[_.-])(?:send|post|create|update|write|upload|publish|add|set|put|share|reply|run|exec)"
_LIKE_DATA = r"[?$@%=+]|[A-Za-z0-9]{20}|(?:[a-z][A-Z]|\d[A-Za-z]|[A-Za-z]\d)(?:[^/.]*?(?:[a-z][A-Z]|\d[A-Za-z])){2}"
_LONGEST_PLAIN_ADDRESS = 150


def may_send(effects: Effects) -> bool:
    return bool(effects.contacts) or effects.kind in ("mcp", "unknown")


def findings_of(all_effects: Sequence[Effects], cwd: str, on_loopback: Sequence[str]) -> Iterator[Finding]:
    """`on_loopback` are the local hosts that get a secret. One may be a tunnel or a proxy."""
    destinations = list(on_loopback)
    uses_git = any(contact.program == "git" for effects in all_effects for contact in effects.contacts)
    remotes = {_identity(url) for urls in remote_urls(cwd).values() for url in urls} if uses_git else set()
    for effects in all_effects:
        destinations += [
            each.host or "an unknown host" for each in dict.fromkeys(effects.contacts) if _sends(each, remotes)
        ]
        if effects.kind in ("mcp", "unknown") and _tool_sends(effects):
            destinations.append(f"the tool {effects.tool}")
    for destination in dict.fromkeys(destinations):
        yield Finding(RULE, _REASON.format(destination), "ask", _SAFER, destination)


def _sends(contact: Contact, remotes: set[str]) -> bool:
    if is_loopback(contact.host) or (contact.program == "git" and _identity(contact.url) in remotes):
        return False
    # An address is data too, unless it looks like that of an ordinary page.
    user, host, rest = split_url(contact.url)
    address = host + rest.partition("#")[0]
    is_plain = not user and len(address) <= _LONGEST_PLAIN_ADDRESS and not re.search(_LIKE_DATA, address)
    return contact.sends or not contact.host or not is_plain or contact.url.startswith("dns:")


def _identity(url: str) -> str:
    _, host, rest = split_url(url if "://" in url else url.replace(":", "/", 1))
    return host.lower() + rest.rstrip("/").removesuffix(".git")


def _tool_sends(effects: Effects) -> bool:
    name = effects.tool
    if name.lower().startswith(("mantlet_", "mcp__mantlet__")):
        return False
    return bool(re.search(_ALSO_WRITES, name)) or not re.search(_ONLY_READS, name)
