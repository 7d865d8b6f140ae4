"""Input past a limit is refused within a cap on memory and processor time."""

import resource

import pytest

from mantlet import limits
from tests.running import mantlet


def capped():
    resource.setrlimit(resource.RLIMIT_DATA, (512 * limits.MIB,) * 2)
    resource.setrlimit(resource.RLIMIT_CPU, (60, 60))


@pytest.mark.parametrize(
    ("arguments", "piece", "count", "status", "said"),
    [
        (["mask"], b"a", limits.TEXT_CHARS + 1, 2, b"limit"),
        (["check", "-"], b"a", limits.COMMAND_CHARS + 1, 3, b"longer than"),
        (["check", "-"], b"$(", 100_000, 3, b"nested"),
        (["check", "--tool", "other", "--args", '{"a":' * 500 + "1" + "}" * 500], b"", 0, 2, b"nested"),
    ],
    ids=["text", "command", "shell nesting", "argument nesting"],
)
def test_past_a_limit(project, arguments, piece, count, status, said):
    mantlet("check", "ls", cwd=project)  # Compiles the rules, which the cap is not about.
    result = mantlet(*arguments, stdin=piece * count, cwd=project, preexec_fn=capped)
    assert result.returncode == status
    assert said in result.stdout + result.stderr
