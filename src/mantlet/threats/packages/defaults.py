"""The registry that a package manager uses when no file says otherwise. The manager itself is asked."""

import os
import re
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from pathlib import Path

from mantlet.threats.documents import parse_json, table

_SECONDS = 10
_QUIET = {
    "npm_config_update_notifier": "false",
    "npm_config_logs_max": "0",
    "COREPACK_ENABLE_NETWORK": "0",
    "PIP_CONFIG_FILE": os.devnull,
    "COLUMNS": "1000",
}


def npm_defaults(project: Path) -> dict[str, str]:
    """The default registry, and those that the machine's settings give to scopes."""
    for output in _outputs([(name, "config", "list", "--json") for name in ("npm", "pnpm")], project):
        settings = table(parse_json(output))
        if "registry" in settings:
            return {key: str(url) for key, url in settings.items() if re.fullmatch(r"(@.+:)?registry", key)}
    return {}


def python_defaults(project: Path) -> dict[str, str]:
    pip_help = ("--isolated", "install", "--help")
    commands = [(sys.executable, "-I", "-m", "pip", *pip_help), ("uv", "pip", "install", "--help"), ("pip3", *pip_help)]
    for output in _outputs(commands, project):
        if match := re.search(r"default:?\s+<?(https://[^\s>)]+/simple)", output):
            return {"index-url": match[1]}
    return {}


def _outputs(commands: Sequence[Sequence[str]], project: Path) -> Iterator[str]:
    # The repository must not choose what runs: neither through PATH, nor through settings in the working folder.
    folders = [folder for folder in map(Path, os.get_exec_path()) if folder.is_absolute()]
    trusted = [folder for folder in folders if project == Path.home() or not folder.is_relative_to(project)]
    environment = {name: value for name, value in os.environ.items() if not name.startswith(("PIP_", "UV_"))}
    environment |= _QUIET | {"PATH": os.pathsep.join(map(str, trusted))}
    for name, *words in commands:
        if program := shutil.which(name, path=environment["PATH"]):
            try:
                with tempfile.TemporaryDirectory() as empty:
                    output = subprocess.run(
                        [program, *words], cwd=empty, env=environment, input=b"", capture_output=True, timeout=_SECONDS
                    ).stdout
            except OSError, subprocess.TimeoutExpired:
                continue
            yield output.decode(errors="replace")
