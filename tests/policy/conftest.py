import pytest

from mantlet import Guard


@pytest.fixture
def judge(project):
    """The verdict on a command or a tool call, under these settings."""

    def verdict(call, tool="bash", **options):
        with Guard(project, options) as guard:
            return guard.session("test").check(tool, {"command": call} if isinstance(call, str) else call)

    return verdict
