"""Running the command line as a user does: through a pipe, or at a terminal."""

import os
import pty
import subprocess
import sys

COMMAND = [sys.executable, "-m", "mantlet"]


def mantlet(*arguments, stdin=b"", **options):
    return subprocess.run([*COMMAND, *arguments], input=stdin, capture_output=True, timeout=120, **options)


def at_terminal(*arguments, typed=""):
    """The exit status, and what the terminal showed."""
    ours, theirs = pty.openpty()
    with subprocess.Popen([*COMMAND, *arguments], stdin=theirs, stdout=theirs, stderr=theirs) as process:
        os.close(theirs)
        os.write(ours, typed.encode())
        shown = b""
        try:
            while data := os.read(ours, 65536):
                shown += data
        except OSError:  # Linux reports the end of a terminal's output this way.
            pass
    os.close(ours)
    return process.returncode, shown.decode()
