"""Hosts in one spelling, however a URL disguises them."""

import re
from collections.abc import Iterable

lazy from ada_url import URL

_PLAIN_NAME = re.compile(r"(?:[a-z0-9_-]{1,63}\.){0,12}(?!0x)[a-z][a-z0-9_-]{0,62}|127\.0\.0\.1")
_URL = re.compile(r"(?:jdbc:)?[A-Za-z][A-Za-z0-9+.-]{0,30}://")
_LOOPBACK = r"(?:.+\.)?localhost|127(?:\.\d+){3}|0\.0\.0\.0|::1?|host\.docker\.internal"


def is_url(word: str) -> bool:
    return "://" in word and _URL.match(word) is not None


def split_url(url: str) -> tuple[str, str, str]:
    """The user info, the host with its port, and the rest. The scheme is optional, as it is for curl."""
    if scheme := _URL.match(url):
        url = url[scheme.end() :]
    elif url[:7].lower().startswith(("http:/", "https:/", "http:\\", "https:\\")):
        url = url.partition(":")[2]
    url = url.lstrip("/\\") if not scheme or scheme[0].lower().startswith("http") else url
    authority = url.partition("/")[0].partition("?")[0].partition("#")[0]
    user, _, host = authority.rpartition("@")
    return user, host, url[len(authority) :]


def origin_of(url: str) -> str:
    """The scheme and host alone, since the rest may be a secret."""
    return f"{url.partition('://')[0]}://{split_url(url)[1]}"


def hosts_of_url(url: str) -> tuple[str, ...]:
    """Each host that some client would contact; "" stands for one that cannot be told."""
    url = url.strip()
    user, host, _ = split_url(url)
    # Database URLs can list several hosts, and JDBC puts its options after a semicolon.
    hosts = [normalise(name) for name in host.partition(";")[0].split(",")[:8]]
    if "\\" in user or "\\" in host:  # Browsers end the host at a backslash, and curl does not.
        hosts.append(normalise(split_url(url.replace("\\", "/"))[1]))
    if "$" in user.partition(":")[0] and ":" not in user and "$(" in user:
        hosts.append("")  # A command's output in front of the `@` can hold a slash, and so be the host.
    if "$(" in host and not is_loopback(hosts[0]):
        hosts.append("")  # In place of the port, it can hold an `@`.
    return tuple(dict.fromkeys(hosts))


def normalise(host: str) -> str:
    """A host, perhaps with a port, as resolvers read it."""
    if host.startswith("["):
        name = host.partition("]")[0].partition("%")[0] + "]"
    elif host.count(":") > 1:
        name = f"[{host}]"
    else:
        name = host.partition(":")[0].lower().rstrip(".")
    if _PLAIN_NAME.fullmatch(name):
        return name
    if not name or "$" in name or "{" in name or len(name) > 1024:
        return ""
    try:
        name = URL(f"http://{name}/").hostname.rstrip(".")
    except ValueError:
        return ""
    return _unmap(name.strip("[]"))


def _unmap(host: str) -> str:
    """An IPv4 address that was written as IPv6."""
    mapped = re.fullmatch(r"(?:::ffff|64:ff9b:|:):([0-9a-f]{1,4}):([0-9a-f]{1,4})", host)
    if not mapped:
        return host
    return ".".join(str(byte) for group in mapped.groups() for byte in int(group, 16).to_bytes(2))


def is_loopback(host: str) -> bool:
    return re.fullmatch(_LOOPBACK, host) is not None


def belongs_to(host: str, hosts: Iterable[str]) -> bool:
    """Whether `host` is one of `hosts`, or a subdomain of one."""
    names = (name.lower().removeprefix("*.") for name in hosts)
    return any(name and (host == name or host.endswith("." + name)) for name in names)
