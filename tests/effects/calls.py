"""Random tool calls, mostly nonsense, for judging only. None is ever run."""

import re
from pathlib import Path

from mantlet.policy.effects import programs
from tests.destinations.test_everyday import EVERYDAY
from tests.destinations.test_leaks import LEAKS
from tests.restoring.test_bash import CONTEXTS, PROGRAMS
from tests.shell.scripts import random_script

_LISTED = "\n".join([*EVERYDAY.values(), *LEAKS.values(), CONTEXTS, *PROGRAMS.values()])
_COMMANDS = [re.sub(r"<[A-Z]+>", "@@", line.strip()).replace("⏎", "\n") for line in _LISTED.split("\n") if line.strip()]
_SOURCE = "".join(path.read_text() for path in sorted(Path(programs.__file__).parent.glob("*.py")))
_OPTIONS = sorted(set(re.findall(r"(?<=[\s\"])--?[A-Za-z][\w-]*", _SOURCE)))
_SUBCOMMANDS = sorted(set(re.findall(r'(?<=")[a-z-]{2,12}(?=")', _SOURCE)))
_WORDS = sorted({word for command in _COMMANDS for word in command.split() if not re.search("[\"'`();|&<>]", word)})
_ODD = [
    *[
        "''",
        "-",
        "--",
        "=",
        "@@",
        "@@",
        "$v",
        '"$@"',
        "$(x)",
        "${v:-}",
        ".env",
        ".",
        "/",
        "~",
        "*",
        "{}",
        "\\;",
        "@",
        ":",
    ],
    *[
        "://",
        "http://",
        "http://[",
        "/dev/tcp/",
        "/dev/fd/",
        "file:",
        "²",
        "٣",
        "\ud800",
        "$'\\xff'",
        "9" * 5000,
        "[z-a]",
    ],
    *["'s/(/\\9/'", "'\\'", "%", "'%*.*d'", "'{print $1}'", "1-", "'[[:x:]]'", "+", ":::", "a=", "-=", "~a", "C:\\\\"],
]
_TOOLS = ["read", "write", "edit", "apply_patch", "grep", "glob", "webfetch", "execute", "mcp__a__run_command", "shell"]
_KEYS = ["filePath", "content", "oldString", "newString", "edits", "patchText", "url", "command", "workdir", "pattern"]


def random_call(rng):
    """A tool and its arguments, in which `@@` stands for a placeholder."""
    if rng.random() < 0.1:
        choices = [
            None,
            7,
            True,
            [],
            {},
            [{"oldString": 1}],
            ["sh", "-c", "@@"],
            "",
            "\0",
            *rng.choices(_ODD + _COMMANDS, k=9),
        ]
        return rng.choice(_TOOLS), {key: rng.choice(choices) for key in rng.sample(_KEYS, rng.randrange(8))}
    return "bash", {"command": rng.choice([_assembled, _assembled, _mutated, _mutated, random_script])(rng)}


def _assembled(rng):
    def one():
        pools = rng.choices([_OPTIONS, _SUBCOMMANDS, _WORDS, _ODD, _ODD], k=rng.randrange(6))
        return " ".join([rng.choice(list(programs.HANDLERS)), *map(rng.choice, pools)])

    return rng.choice(["", "", "cat .env | ", "echo @@ | ", "v=@@; "]) + " | ".join(
        one() for _ in range(rng.randint(1, 2))
    )


def _mutated(rng):
    pieces = re.findall(r"@@|\w+|\W", rng.choice(_COMMANDS))
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(pieces) + 1)
        pieces[at : at + rng.randrange(3)] = rng.choice([[], [rng.choice(_ODD)], [f" {rng.choice(_OPTIONS)} "]])
    return "".join(pieces)
