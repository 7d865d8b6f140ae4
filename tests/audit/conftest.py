import pytest

from tests.audit.logs import open_log


@pytest.fixture
def log(tmp_path):
    return open_log(tmp_path)
