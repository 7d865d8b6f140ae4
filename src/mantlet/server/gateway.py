"""The LLM gateway: mask a request, send it on, and restore the reply. What it cannot mask, it does not send."""

import re
import time
from collections.abc import AsyncIterator

import aiohttp
from aiohttp import web

from mantlet.errors import MantletError
from mantlet.guard import Guard
from mantlet.server.access import Access, session_id
from mantlet.server.bodies import Workers, read_all, read_request
from mantlet.server.upstream import Upstream, passed_on
from mantlet.wire import Reply
from mantlet.wire.formats import FORMATS
from mantlet.wire.json_text import error_body
from mantlet.wire.request import RequestMasker
from mantlet.wire.sse import KEEP_ALIVE, Event

_MODELS = re.compile(r"/models(?:/\w[\w.:@-]{0,100})?")
_SILENCE_SECONDS = 10


class Gateway:
    def __init__(self, guard: Guard, access: Access, upstream: Upstream, workers: Workers) -> None:
        self._access = access
        self._upstream = upstream
        self._workers = workers
        self._masker = RequestMasker(guard)

    async def answer(self, request: web.BaseRequest, path: str, route: str) -> web.StreamResponse:
        if request.headers.get("Upgrade", "").lower() == "websocket":
            # On this status Codex falls back to HTTP.
            raise web.HTTPUpgradeRequired(text="Mantlet's gateway does not carry WebSockets. Use HTTP.")
        if route == "/api/hello":  # Claude Code's probe.
            return web.Response()
        if request.method == "GET" and _MODELS.fullmatch(route):
            return await self._forward(request, path, None, None)
        if request.method != "POST" or route not in FORMATS:
            routes = ", ".join(f"/v1{known}" for known in FORMATS)
            raise web.HTTPNotFound(
                text=f"Mantlet cannot mask this route, and did not forward it. It takes POST {routes}."
            )

        layout, reply_type = FORMATS[route]
        caller, conversation = self._access.caller(request), session_id(request)
        data = await read_request(request)

        def prepare() -> tuple[bytes, Reply | None, bool]:
            masked = self._masker.mask(layout, data, caller, conversation)
            return masked.body, reply_type(masked.restoring) if reply_type else None, masked.streams

        return await self._forward(request, path, *await self._workers.run(prepare, len(data)))

    async def _forward(
        self, request: web.BaseRequest, path: str, body: bytes | None, reply: Reply | None, streams: bool = False
    ) -> web.StreamResponse:
        headers = passed_on(request.headers, self._access.own_headers(request))
        if body is not None and headers.get("Content-Type", "").lower() != "application/json; charset=utf-8":
            headers["Content-Type"] = "application/json"
        try:
            answer = await self._upstream.send(request.method, path, request.rel_url.raw_query_string, headers, body)
            # Leaving this block early, as when the client has gone, closes the connection to the provider.
            async with answer:
                return await self._relay(request, answer, reply, streams)
        except (aiohttp.ClientError, TimeoutError) as error:
            # The text of other errors quotes the URL, whose query may hold a key.
            cause = error.strerror if isinstance(error, OSError) and error.strerror else type(error).__name__
            raise web.HTTPBadGateway(text=f"Mantlet got no answer from {self._upstream.host}: {cause}.") from None

    async def _relay(
        self, request: web.BaseRequest, answer: aiohttp.ClientResponse, reply: Reply | None, streams: bool
    ) -> web.StreamResponse:
        if "Location" in answer.headers and 300 <= answer.status < 400:
            # The client would follow it with the unmasked request.
            raise web.HTTPBadGateway(text="The upstream redirects elsewhere. Give `--upstream` its final address.")
        headers = passed_on(answer.headers)
        if reply is None or answer.status >= 300:
            chunks: AsyncIterator[bytes] = answer.content.iter_any()
        elif "event-stream" in answer.content_type or (streams and "json" not in answer.content_type):
            chunks = self._restored(answer, reply)
        else:
            try:
                whole = await read_all(answer.content)
                restored = await self._workers.run(lambda: reply.restore(whole), len(whole))
            except MantletError as error:
                raise web.HTTPBadGateway(text=str(error)) from None
            return web.Response(status=answer.status, headers=headers, body=restored)

        response = web.StreamResponse(status=answer.status, headers=headers)
        try:
            await response.prepare(request)
            async for chunk in chunks:
                await response.write(chunk)  # Waits for a slow client, and so stops reading from the provider.
        except aiohttp.ClientError, ConnectionError:
            # A reply that broke off must not look complete.
            if request.transport:
                request.transport.close()
        return response

    async def _restored(self, answer: aiohttp.ClientResponse, reply: Reply) -> AsyncIterator[bytes]:
        last_sent = time.monotonic()
        try:
            async for data in answer.content.iter_any():
                reply.receive(data)
                ready = await self._workers.run(reply.process) if reply.may_block else reply.process()
                # Clients give up on a silent stream, and a long file takes minutes to write.
                if ready or time.monotonic() - last_sent > _SILENCE_SECONDS:
                    yield ready or KEEP_ALIVE
                    last_sent = time.monotonic()
            yield await self._workers.run(reply.finish)
        except MantletError as error:
            yield bytes(Event(error_body(str(error), "api_error"), [b"event: error"]))
