"""The one place that runs git. A repository's own settings can name programs, and none of them may run."""

import os
lazy import subprocess

_SECONDS = 5
_NO_PROGRAMS = {
    "core.fsmonitor": "false",
    "core.hooksPath": os.devnull,
    "log.showSignature": "false",
    "submodule.recurse": "false",
}
_DRIVERS = r"^(filter\..*\.(clean|smudge|process|required)|diff\.(external|.*\.(textconv|command)))$"
_READ_ONLY_AND_OFFLINE = {
    "GIT_OPTIONAL_LOCKS": "0",
    "GIT_ALLOW_PROTOCOL": "none",
    "GIT_TERMINAL_PROMPT": "0",
    "LC_ALL": "C",
}
_COMPARES_CONTENT = frozenset({"status", "diff", "diff-files", "diff-index", "ls-files", "log", "show", "grep"})


def git(cwd: str, *words: str, stdin: str | None = None) -> str | None:
    """What git prints, or None if it fails, takes too long or is not installed."""
    settings = dict(_NO_PROGRAMS)
    if _COMPARES_CONTENT.intersection(words):
        # Git has no switch for all filters, so each one that is configured is emptied by name.
        drivers = _run(cwd, ("config", "--null", "--name-only", "--get-regexp", _DRIVERS), settings, None, (0, 1))
        if drivers is None:
            return None
        settings.update(dict.fromkeys(drivers.split("\0")[:-1], ""))
    return _run(cwd, words, settings, stdin, (0,))


def _run(
    cwd: str, words: tuple[str, ...], settings: dict[str, str], stdin: str | None, success: tuple[int, ...]
) -> str | None:
    environment = {name: value for name, value in os.environ.items() if not name.startswith("GIT_")}
    environment.update(_READ_ONLY_AND_OFFLINE, GIT_CONFIG_COUNT=str(len(settings)))
    for number, (key, value) in enumerate(settings.items()):
        environment[f"GIT_CONFIG_KEY_{number}"] = key
        environment[f"GIT_CONFIG_VALUE_{number}"] = value
    try:
        done = subprocess.run(
            ["git", "--no-pager", "-C", cwd, *words],
            input=os.fsencode(stdin or ""),
            capture_output=True,
            env=environment,
            timeout=_SECONDS,
        )
    except OSError, ValueError, subprocess.TimeoutExpired:
        return None
    return os.fsdecode(done.stdout) if done.returncode in success else None
