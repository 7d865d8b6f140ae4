"""Virtual environments, for the scripts that run before anything is installed."""

import subprocess
import sys
import venv
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
WINDOWS = sys.platform == "win32"


def program(environment: Path, name: str) -> Path:
    return environment / "Scripts" / f"{name}.exe" if WINDOWS else environment / "bin" / name


def create_environment(environment: Path) -> None:
    if sys.version_info < (3, 15):  # noqa: UP036 - this runs on whatever Python the user has
        sys.exit("Mantlet needs Python 3.15 or later.")
    if not program(environment, "pip").exists():
        venv.create(environment, with_pip=True, symlinks=not WINDOWS)


def pip_install(environment: Path, *requirements: str) -> None:
    run_quietly(program(environment, "python"), "-m", "pip", "install", *requirements)


def run_quietly(*command: object) -> None:
    """Show a command's output only if it fails."""
    words = [str(word) for word in command]
    result = subprocess.run(words, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, text=True, errors="replace")
    if result.returncode:
        sys.exit(f"{result.stdout}\nThis failed: {' '.join(words)}")
