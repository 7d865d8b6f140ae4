import pytest

from mantlet import Guard
from tests.wire.providers import AWKWARD, PROVIDERS


@pytest.fixture
def guard(project):
    with Guard(project, {"redactValues": [AWKWARD]}) as guard:
        yield guard


@pytest.fixture(params=PROVIDERS, ids=lambda provider: type(provider).__name__)
def provider(request):
    return request.param
