"""`mantlet serve`."""

import asyncio
import os
import signal
import socket
import sys
from contextlib import AbstractAsyncContextManager, suppress
from urllib.parse import urlsplit

import click

from mantlet.cli.context import open_guard
from mantlet.errors import MantletError
from mantlet.guard import Guard
from mantlet.printable import printable
from mantlet.server.access import Access
from mantlet.server.app import serving
from mantlet.server.upstream import LOOPBACK_HOSTS, parse_address

_HOST = "127.0.0.1"
_TOKEN_BYTES = 16
# While a thread masks a large request, each socket call of the other streams waits this long for its turn.
_SWITCH_SECONDS = 0.0002


@click.command()
@click.option("--port", type=click.IntRange(0, 65535), default=3100, show_default=True, help="0 picks a free port.")
@click.option("--token", help="The token that callers must give. By default one is generated and kept.")
@click.option("--upstream", metavar="URL", help="Also be a gateway to this provider, as https://api.anthropic.com.")
def serve(port: int, token: str | None, upstream: str | None) -> None:
    """Run the HTTP API and LLM gateway for this project, on this machine only."""
    address = None if upstream is None else parse_address(upstream)
    with _listen(port) as listener:
        port = listener.getsockname()[1]
        if upstream and _is_own(upstream, port):
            raise MantletError("The upstream is this server itself. Give the provider's address.")
        guard = _open_guard(port)
        token = guard.secret("the server's token")[:_TOKEN_BYTES].hex() if token is None else token
        server = serving(guard, listener, Access(token), address)
        base = f"http://{_HOST}:{port}/{token}"
        lines = [f"Mantlet is serving {printable(guard.project_path)} at {base}", f"  HTTP API: {base}/v1"]
        if address:
            lines += [f"  Gateway to {address}:", f"    ANTHROPIC_BASE_URL={base}", f"    OPENAI_BASE_URL={base}/v1"]
        sys.setswitchinterval(_SWITCH_SECONDS)
        with suppress(KeyboardInterrupt):
            asyncio.run(_run(server, "\n".join(lines)))


def _listen(port: int) -> socket.socket:
    try:
        return socket.create_server((_HOST, port))
    except OSError as error:
        cause = os.strerror(error.errno) if error.errno else error
        raise MantletError(f"Cannot listen on port {port}: {cause}. Choose another with --port.") from None


def _open_guard(port: int) -> Guard:
    guard = open_guard("server")
    if not _is_own(guard.settings.base_url or "", port):
        return guard
    # The settings that send other programs here apply to this one too, and it would ask itself without end.
    return open_guard("server", quiet=True, overrides={"baseUrl": None})


def _is_own(url: str, port: int) -> bool:
    with suppress(ValueError):
        return urlsplit(url).hostname in LOOPBACK_HOSTS and urlsplit(url).port == port
    return False


async def _run(server: AbstractAsyncContextManager[None], greeting: str) -> None:
    stopped = asyncio.Event()
    with suppress(NotImplementedError):  # Windows.
        asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
    async with server:
        click.echo(greeting)
        await stopped.wait()
