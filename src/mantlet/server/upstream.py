"""The provider behind the gateway: its address, and which headers cross in each direction."""

import urllib.request
from collections.abc import Container

import aiohttp
from multidict import CIMultiDict, CIMultiDictProxy
from yarl import URL

from mantlet.errors import MantletError

_CONNECT_SECONDS = 30
_READ_BUFFER_BYTES = 32 * 1024
LOOPBACK_HOSTS = ("localhost", "127.0.0.1", "::1")
# They describe one connection, or a body as it was before the gateway changed it.
_NOT_PASSED = frozenset(
    {"connection", "keep-alive", "proxy-authenticate", "proxy-authorization", "proxy-connection", "te", "trailer"}
    | {"transfer-encoding", "upgrade", "expect", "host", "alt-svc"}
    | {"content-length", "content-encoding", "accept-encoding", "content-md5", "content-digest"}
)


def parse_address(text: str) -> URL:
    try:
        url = URL(text)
        if url.scheme in ("http", "https") and url.host and not (url.query or url.user or url.fragment):
            return url
    except ValueError:
        pass
    raise MantletError("The upstream must be a plain http or https address, such as https://api.anthropic.com.")


def passed_on(headers: CIMultiDictProxy[str], also_not: Container[str] = ()) -> CIMultiDict[str]:
    dropped = _NOT_PASSED | {name.strip() for name in headers.get("Connection", "").lower().split(",")}
    return CIMultiDict(
        (name, value) for name, value in headers.items() if name.lower() not in dropped and name.lower() not in also_not
    )


class Upstream:
    def __init__(self, address: URL) -> None:
        self.host = address.host
        self._base = str(address).rstrip("/")
        self._proxy = _proxy_for(address)
        self._client = aiohttp.ClientSession(
            connector=aiohttp.TCPConnector(limit=0),
            timeout=aiohttp.ClientTimeout(total=None, sock_connect=_CONNECT_SECONDS),
            cookie_jar=aiohttp.DummyCookieJar(),  # One caller's cookies are not for the next.
            skip_auto_headers=("User-Agent", "Accept", "Content-Type"),
            read_bufsize=_READ_BUFFER_BYTES,
        )

    async def send(
        self, method: str, path: str, query: str, headers: CIMultiDict[str], body: bytes | None
    ) -> aiohttp.ClientResponse:
        """`path` is as the client gave it. Base URLs are written with and without `/v1`, and one is enough."""
        if self._base.endswith("/v1"):
            path = path.removeprefix("/v1")
        url = URL(f"{self._base}{path}?{query}" if query else self._base + path, encoded=True)
        return await self._client.request(
            method, url, headers=headers, data=body, proxy=self._proxy, allow_redirects=False
        )

    async def close(self) -> None:
        await self._client.close()


def _proxy_for(address: URL) -> str | None:
    """aiohttp's own `trust_env` would also add credentials from `.netrc`."""
    if address.host in LOOPBACK_HOSTS or urllib.request.proxy_bypass(str(address.host)):
        return None
    return urllib.request.getproxies().get(address.scheme)
