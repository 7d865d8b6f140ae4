import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=150, database=None)
settings.load_profile("seeded")

REPOSITORY = Path(__file__).parent.parent
RULE_CACHE = REPOSITORY / ".pytest_cache" / "mantlet"


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """A throwaway HOME and MANTLET_HOME for every test. Compiled rules are shared, because they take seconds."""
    folder = tmp_path_factory.mktemp("home")
    for name in list(os.environ):
        if name.startswith(("MANTLET_", "XDG_", "AGT_", "OPENCODE_", "CLOAKPIPE_")):
            monkeypatch.delenv(name)
    monkeypatch.setenv("HOME", str(folder))
    monkeypatch.setenv("MANTLET_HOME", str(folder / "mantlet"))
    monkeypatch.setenv("MANTLET_CACHE_DIR", str(RULE_CACHE))
    # Tests of package lookups switch them on again, against a mock registry.
    monkeypatch.setenv("MANTLET_CHECK_PACKAGES", "false")
    return folder


@pytest.fixture
def project(tmp_path, monkeypatch):
    folder = tmp_path / "project"
    folder.mkdir()
    monkeypatch.chdir(folder)
    return folder


@pytest.fixture
def guard(project):
    from mantlet import Guard

    with Guard(project) as guard:
        yield guard


@pytest.fixture
def session(guard):
    return guard.session("test")
