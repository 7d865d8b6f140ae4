"""Install Mantlet from this checkout for good, put the plugin in place for every project, and run `mantlet doctor`.

Mantlet gets an environment of its own, so the checkout can be deleted afterwards. Run this again to upgrade.
"""

import os
import shutil
import subprocess
import sys
from pathlib import Path

from environment import ROOT, WINDOWS, create_environment, pip_install, program

ENVIRONMENT = Path.home() / ".local" / "lib" / "mantlet"
COMMANDS = Path.home() / ".local" / "bin"


def main() -> int:
    print(f"Installing Mantlet in {ENVIRONMENT} ...", flush=True)
    create_environment(ENVIRONMENT)
    pip_install(ENVIRONMENT, str(ROOT))
    mantlet = program(ENVIRONMENT, "mantlet")
    put_on_path(mantlet)
    for arguments in (["install", "--global"], ["doctor"]):
        if status := subprocess.call([mantlet, *arguments]):
            return status
    return 0


def put_on_path(mantlet: Path) -> None:
    COMMANDS.mkdir(parents=True, exist_ok=True)
    command = COMMANDS / mantlet.name
    command.unlink(missing_ok=True)
    if WINDOWS:  # Links need a privilege there, and pip's launcher works from any folder.
        shutil.copy(mantlet, command)
    else:
        command.symlink_to(mantlet)
    if str(COMMANDS) not in os.get_exec_path():
        print(f"Add {COMMANDS} to your PATH to run `mantlet`. The plugin works without that.", flush=True)


if __name__ == "__main__":
    sys.exit(main())
