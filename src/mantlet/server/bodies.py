"""Reading a request's body within the limit, and working on it without holding up other requests."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor

from aiohttp import StreamReader, web
from aiohttp.http_exceptions import HttpProcessingError

from mantlet import limits
from mantlet.errors import LimitError
from mantlet.wire.json_text import FormatError

_LARGE_BYTES = limits.MIB
# Most of them wait: for a package registry, or for the detector at `baseUrl`.
_THREADS = 16
_TOO_LARGE = f"The body is larger than the limit of {limits.REQUEST_BYTES // limits.MIB} MiB."


class TooLargeError(LimitError):
    pass


async def read_request(request: web.BaseRequest) -> bytes:
    """The body, which aiohttp has decompressed."""
    if (request.content_length or 0) > limits.REQUEST_BYTES:
        raise TooLargeError(_TOO_LARGE)
    try:
        return await read_all(request.content)
    except web.RequestPayloadError, HttpProcessingError:
        raise FormatError("The body is cut short, or is not compressed as its Content-Encoding says.") from None


async def read_all(content: StreamReader) -> bytes:
    chunks, size = [], 0
    while chunk := await content.readany():
        chunks.append(chunk)
        size += len(chunk)
        if size > limits.REQUEST_BYTES:
            raise TooLargeError(_TOO_LARGE)
    return b"".join(chunks)


class Workers:
    """Large bodies take turns on a thread of their own, so that small ones never queue behind them."""

    def __init__(self) -> None:
        self._small = ThreadPoolExecutor(_THREADS, "mantlet")
        self._large = ThreadPoolExecutor(1, "mantlet-large")

    async def run[T](self, work: Callable[[], T], size: int = 0) -> T:
        pool = self._large if size > _LARGE_BYTES else self._small
        return await asyncio.get_running_loop().run_in_executor(pool, work)

    def close(self) -> None:
        for pool in (self._small, self._large):
            pool.shutdown(cancel_futures=True)
