import threading

import pytest

from tests.server.running import Provider, in_thread


@pytest.fixture
def provider():
    with Provider() as provider:
        threading.Thread(target=provider.serve_forever, args=(0.005,), daemon=True).start()
        yield provider
        provider.shutdown()


@pytest.fixture
def mantlet(guard, provider, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "127.0.0.1")
    with in_thread(guard, provider.url) as mantlet:
        yield mantlet
