"""HTTP requests with a bound on size and time."""

import time
import zlib
from collections.abc import Mapping
from functools import cache
from http.client import HTTPException
from urllib.error import HTTPError
from urllib.request import HTTPSHandler, OpenerDirector, Request, build_opener
lazy import ssl

from mantlet import limits
from mantlet.version import __version__

RESPONSE_BYTES = 128 * limits.MIB


class UncheckedError(Exception):
    """A lookup has no answer. The message says why, and holds no address, since one can hold a key."""


class UnreachableError(UncheckedError):
    """The server did not answer at all."""


class StatusError(UncheckedError):
    def __init__(self, status: int) -> None:
        super().__init__(f"the server answered with status {status}")
        self.status = status


def fetch(url: str, deadline: float, headers: Mapping[str, str] | None = None, body: bytes | None = None) -> bytes:
    """`deadline` is a time on the monotonic clock."""
    try:
        request = Request(url, body, {"User-Agent": f"mantlet/{__version__}", "Accept-Encoding": "gzip"})
        for name, value in (headers or {}).items():
            if name == "Authorization":
                request.add_unredirected_header(name, value)
            else:
                request.add_header(name, value)
        response = _opener().open(request, timeout=_seconds_left(deadline))
    except HTTPError as error:
        error.close()
        raise StatusError(error.code) from None
    except OSError, HTTPException, ValueError:
        raise UnreachableError("the server cannot be reached") from None
    try:
        with response:
            data = bytearray()
            while len(data) <= RESPONSE_BYTES and _seconds_left(deadline) and (chunk := response.read1(limits.MIB)):
                data += chunk
            if response.length and len(data) <= RESPONSE_BYTES:
                raise HTTPException
        if response.headers.get("Content-Encoding") == "gzip":
            data = bytearray(zlib.decompressobj(zlib.MAX_WBITS | 16).decompress(data, RESPONSE_BYTES + 1))
    except OSError, HTTPException, zlib.error:
        raise UncheckedError("the answer broke off") from None
    if len(data) > RESPONSE_BYTES:
        raise UncheckedError(f"the answer is larger than the limit of {RESPONSE_BYTES // limits.MIB} MiB")
    return bytes(data)


def is_web_address(text: str) -> bool:
    return text.lower().startswith(("http://", "https://"))


def _seconds_left(deadline: float) -> float:
    seconds = deadline - time.monotonic()
    if seconds <= 0:
        raise UncheckedError("no answer came in time")
    return seconds


@cache
def _opener() -> OpenerDirector:
    # One context for all requests: loading the trusted certificates takes longer than a lookup.
    return build_opener(HTTPSHandler(context=ssl.create_default_context()))
