"""The server: letting a request in, routing it, and turning each failure into an answer."""

import logging
import socket
from collections.abc import AsyncIterator
from contextlib import AsyncExitStack, asynccontextmanager

from aiohttp import web
from yarl import URL

from mantlet.errors import LimitError, MantletError
from mantlet.guard import Guard
from mantlet.server.access import Access
from mantlet.server.api import Api
from mantlet.server.bodies import TooLargeError, Workers
from mantlet.server.gateway import Gateway
from mantlet.server.upstream import Upstream
from mantlet.wire.formats import FORMATS
from mantlet.wire.json_text import FormatError, error_body, to_bytes

_SHUTDOWN_SECONDS = 2.0
_BACKLOG = 1024
_NO_GATEWAY = "Mantlet has no such route. For the LLM gateway, start `mantlet serve` with `--upstream URL`."


class _Router:
    def __init__(self, guard: Guard, access: Access, api: Api, gateway: Gateway | None) -> None:
        self._guard = guard
        self._access = access
        self._api = api
        self._gateway = gateway

    async def answer(self, request: web.BaseRequest) -> web.StreamResponse:
        try:
            return await self._route(request)
        except web.HTTPException as error:
            return _failure(request, error.status, error.text or "", error.headers.get("Allow"))
        except MantletError as error:
            self._guard.record_error("server", error)
            return _failure(request, _status_of(error, request), str(error))

    async def _route(self, request: web.BaseRequest) -> web.StreamResponse:
        path = self._access.admit(request)
        route = path.removeprefix("/v1").removesuffix("/")
        if request.headers.get("Expect", "").lower() == "100-continue":
            await request.writer.write(b"HTTP/1.1 100 Continue\r\n\r\n")
        if route in self._api.routes:
            return await self._api.answer(request, route)
        if self._gateway is None:
            raise web.HTTPNotFound(text=_NO_GATEWAY)
        return await self._gateway.answer(request, path, route)


def _is_for_provider(request: web.BaseRequest) -> bool:
    return request.path.removesuffix("/").endswith(tuple(FORMATS))


def _status_of(error: MantletError, request: web.BaseRequest) -> int:
    if isinstance(error, TooLargeError):
        return 413
    # Providers' clients retry a 500 in silence, and show a 400.
    return 400 if isinstance(error, (FormatError, LimitError)) or _is_for_provider(request) else 500


def _failure(request: web.BaseRequest, status: int, message: str, allow: str | None = None) -> web.Response:
    """Plain text as CloakPipe sends it, or JSON as the providers do."""
    headers = {"X-Content-Type-Options": "nosniff"} | ({"Allow": allow} if allow else {})
    if not _is_for_provider(request):
        return web.Response(status=status, headers=headers, text=message)
    body = to_bytes(error_body(message, "api_error" if status >= 500 else "invalid_request_error"))
    return web.Response(status=status, headers=headers, body=body, content_type="application/json")


def _without_details(record: logging.LogRecord) -> bool:
    """aiohttp's errors quote the request, token and text included."""
    if record.exc_info and record.exc_info[0]:
        record.msg, record.args = "mantlet: a request failed with %s.", (record.exc_info[0].__name__,)
        record.exc_info = None
    return True


@asynccontextmanager
async def serving(guard: Guard, listener: socket.socket, access: Access, upstream: URL | None) -> AsyncIterator[None]:
    async with AsyncExitStack() as resources:
        workers = Workers()
        resources.callback(workers.close)
        gateway = None
        if upstream:
            provider = Upstream(upstream)
            resources.push_async_callback(provider.close)
            gateway = Gateway(guard, access, provider, workers)
        router = _Router(guard, access, Api(guard, workers), gateway)
        logger = logging.getLogger(__name__)
        logger.addFilter(_without_details)
        server = web.Server(router.answer, handler_cancellation=True, access_log=None, logger=logger)
        runner = web.ServerRunner(server, shutdown_timeout=_SHUTDOWN_SECONDS)
        await runner.setup()
        resources.push_async_callback(runner.cleanup)
        await web.SockSite(runner, listener, backlog=_BACKLOG).start()
        yield
